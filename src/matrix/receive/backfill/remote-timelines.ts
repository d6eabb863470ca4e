import type { RoomId } from "../../../base/ids.ts";
import { type Clock, SECOND } from "../../../base/time/clock.ts";
import type { Db } from "../../../db/db.ts";
import { serverOf, type WireEvent } from "../../client/wire-event.ts";
import type { Rooms } from "../../rooms/rooms.ts";
import { SPACING } from "../seen-events.ts";

/** Events come in bursts, and one check serves them all. */
const GATHER = SECOND;

/** One other server's events in one room. Their times are by that server's clock. */
export interface RemoteTimeline {
  room: RoomId;
  server: string;
  /** Nothing is missing up to this event. */
  checked_id: string | null;
  checked_at: number | null;
  latest_id: string;
  latest_at: number;
  latest_position: number;
  /** Of the first event that has come since the check. */
  first_position: number;
  rounds: number;
}

/** Remembers where other servers' events have arrived, as any of them may be the first after a gap. */
export class RemoteTimelines {
  readonly #home: string;

  constructor(private readonly parts: { db: Db; clock: Clock; rooms: Rooms }) {
    this.#home = serverOf(parts.rooms.botId);
  }

  note(room: RoomId, { sender, event_id: id, origin_server_ts: at }: WireEvent, position: number): void {
    const { db, clock } = this.parts;
    const server = serverOf(sender);
    if (server === this.#home) return;
    db.sql(
      `INSERT INTO remote_timelines (room, server, latest_id, latest_at, latest_position, first_position, due_at)
       VALUES (@room, @server, @id, @at, @position, @position, @due)
       ON CONFLICT DO UPDATE SET latest_id = @id, latest_at = @at, latest_position = @position,
         first_position = coalesce(first_position, @position), due_at = min(coalesce(due_at, @due), @due)`,
    ).run({ room, server, id, at, position, due: clock() + GATHER });
  }

  due(limit: number): RemoteTimeline[] {
    const { db, clock } = this.parts;
    return db
      .sql<RemoteTimeline>("SELECT * FROM remote_timelines WHERE due_at <= ? ORDER BY due_at LIMIT ?")
      .all(clock(), limit);
  }

  checkAgain({ room, server }: RemoteTimeline, rounds: number, wait: number): void {
    const { db, clock } = this.parts;
    const update = db.sql("UPDATE remote_timelines SET rounds = ?, due_at = ? WHERE room = ? AND server = ?");
    update.run(rounds, clock() + wait, room, server);
  }

  /** Takes the timeline as it was when the check began. What has come since then stays due. */
  markChecked({ room, server, latest_id, latest_at, latest_position }: RemoteTimeline): void {
    this.parts.db
      .sql(
        `UPDATE remote_timelines SET checked_id = @latest_id, checked_at = @latest_at, rounds = 0,
           first_position = iif(latest_id = @latest_id, NULL, @next),
           due_at = iif(latest_id = @latest_id, NULL, due_at)
         WHERE room = @room AND server = @server`,
      )
      .run({ room, server, latest_id, latest_at, next: latest_position + SPACING });
  }
}
