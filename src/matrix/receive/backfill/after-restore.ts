import type { RoomId } from "../../../base/ids.ts";
import { isolate } from "../../../db/isolate.ts";
import {
  CLOCK_SKEW,
  fetchJoinedRooms,
  fetchOwnMessages,
  fetchState,
  fetchTimeline,
} from "../../client/room-calls.ts";
import type { Session } from "../../client/session.ts";
import { isState, type WireEvent } from "../../client/wire-event.ts";
import type { Records } from "../../records.ts";
import { RestorePoint } from "../../restore-point.ts";
import { markerIn } from "../../send/marker.ts";
import { type Decrypter, inTimeline } from "../decrypt.ts";

interface Parts extends Records {
  session: Session;
  decrypter: Decrypter;
  /** An appservice has no cursor: what it has once acknowledged does not come again. */
  hasCursor: boolean;
}

/** After a restore, learns from the rooms what the bot sent after the backup and what people made of it. */
export class RestoreBackfill {
  readonly #point: RestorePoint;

  constructor(private readonly parts: Parts) {
    this.#point = new RestorePoint(parts);
  }

  /** Wraps the usual catching up. Every step can be repeated, so a crash or an outage only starts it again. */
  async around(catchUp: () => Promise<void>): Promise<void> {
    const { db, session, decrypter, outbox, log, hasCursor } = this.parts;
    const takenAt = this.#point.get();
    if (takenAt === undefined) return catchUp();
    log.info("Restored from a backup. Reading the rooms to see what was sent after it");
    const since = takenAt - CLOCK_SKEW;
    // Commands since the backup have been answered, and must not run again.
    await decrypter.asHistory(async () => {
      const starts = new Map<RoomId, string | undefined>();
      for (const room of await fetchJoinedRooms(session)) starts.set(room, await this.#recover(room, since));
      await catchUp();
      if (!hasCursor) for (const [room, from] of starts) await this.#replay(room, from, since);
    });
    db.transaction(() => {
      // The backup's own messages are not fresh. These answer a replayed 👍, as the bot did the first time.
      for (const { id, progress, priority } of outbox.waiting()) {
        if (progress === "fresh" && priority === "answer") outbox.remove(id);
      }
      this.#point.clear();
    });
  }

  /** Tells features of the bot's own messages, newest first. Returns a place in the timeline before them all. */
  async #recover(room: RoomId, since: number): Promise<string | undefined> {
    const { db, session, decrypter, rooms } = this.parts;
    if (!rooms.isJoined(room)) await decrypter.take([{ room, state: await fetchState(session, room) }]);
    for await (const { chunk: own, end } of fetchOwnMessages(session, room, rooms.botId)) {
      db.transaction(() => {
        for (const event of own) isolate(this.parts, () => this.#raise(room, event));
      });
      if (own.some(({ origin_server_ts }) => origin_server_ts < since)) return end;
    }
    return undefined;
  }

  #raise(room: RoomId, { content, event_id: id, origin_server_ts: at }: WireEvent): void {
    const { about, queued = at, page, last, txn = "" } = markerIn(content) ?? {};
    // The send queue finds by itself how many pages of a long message are out.
    if (!about || page !== 0 || (!last && this.parts.outbox.byTxn(txn))) return;
    this.parts.handle({ kind: "recovered", about, room, id, at, queuedAt: queued });
  }

  async #replay(room: RoomId, from: string | undefined, since: number): Promise<void> {
    const { session, decrypter, rooms } = this.parts;
    for await (const { chunk } of fetchTimeline(session, room, {
      dir: "f",
      limit: "500",
      ...(from && { from }),
    })) {
      const events = chunk.filter((event) => !isState(event) && event.origin_server_ts >= since);
      await decrypter.take(inTimeline(room, events, rooms.botId, false));
    }
  }
}
