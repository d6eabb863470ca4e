import type { EventId, UserId } from "../base/ids.ts";
import type { Db } from "../db/db.ts";
import type { Deliveries } from "../nudges/deliveries/deliveries.ts";
import type { Delivery } from "../nudges/deliveries/delivery.ts";
import { type Signal, settle } from "./settle.ts";

/** The event `:event` and its edits. The prefix is spelled as in the index `signals_by_event`. */
const OF_EVENT = "(substr(event_id, 2, 6) = substr(:event, 2, 6) AND event_id = :event OR edits = :event)";

/** Stores signals, and keeps each delivery's outcome derived from those that still stand. */
export class Signals {
  readonly #listeners: ((delivery: Delivery, signal: Signal) => void)[] = [];

  constructor(private readonly parts: { db: Db; deliveries: Deliveries }) {}

  /** Hears of each new signal, inside its transaction. */
  onAdd(listener: (delivery: Delivery, signal: Signal) => void): void {
    this.#listeners.push(listener);
  }

  /** Oldest first. */
  of({ id }: Delivery): Signal[] {
    return this.parts.db
      .sql<Signal>("SELECT * FROM signals WHERE delivery = ?")
      .all(id)
      .sort((a, b) => a.position - b.position);
  }

  /** The deliveries that this person's reply, in any version, spoke of. */
  answeredBy(reply: EventId, sender: UserId): number[] {
    return this.parts.db
      .sql<number>(
        `SELECT DISTINCT delivery FROM signals WHERE ${OF_EVENT} AND sender = :sender AND kind = 'text'`,
      )
      .pluck()
      .all({ event: reply, sender });
  }

  add(delivery: Delivery, signal: Signal): void {
    const earlier = this.of(delivery);
    if (!this.store(delivery, signal, earlier)) return;
    for (const listener of this.#listeners) listener(delivery, signal);
    this.#derive(delivery, [...earlier, signal]);
  }

  /** Leaves the outcome as it is. False if the signal is known. */
  store(delivery: Delivery, signal: Signal, earlier = this.of(delivery)): boolean {
    const { event_id, edits, sender, position, at, kind, verdict, text } = signal;
    if (earlier.some((known) => known.event_id === event_id)) return false;
    const insert = this.parts.db.sql("INSERT INTO signals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    insert.run(delivery.id, event_id, edits, sender, position, at, kind, verdict, text);
    return true;
  }

  /** Notes which list of items a reply answers, since an edit of it will not say. */
  noteListReply(reply: EventId, sender: UserId, message: number): void {
    this.parts.db.sql("INSERT OR IGNORE INTO list_replies VALUES (?, ?, ?)").run(reply, message, sender);
  }

  listAnsweredBy(reply: EventId, sender: UserId): number | undefined {
    const select = this.parts.db.sql<number>(
      "SELECT message FROM list_replies WHERE event_id = ? AND sender = ?",
    );
    return select.pluck().get(reply, sender);
  }

  /** Removes a reaction, one edit, or a reply with all its edits, and says whether there was one. */
  remove(event: EventId): boolean {
    this.parts.db.sql("DELETE FROM list_replies WHERE event_id = ?").run(event);
    return this.#removeWhere(OF_EVENT, { event }) > 0;
  }

  /** Removes up to `limit` of those that a person gave by `until`, and says how many. */
  removeBy(person: UserId, until: number, limit: number): number {
    this.parts.db.sql("DELETE FROM list_replies WHERE sender = ?").run(person);
    return this.#removeWhere(
      "rowid IN (SELECT rowid FROM signals WHERE sender = :person AND at <= :until LIMIT :limit)",
      { person, until, limit },
    );
  }

  #removeWhere(condition: string, parameters: object): number {
    const { db, deliveries } = this.parts;
    const touched = db
      .sql<number>(`DELETE FROM signals WHERE ${condition} RETURNING delivery`)
      .pluck()
      .all(parameters);
    for (const id of new Set(touched)) {
      const delivery = deliveries.byId(id);
      if (delivery) this.#derive(delivery, this.of(delivery));
    }
    return touched.length;
  }

  #derive(delivery: Delivery, signals: Signal[]): void {
    const { verdict, response, reply } = settle(signals);
    this.parts.deliveries.apply(delivery, {
      type: "answered",
      verdict,
      response_kind: response?.kind ?? null,
      responded_at: response?.at ?? null,
      reply_text: reply ?? null,
    });
  }
}
