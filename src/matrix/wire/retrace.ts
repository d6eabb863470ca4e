import type { RoomId } from "../../base/ids.ts";
import { RestorePoint } from "../restore-point.ts";
import { type Inbound, inTimeline } from "./inbound.ts";
import { isolate } from "./isolate.ts";
import type { Ledger } from "./ledger.ts";
import { markerIn } from "./marker.ts";
import { CLOCK_SKEW, fetchJoinedRooms, fetchOwnMessages, fetchState, fetchTimeline } from "./room-calls.ts";
import type { Session } from "./session.ts";
import { isState, type WireEvent } from "./wire-event.ts";

interface Dependencies extends Ledger {
  session: Session;
  inbound: Inbound;
  /** An appservice has no cursor: what it has once acknowledged does not come again. */
  hasCursor: boolean;
}

/** After a restore, learns from the rooms what the bot sent after the backup and what people made of it. */
export class Retrace {
  readonly #point: RestorePoint;

  constructor(private readonly deps: Dependencies) {
    this.#point = new RestorePoint(deps);
  }

  /** Wraps the usual catching up. Every step can be repeated, so a crash or an outage only starts it again. */
  async around(catchUp: () => Promise<void>): Promise<void> {
    const { db, session, inbound, outbox, log, hasCursor } = this.deps;
    const takenAt = this.#point.get();
    if (takenAt === undefined) return catchUp();
    log.info("Restored from a backup. Reading the rooms to see what was sent after it");
    const since = takenAt - CLOCK_SKEW;
    // Commands since the backup have been answered, and must not run again.
    await inbound.asHistory(async () => {
      const starts = new Map<RoomId, string | undefined>();
      for (const room of await fetchJoinedRooms(session)) starts.set(room, await this.#recover(room, since));
      await catchUp();
      if (!hasCursor) for (const [room, from] of starts) await this.#replay(room, from, since);
    });
    db.transaction(() => {
      // The backup's own messages are not fresh. These answer a replayed 👍, as the bot did the first time.
      for (const { id, progress, message } of outbox.waiting()) {
        if (progress === "fresh" && message.priority === "answer") outbox.remove(id);
      }
      this.#point.clear();
    });
  }

  /** Tells features of the bot's own messages, newest first. Returns a place in the timeline before them all. */
  async #recover(room: RoomId, since: number): Promise<string | undefined> {
    const { db, session, inbound, rooms } = this.deps;
    if (!rooms.isJoined(room)) await inbound.take([{ room, state: await fetchState(session, room) }]);
    for await (const { chunk: own, end } of fetchOwnMessages(session, room, rooms.botId)) {
      db.transaction(() => {
        for (const event of own) isolate(this.deps, () => this.#raise(room, event));
      });
      if (own.some(({ origin_server_ts }) => origin_server_ts < since)) return end;
    }
    return undefined;
  }

  #raise(room: RoomId, { content, event_id: id, origin_server_ts: at }: WireEvent): void {
    const { ref, items = [], queued = at, page } = markerIn(content) ?? {};
    if (ref && page === 0)
      this.deps.handle({ kind: "recovered", ref, items, room, id, at, queuedAt: queued });
  }

  async #replay(room: RoomId, from: string | undefined, since: number): Promise<void> {
    const { session, inbound, rooms } = this.deps;
    for await (const { chunk } of fetchTimeline(session, room, {
      dir: "f",
      limit: "500",
      ...(from && { from }),
    })) {
      const events = chunk.filter((event) => !isState(event) && event.origin_server_ts >= since);
      await inbound.take(inTimeline(room, events, rooms.botId, false));
    }
  }
}
