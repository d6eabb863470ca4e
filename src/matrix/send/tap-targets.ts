import type { EventId, RoomId } from "../../base/ids.ts";
import { type Clock, MINUTE } from "../../base/time/clock.ts";
import type { Db } from "../../db/db.ts";

/** By then the person has seen the message without them. */
const SHED_AFTER = 5 * MINUTE;

export interface TapTarget {
  id: number;
  room: RoomId;
  event: EventId;
  key: string;
}

/** The reactions that the bot has yet to add to its own messages. */
export class TapTargets {
  constructor(private readonly parts: { db: Db; clock: Clock }) {}

  add(room: RoomId, event: EventId, keys: readonly string[]): void {
    const { db, clock } = this.parts;
    db.sql("DELETE FROM tap_targets WHERE queued_at < ?").run(clock() - SHED_AFTER);
    const insert = db.sql("INSERT INTO tap_targets (room, event, key, queued_at) VALUES (?, ?, ?, ?)");
    for (const key of keys) insert.run(room, event, key, clock());
  }

  next(): TapTarget | undefined {
    const { db, clock } = this.parts;
    return db
      .sql<TapTarget>("SELECT * FROM tap_targets WHERE queued_at >= ? ORDER BY queued_at, id LIMIT 1")
      .get(clock() - SHED_AFTER);
  }

  remove(id: number): void {
    this.parts.db.sql("DELETE FROM tap_targets WHERE id = ?").run(id);
  }
}
