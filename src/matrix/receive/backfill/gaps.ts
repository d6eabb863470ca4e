import type { RoomId } from "../../../base/ids.ts";
import { MINUTE, SECOND } from "../../../base/time/clock.ts";
import { isStorageFailure } from "../../../db/db.ts";
import { fetchTimeline } from "../../client/room-calls.ts";
import type { Session } from "../../client/session.ts";
import { isJoinOf, isState } from "../../client/wire-event.ts";
import type { Records } from "../../records.ts";
import { type Decrypter, inTimeline } from "../decrypt.ts";

/** How long all rooms wait for a gap, so that its events keep their place in the order. */
const PATIENCE = 15 * SECOND;
/** With waits that double from a minute, about 17 hours. */
const MAX_ATTEMPTS = 10;

interface Gap {
  room: RoomId;
  since: string;
  /** How far it has been read. */
  token: string;
  until: string;
}

/** Reads what a sync left out of a room's timeline. A gap that keeps failing is set aside and read later. */
export class GapBackfill {
  #failingSince: number | undefined;

  constructor(private readonly parts: Records & { session: Session; decrypter: Decrypter }) {}

  /** Throws if the sync should be repeated. */
  async fill(room: RoomId, since: string, until: string): Promise<void> {
    const { db, clock, log } = this.parts;
    const reached = db
      .sql<{ token: string }>(
        `INSERT INTO sync_gaps (room, since, token, until) VALUES (@room, @since, @since, @until)
         ON CONFLICT DO UPDATE SET until = @until, due_at = NULL RETURNING token`,
      )
      .get({ room, since, until });
    const gap = { room, since, until, token: reached?.token ?? since };
    try {
      await this.#read(gap, true);
    } catch (error) {
      this.#failingSince ??= clock();
      if (isStorageFailure(error) || clock() - this.#failingSince < PATIENCE) throw error;
      log.warn(
        { room, err: error },
        "What the bot missed in a room cannot be fetched now, and is read later",
      );
      this.#postpone(gap, 0);
    }
  }

  /** Call it in the commit that moves the cursor. */
  forgetFilled(): void {
    this.parts.db.sql("DELETE FROM sync_gaps WHERE due_at IS NULL").run();
    this.#failingSince = undefined;
  }

  /** Tries one of those that were set aside. Its commands do not run, as later ones may have overruled them. */
  async retry(): Promise<void> {
    const { db, clock, log } = this.parts;
    const gap = db.sql<Gap & { attempts: number }>("SELECT * FROM sync_gaps WHERE due_at <= ?").get(clock());
    if (!gap) return;
    try {
      await this.#read(gap, false);
    } catch (error) {
      if (isStorageFailure(error)) throw error;
      if (gap.attempts + 1 < MAX_ATTEMPTS) return this.#postpone(gap, gap.attempts + 1);
      log.error({ room: gap.room, err: error }, "Giving up on what the bot missed in a room");
    }
    db.sql("DELETE FROM sync_gaps WHERE room = ? AND since = ?").run(gap.room, gap.since);
  }

  #postpone({ room, since }: Gap, attempts: number): void {
    const { db, clock } = this.parts;
    const update = db.sql("UPDATE sync_gaps SET attempts = ?, due_at = ? WHERE room = ? AND since = ?");
    update.run(attempts, clock() + MINUTE * 2 ** attempts, room, since);
  }

  /** A gap can be of any length, so each page is committed with a cursor of its own. */
  async #read({ room, since, token, until }: Gap, inOrder: boolean): Promise<void> {
    const { db, session, decrypter, rooms } = this.parts;
    const query = { dir: "f", from: token, to: until, limit: "500" };
    for await (const { chunk, end } of fetchTimeline(session, room, query)) {
      // The sync has summed up the gap's changes of state. Only the bot's join counts here, as commands run from it.
      const events = chunk.filter((event) => !isState(event) || (inOrder && isJoinOf(rooms.botId, event)));
      await decrypter.take(inTimeline(room, events, rooms.botId, inOrder), () => {
        if (end) db.sql("UPDATE sync_gaps SET token = ? WHERE room = ? AND since = ?").run(end, room, since);
      });
    }
  }
}
