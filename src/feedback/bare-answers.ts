import { type Clock, DAY } from "../base/clock.ts";
import type { UserId } from "../base/ids.ts";
import type { Db } from "../db/db.ts";
import type { Echo, Message } from "../matrix/events.ts";
import type { Outbox } from "../matrix/outbox.ts";
import type { Rooms } from "../matrix/rooms.ts";
import { SNOOZE } from "../nudges/nudge.ts";
import { SUBJECT, type Subject } from "./signals.ts";

const HINT = "Several nudges are open, so I did not count that. React to the one you mean, or reply to it.";
const BETWEEN_HINTS = 30 * DAY;

/** Works out which nudge a `+` that replies to nothing is about, when there can be no doubt. */
export class BareAnswers {
  constructor(private readonly parts: { db: Db; clock: Clock; rooms: Rooms; outbox: Outbox }) {}

  /** Remembers who spoke last. Someone alone with the bot interrupts nobody. */
  noteSpeaker({ room, sender, position }: Message | Echo): void {
    if (this.parts.rooms.soleMember(room) === sender) return;
    this.parts.db
      .sql(
        `INSERT INTO floors VALUES (?, ?, ?, 0) ON CONFLICT DO UPDATE SET
           other_position = iif(sender = excluded.sender, other_position,
             max(other_position, min(position, excluded.position))),
           sender = iif(excluded.position > position, excluded.sender, sender),
           position = max(position, excluded.position)`,
      )
      .run(room, sender, position);
  }

  subjectOf(message: Message): Subject | undefined {
    const [newest, another] = this.#candidates(message);
    if (!newest || this.#lastOtherSpeaker(message) > newest.place) return undefined;
    if (!another) return newest;
    if (message.live) this.#hint(message);
    return undefined;
  }

  forget(person: UserId): void {
    this.parts.db.sql("DELETE FROM hints WHERE person = ?").run(person);
  }

  /**
   * A nudge that became ignored while the bot was down was still pending when this was written.
   * One that was snoozed counts once, as its newest message.
   */
  #candidates({ room, sender, at, position }: Message): (Subject & { place: number })[] {
    return this.parts.db
      .sql<Subject & { place: number }>(
        `SELECT ${SUBJECT}, max(coalesce(position, 0)) AS place FROM nudges INDEXED BY shown_by_room
         WHERE room_id = :room AND action_class IN (SELECT action_class FROM totals WHERE room_id = :room)
           AND shown_at > :since AND recipient IN (:sender, :room) AND NOT snoozed
           AND (position < :position OR (position IS NULL AND kind = 'logged' AND shown_at < :at))
           AND (outcome = 'pending' OR (outcome = 'ignored' AND settled_at > :at))
           AND (source <> '${SNOOZE}' OR (SELECT outcome FROM nudges AS original WHERE id = nudges.key) = 'pending')
         GROUP BY iif(source = '${SNOOZE}', key, id) ORDER BY place DESC LIMIT 2`,
      )
      .all({ room, sender, at, position, since: at - DAY });
  }

  #lastOtherSpeaker({ room, sender }: Message): number {
    const sql = "SELECT iif(sender = ?, other_position, position) FROM floors WHERE room_id = ?";
    return this.parts.db.sql<number>(sql).pluck().get(sender, room) ?? 0;
  }

  #hint({ room, sender, id }: Message): void {
    const { db, clock, outbox } = this.parts;
    const { changes } = db
      .sql(
        `INSERT INTO hints VALUES (?, ?, ?)
         ON CONFLICT DO UPDATE SET given_at = excluded.given_at WHERE excluded.given_at - given_at > ?`,
      )
      .run(sender, room, clock(), BETWEEN_HINTS);
    if (changes > 0)
      outbox.enqueue({ to: room, priority: "answer", markdown: HINT, notify: false, replyTo: id });
  }
}
