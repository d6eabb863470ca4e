import { randomBytes } from "node:crypto";
import type { Clock } from "../base/clock.ts";
import type { Recipient, RoomId } from "../base/ids.ts";
import type { Db } from "../db/db.ts";
import { type Outgoing, PRIORITIES } from "./outgoing.ts";

/** Nothing of it has gone out; its next page may have, and the timeline will tell; or it has been looked for. */
export type Progress = "fresh" | "unsure" | "tried";

export interface Queued {
  id: number;
  message: Outgoing;
  /** Random, so that no other data folder of the same account repeats it. */
  txn: string;
  queuedAt: number;
  progress: Progress;
  triedIn: RoomId | undefined;
  pagesSent: number;
}

/** A message's place in the queue: the lower priority goes first, then the lower id. */
export interface Place {
  id: number;
  priority: number;
}

interface Row {
  id: number;
  txn: string;
  queued_at: number;
  progress: Progress;
  tried_in: RoomId | null;
  pages_sent: number;
  message: string;
  png: Buffer | null;
}

/** Messages that wait to be sent. A row, and with it the text, is deleted once it is sent or has failed. */
export class Outbox {
  readonly #db: Db;
  readonly #clock: Clock;
  #changed: (recipient: Recipient) => void = () => {};

  constructor({ db, clock }: { db: Db; clock: Clock }) {
    this.#db = db;
    this.#clock = clock;
  }

  enqueue(message: Outgoing): void {
    const { to, priority, ref, expiresAt, image } = message;
    this.#db
      .sql(
        `INSERT INTO outbox (txn, recipient, priority, ref, queued_at, expires_at, message, png)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      )
      .run(
        randomBytes(16).toString("hex"),
        to,
        PRIORITIES.indexOf(priority),
        ref ?? null,
        this.#clock(),
        expiresAt ?? null,
        JSON.stringify({ ...message, image: image && { ...image, png: undefined } }),
        image?.png ?? null,
      );
    this.#db.afterCommit(() => this.#changed(to));
  }

  /** False once a send was tried. */
  revise(ref: string, markdown: string): boolean {
    const update = this.#db.sql(
      "UPDATE outbox SET message = json_set(message, '$.markdown', ?) WHERE ref = ? AND progress = 'fresh'",
    );
    return update.run(markdown, ref).changes > 0;
  }

  /** False once a send was tried. */
  cancel(ref: string): boolean {
    const rows = this.#db.sql<Row>("SELECT id FROM outbox WHERE ref = ? AND progress = 'fresh'").all(ref);
    for (const { id } of rows) this.remove(id);
    return rows.length > 0;
  }

  remove(id: number): void {
    const row = this.#db
      .sql<{ recipient: Recipient }>("DELETE FROM outbox WHERE id = ? RETURNING recipient")
      .get(id);
    if (row) this.#db.afterCommit(() => this.#changed(row.recipient));
  }

  depth(): number {
    return this.#db.sql<{ depth: number }>("SELECT depth FROM outbox_depth").get()?.depth ?? 0;
  }

  waiting(): Queued[] {
    return this.#select("ORDER BY id");
  }

  /** After a restore, any message may have gone out since the backup. Each is looked for before it is sent. */
  distrust(): void {
    this.#db.sql("UPDATE outbox SET progress = 'unsure'").run();
  }

  /** Tells the sender, after the commit, whose queue has changed. */
  onChange(listener: (recipient: Recipient) => void): void {
    this.#changed = listener;
  }

  recipients(): Recipient[] {
    const rows = this.#db.sql<{ recipient: Recipient }>("SELECT DISTINCT recipient FROM outbox").all();
    return rows.map(({ recipient }) => recipient);
  }

  firstFor(recipient: Recipient): Place | undefined {
    return this.#db
      .sql<Place>("SELECT id, priority FROM outbox WHERE recipient = ? ORDER BY priority, id LIMIT 1")
      .get(recipient);
  }

  byId(id: number): Queued | undefined {
    return this.#select("WHERE id = ?", id)[0];
  }

  byTxn(txn: string): Queued | undefined {
    return this.#select("WHERE txn = ?", txn)[0];
  }

  /** Those that certainly never went out. */
  expired(limit: number): Queued[] {
    return this.#select("WHERE expires_at < ? AND progress = 'fresh' LIMIT ?", this.#clock(), limit);
  }

  setProgress(id: number, progress: Progress, room: RoomId | undefined): void {
    this.#db.sql("UPDATE outbox SET progress = ?, tried_in = ? WHERE id = ?").run(progress, room ?? null, id);
  }

  setPagesSent(id: number, pages: number): void {
    this.#db.sql("UPDATE outbox SET progress = 'tried', pages_sent = ? WHERE id = ?").run(pages, id);
  }

  /** One look at a timeline, back to when this message was queued, answers for those queued after it too. */
  markLookedFor({ id, message, triedIn }: Queued): void {
    this.#db
      .sql(
        `UPDATE outbox SET progress = 'tried'
         WHERE recipient = ? AND id >= ? AND progress = 'unsure' AND tried_in IS ?`,
      )
      .run(message.to, id, triedIn ?? null);
  }

  #select(clause: string, ...parameters: unknown[]): Queued[] {
    return this.#db
      .sql<Row>(`SELECT * FROM outbox ${clause}`)
      .all(...parameters)
      .map(toQueued);
  }
}

function toQueued(row: Row): Queued {
  const message: Outgoing = JSON.parse(row.message);
  if (message.image && row.png) message.image.png = row.png;
  return {
    id: row.id,
    message,
    txn: row.txn,
    queuedAt: row.queued_at,
    progress: row.progress,
    triedIn: row.tried_in ?? undefined,
    pagesSent: row.pages_sent,
  };
}
