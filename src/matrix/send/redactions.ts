import { z } from "zod";
import { type EventId, eventId, type RoomId } from "../../base/ids.ts";
import { unlessFinal } from "../client/homeserver-error.ts";
import type { Session } from "../client/session.ts";
import type { Records } from "../records.ts";
import type { Queued } from "./outbox.ts";
import type { Redaction } from "./outgoing.ts";
import type { RoomEvents } from "./room-events.ts";

const relations = z.object({
  chunk: z.array(z.object({ event_id: eventId, sender: z.string() })),
  next_batch: z.string().optional(),
});

interface Parts extends Pick<Records, "db" | "outbox" | "rooms"> {
  session: Session;
  roomEvents: RoomEvents;
}

/** Carries out a redaction that waits in the outbox. One that is made twice does no harm. */
export async function sendRedaction(
  parts: Parts,
  { id, priority }: Queued,
  room: RoomId,
  { event, withEdits }: Redaction,
): Promise<void> {
  const { db, outbox, roomEvents } = parts;
  // An edit keeps its own copy of the text, and can be found only while its original stands.
  const edits = withEdits ? await fetchOwnEdits(parts, room, event) : [];
  if (edits.length === 0) await roomEvents.redact(room, event);
  await db.write(() => {
    outbox.remove(id);
    for (const each of edits.length > 0 ? [event, ...edits] : [])
      outbox.enqueue({ to: room, priority, markdown: "", notify: false, redacts: { event: each } });
  });
}

/** The SDK's `getRelationsForEvent` reads only the first page, which on Synapse is five events. */
async function fetchOwnEdits({ session, rooms }: Parts, room: RoomId, event: EventId): Promise<EventId[]> {
  const path = `/_matrix/client/v1/rooms/${encodeURIComponent(room)}/relations/${encodeURIComponent(event)}/m.replace`;
  const edits: EventId[] = [];
  let from: string | undefined;
  do {
    const answer = await session.client
      .doRequest("GET", path, { limit: "100", from: from ?? null })
      .catch(unlessFinal);
    const page = relations.safeParse(answer).data;
    for (const { event_id, sender } of page?.chunk ?? []) if (sender === rooms.botId) edits.push(event_id);
    from = page?.next_batch === from ? undefined : page?.next_batch;
  } while (from);
  return edits;
}
