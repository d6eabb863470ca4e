import { randomBytes } from "node:crypto";
import type { EventId, Recipient, RoomId, UserId } from "../base/ids.ts";
import type { Db } from "../db/db.ts";
import { type Nudge, SNOOZE, UNDELIVERED, type Waiting } from "./nudge.ts";

export type NewNudge = Pick<
  Nudge,
  "source" | "kind" | "action_class" | "created_at" | "state" | "decision" | "reason" | "outcome"
> &
  Partial<Omit<Nudge, "seq">>;

/** Enough of a nudge to tell who must hear of a change to it. */
type NudgeRef = Pick<Nudge, "seq" | "id" | "recipient">;

/** Spelled as in the index `settled_by_source`, which SQLite uses only for a query with its condition. */
export const IS_SETTLED = "shown_at IS NOT NULL AND outcome NOT IN ('pending', 'not_sent')";

const IS_UNDELIVERED = `state IN (${UNDELIVERED.map((state) => `'${state}'`).join()})`;

/** Time first, so that new ids land side by side in their index. */
function newId(now: number): string {
  return now.toString(36).padStart(9, "0") + randomBytes(6).toString("hex");
}

/** Reads and writes rows of `nudges`. Column names come only from our own code. */
export class NudgeStore {
  readonly #db: Db;
  readonly #listeners: ((nudge: NudgeRef) => void)[] = [];

  constructor({ db }: { db: Db }) {
    this.#db = db;
  }

  /** Hears, inside the transaction, of each nudge whose outcome or reply may have changed. */
  onOutcome(listener: (nudge: NudgeRef) => void): void {
    this.#listeners.push(listener);
  }

  insert(fields: NewNudge): Nudge {
    const row = { ...fields, id: fields.id ?? newId(fields.created_at) };
    const columns = Object.keys(row);
    const sql = `INSERT INTO nudges (${columns.join()}) VALUES (${columns.map(() => "?").join()}) RETURNING *`;
    const nudge = this.#db.sql<Nudge>(sql).get(Object.values(row)) as Nudge;
    if (nudge.shown_at !== null) this.#announce(nudge);
    return nudge;
  }

  update(nudge: NudgeRef, changes: Partial<Nudge>): void {
    const sql = `UPDATE nudges SET ${Object.keys(changes).join(" = ?, ")} = ? WHERE seq = ?`;
    this.#db.sql(sql).run(Object.values(changes), nudge.seq);
    if (changes.outcome) this.#announce(nudge);
  }

  byId(id: string): Nudge | undefined {
    return this.#db.sql<Nudge>("SELECT * FROM nudges WHERE id = ?").get(id);
  }

  byEvent(event: EventId): Nudge | undefined {
    return this.#db.sql<Nudge>("SELECT * FROM nudges WHERE event_id = ?").get(event);
  }

  byKey(source: string, key: string, target?: Recipient, addressee?: UserId): Nudge | undefined {
    return this.#db
      .sql<Nudge>("SELECT * FROM nudges WHERE source = ? AND key = ? AND target IS ? AND addressee IS ?")
      .get(source, key, target ?? null, addressee ?? null);
  }

  copiesOf(id: string): Nudge[] {
    return this.#db.sql<Nudge>("SELECT * FROM nudges WHERE source = ? AND key = ?").all(SNOOZE, id);
  }

  inDigest(digest: number): Nudge[] {
    return this.#db.sql<Nudge>("SELECT * FROM nudges WHERE digest = ? ORDER BY digest_item").all(digest);
  }

  /** Whose nudge has been due the longest. */
  nextDueRecipient(now: number): Recipient | undefined {
    return this.#db
      .sql<Recipient>("SELECT recipient FROM nudges WHERE due_at <= ? ORDER BY due_at LIMIT 1")
      .pluck()
      .get(now);
  }

  /** Scheduled, deferred and held nudges that are due by `until`, soonest first. */
  waitingFor(recipient: Recipient, until: number, limit: number): Waiting[] {
    return this.#db
      .sql<Waiting>("SELECT * FROM nudges WHERE recipient = ? AND due_at <= ? ORDER BY due_at, seq LIMIT ?")
      .all(recipient, until, limit);
  }

  /** Those that the gate or a snooze holds. What a sender has merely scheduled is not the recipient's to see yet. */
  heldFor(recipient: Recipient, limit: number): { first: Waiting[]; total: number } {
    const from =
      "FROM nudges WHERE recipient = ? AND due_at IS NOT NULL AND (state <> 'scheduled' OR kind = 'reminder')";
    return {
      first: this.#db.sql<Waiting>(`SELECT * ${from} ORDER BY due_at, seq LIMIT ?`).all(recipient, limit),
      total: this.#db.sql<number>(`SELECT count(*) ${from}`).pluck().get(recipient) ?? 0,
    };
  }

  /** Those that the gate holds until after `time`: for one person or in one room, or else all. */
  heldPast(time: number, owner?: Recipient): Waiting[] {
    return this.#db
      .sql<Waiting>(
        "SELECT * FROM nudges WHERE due_at > ? AND state <> 'scheduled' AND coalesce(?, recipient) IN (recipient, room_id)",
      )
      .all(time, owner ?? null);
  }

  /** Makes a recipient's digest due, and says how many nudges are in it. */
  hurryDigest(recipient: Recipient, now: number): number {
    return this.#db
      .sql("UPDATE nudges SET due_at = ? WHERE recipient = ? AND due_at IS NOT NULL AND state = 'held'")
      .run(now, recipient).changes;
  }

  latestFor(recipient: Recipient): Nudge | undefined {
    return this.#db
      .sql<Nudge>(
        "SELECT * FROM nudges WHERE recipient = ? AND shown_at IS NOT NULL ORDER BY shown_at DESC LIMIT 1",
      )
      .get(recipient);
  }

  toReview(now: number, limit: number): Nudge[] {
    return this.#db
      .sql<Nudge>("SELECT * FROM nudges WHERE review_at <= ? ORDER BY review_at LIMIT ?")
      .all(now, limit);
  }

  unseenIn(room: RoomId): Nudge[] {
    return this.#db.sql<Nudge>("SELECT * FROM nudges WHERE state = 'unseen' AND room_id = ?").all(room);
  }

  undeliveredTo(person: UserId): Nudge[] {
    return this.#db
      .sql<Nudge>(`SELECT * FROM nudges WHERE recipient = ? AND shown_at IS NULL AND ${IS_UNDELIVERED}`)
      .all(person);
  }

  /** Deletes up to `limit` of a person's nudges, none of them undelivered, and says how many went. */
  deleteHistory(person: UserId, limit: number): number {
    const gone = this.#db
      .sql<NudgeRef>(
        `DELETE FROM nudges WHERE seq IN (SELECT seq FROM nudges WHERE recipient = ? AND NOT ${IS_UNDELIVERED} LIMIT ?)
         RETURNING seq, id, recipient`,
      )
      .all(person, limit);
    for (const nudge of gone) this.#announce(nudge);
    return gone.length;
  }

  /** An upgraded room that still has nudges. */
  unfinishedUpgrade(): { from: RoomId; to: RoomId } | undefined {
    return this.#db
      .sql<{ from: RoomId; to: RoomId }>(
        `SELECT room AS "from", successor AS "to" FROM room_successors
         WHERE room <> successor AND EXISTS (SELECT 1 FROM totals WHERE room_id = room AND recipient <> '') LIMIT 1`,
      )
      .get();
  }

  /** Moves up to `limit` of a room's nudges, each recipient's undelivered ones first. */
  moveRoom(from: RoomId, to: RoomId, limit: number): void {
    this.#db
      .sql(
        `UPDATE nudges SET room_id = :to, target = iif(target = :from, :to, target),
           recipient = iif(recipient = :from, :to, recipient)
         WHERE seq IN (
           SELECT seq FROM nudges INDEXED BY nudges_of_recipient
           WHERE room_id = :from AND recipient IN (SELECT recipient FROM totals WHERE room_id = :from) LIMIT :limit)`,
      )
      .run({ from, to, limit });
  }

  #announce(nudge: NudgeRef): void {
    for (const listener of this.#listeners) listener(nudge);
  }
}
