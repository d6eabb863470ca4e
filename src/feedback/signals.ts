import type { Clock } from "../base/clock.ts";
import type { EventId, UserId } from "../base/ids.ts";
import type { Db } from "../db/db.ts";
import { type Nudge, originalId, SNOOZE, TEXT_LIFETIME } from "../nudges/nudge.ts";
import type { NudgeStore } from "../nudges/store.ts";
import { type Signal, settle } from "./settle.ts";

/** As much of a nudge as feedback needs. Reading whole rows would slow every reaction. */
const COLUMNS = [
  "seq",
  "id",
  "source",
  "key",
  "recipient",
  "room_id",
  "author",
  "state",
  "digest",
  "shown_at",
  "unwatched",
  "outcome",
] as const;

export type Subject = Pick<Nudge, (typeof COLUMNS)[number]>;
export const SUBJECT = COLUMNS.join();

/** Stores signals, and keeps each nudge's outcome derived from those that still stand. */
export class Signals {
  constructor(private readonly parts: { db: Db; clock: Clock; store: NudgeStore }) {}

  /** The nudge that is this message, if the bot can follow it. */
  subjectOf(event: EventId): Subject | undefined {
    return this.parts.db
      .sql<Subject>(`SELECT ${SUBJECT} FROM nudges WHERE event_id = ? AND shown_at IS NOT NULL`)
      .get(event);
  }

  /** The nudges that this person's reply, in any version, spoke of. */
  answeredBy(reply: EventId, sender: UserId): Subject[] {
    return this.parts.db
      .sql<Subject>(
        `SELECT ${SUBJECT} FROM nudges WHERE seq IN (
           SELECT nudge FROM signals WHERE (event_id = :reply OR edits = :reply) AND sender = :sender AND kind = 'text')`,
      )
      .all({ reply, sender });
  }

  add(answered: Subject, signal: Signal): void {
    const nudge = answered.source === SNOOZE ? this.parts.store.byId(originalId(answered)) : answered;
    if (!nudge) return;
    const { event_id, edits, sender, position, at, kind, verdict, text } = signal;
    const { changes } = this.parts.db
      .sql("INSERT OR IGNORE INTO signals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .run(nudge.seq, event_id, edits, sender, position, at, kind, verdict, text);
    if (changes > 0) this.#derive(nudge);
  }

  /** Removes a reaction, one edit, or a reply with all its edits, and says whether there was one. */
  remove(event: EventId): boolean {
    return this.#removeWhere("event_id = :event OR edits = :event", { event }) > 0;
  }

  removeBy(person: UserId, limit: number): number {
    return this.#removeWhere(
      "(nudge, event_id) IN (SELECT nudge, event_id FROM signals WHERE sender = :person LIMIT :limit)",
      { person, limit },
    );
  }

  #removeWhere(condition: string, parameters: object): number {
    const { db } = this.parts;
    const touched = db
      .sql<number>(`DELETE FROM signals WHERE ${condition} RETURNING nudge`)
      .pluck()
      .all(parameters);
    for (const seq of new Set(touched)) {
      const nudge = db.sql<Subject>(`SELECT ${SUBJECT} FROM nudges WHERE seq = ?`).get(seq);
      if (nudge) this.#derive(nudge);
    }
    return touched.length;
  }

  #derive(nudge: Subject): void {
    const { db, store, clock } = this.parts;
    const { verdict, response, reply } = settle(
      db.sql<Signal>("SELECT * FROM signals WHERE nudge = ?").all(nudge.seq),
    );
    const isOver = nudge.state !== "open" && nudge.state !== "unseen";
    const unwatched = nudge.unwatched || Number(isOver && nudge.outcome === "pending");
    const silence = isOver && !unwatched ? "ignored" : "pending";
    const outcome = verdict ?? (nudge.digest === null ? silence : "not_sent");
    const now = clock();
    store.update(nudge, {
      outcome,
      unwatched,
      response_kind: response?.kind ?? null,
      responded_at: response?.at ?? null,
      reply_text: reply ?? null,
      // Its text is erased by this date, which more talk must not put off.
      ...(outcome !== nudge.outcome && { settled_at: outcome === "pending" ? null : now }),
    });
    if (nudge.shown_at === null) store.update(nudge, { shown_at: now });
    if (nudge.state === "erased" && reply)
      store.update(nudge, { state: "closed", review_at: now + TEXT_LIFETIME });
  }
}
