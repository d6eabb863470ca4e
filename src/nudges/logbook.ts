import type { Clock } from "../base/clock.ts";
import type { EventId, Recipient } from "../base/ids.ts";
import { Refusal } from "../base/refusal.ts";
import type { Rooms } from "../matrix/rooms.ts";
import type { Delivery } from "./delivery.ts";
import { columnsOf, destinationOf } from "./draft.ts";
import { type Details, dropped, type Nudge, TEXT_LIFETIME } from "./nudge.ts";
import type { NewNudge, NudgeStore } from "./store.ts";

/** A message that another program sent, or chose not to. */
export interface Entry extends Details {
  sent: boolean;
  to?: Recipient;
  eventId?: EventId;
}

const UNTRACKED = "so it stays pending: it never becomes ignored, and teaches the gate nothing.";

/** Records other programs' messages, so that feedback settles them like the bot's own. */
export class Logbook {
  constructor(
    private readonly parts: { clock: Clock; store: NudgeStore; rooms: Rooms; delivery: Delivery },
  ) {}

  log(entry: Entry): Nudge {
    const { store, rooms, clock } = this.parts;
    const destination = entry.to && destinationOf(rooms, entry.to, entry.for);
    const where = destination ?? { recipient: entry.for ?? null };
    const first =
      (entry.key && store.byKey(entry.source, entry.key, destination?.target, entry.for)) ||
      (entry.eventId && store.byEvent(entry.eventId));
    if (first && first.source !== entry.source) {
      throw new Refusal("conflict", "event_id: another sender has already recorded that message");
    }
    if (first) return first;
    const fields = { ...columnsOf(entry), ...where, kind: "logged" as const, created_at: clock() };
    return store.insert({ ...fields, ...this.#stateOf(entry, fields) });
  }

  #stateOf(
    { sent, eventId, source }: Entry,
    { recipient, room_id, created_at: now }: Pick<Nudge, "recipient" | "created_at"> & Partial<Nudge>,
  ): Pick<NewNudge, "state" | "decision" | "reason" | "outcome"> & Partial<Nudge> {
    if (!sent) return { decision: "suppress", ...dropped(now, "Its sender chose not to send it.") };
    const message = {
      decision: "send",
      outcome: "pending",
      sent_at: now,
      event_id: eventId ?? null,
    } as const;
    if (eventId && room_id && this.parts.rooms.isJoined(room_id)) {
      const arrival = this.parts.delivery.arrival({ recipient, source, digest: null }, room_id);
      return { ...message, ...arrival, shown_at: now, reason: "Another program sent it." };
    }
    const reason = eventId
      ? `The bot is not in that room and cannot see answers, ${UNTRACKED} Invite the bot there.`
      : `Without room_id and event_id the bot cannot see answers, ${UNTRACKED} Use send_nudge (POST /v1/nudges) instead.`;
    return { ...message, state: "closed", review_at: now + TEXT_LIFETIME, reason };
  }
}
