import type { Recipient, RoomId, UserId } from "../../base/ids.ts";
import type { Clock } from "../../base/time/clock.ts";
import type { Db } from "../../db/db.ts";
import type { Jobs } from "../../jobs/jobs.ts";
import type { Nudge } from "../nudge.ts";
import type { NudgeStore } from "../store.ts";
import {
  type Addressed,
  type Delivery,
  type Destination,
  type Entry,
  isAddressed,
  type Progress,
} from "./delivery.ts";
import { type DeliveryEvent, step, UNBORN } from "./step.ts";

/** The kind of the job that holds a delivery's one timer. */
export const DELIVERY_JOB = "delivery";

/** Spelled as in the index `deliveries_undelivered`, which SQLite uses only for a query with its condition. */
export const IS_UNDELIVERED =
  "(state = 'scheduled' OR state = 'deferred' OR state = 'held' OR state = 'queued')";

/** Every column. */
const BLANK = {
  id: 0,
  nudge: 0,
  source: "",
  kind: "",
  action_class: "",
  skill: null,
  target: null,
  addressee: null,
  recipient: null,
  room_id: null,
  ...UNBORN,
} satisfies Record<keyof Delivery, unknown>;
const COLUMNS = Object.keys(BLANK);
const SELECT = `SELECT ${COLUMNS.join()} FROM deliveries`;
const BY_ID = `${SELECT} WHERE id = ?`;

type Listener = (delivery: Delivery, before: Progress) => void;

/** Stores deliveries, and takes each through the state machine. */
export class Deliveries {
  readonly #listeners: Listener[] = [];

  constructor(private readonly parts: { db: Db; clock: Clock; jobs: Jobs; store: NudgeStore }) {}

  /** Hears of every step, inside its transaction. */
  onStep(listener: Listener): void {
    this.#listeners.push(listener);
  }

  create(nudge: Nudge, destination: Destination, event: DeliveryEvent): Delivery {
    const { db, clock } = this.parts;
    const first = step(UNBORN, event, clock());
    if (!first) throw new Error(`A delivery cannot begin with the event ${event.type}`);
    const { seq, source, kind, action_class, skill = null } = nudge;
    const { target, addressee, recipient, room_id } = destination;
    const fields = {
      nudge: seq,
      source,
      kind,
      action_class,
      skill,
      target,
      addressee,
      recipient,
      room_id,
      ...UNBORN,
      ...first.changes,
    };
    const id = db.insert("deliveries", { ...fields, reason: JSON.stringify(fields.reason) });
    return this.#announce({ id, ...fields } as Delivery, UNBORN, first.wakeAt ?? undefined);
  }

  /** Returns the delivery as it is afterwards. Only what differs is written, so that no index is touched in vain. */
  apply<Of extends Delivery>(delivery: Of, event: DeliveryEvent): Of {
    const { db, clock } = this.parts;
    const next = step(delivery, event, clock());
    if (!next) return delivery;
    const changes: Record<string, unknown> = {};
    for (const column of Object.keys(next.changes) as (keyof Progress)[]) {
      const value = next.changes[column];
      if (value !== delivery[column]) changes[column] = column === "reason" ? JSON.stringify(value) : value;
    }
    db.update("deliveries", delivery.id, changes);
    return this.#announce({ ...delivery, ...next.changes }, delivery, next.wakeAt);
  }

  readdress<Of extends Delivery>(delivery: Of, place: { recipient: Recipient } | { room_id: RoomId }): Of {
    const moved = { ...delivery, ...place };
    if (moved.recipient === delivery.recipient && moved.room_id === delivery.room_id) return delivery;
    this.parts.db.update("deliveries", delivery.id, place);
    return moved;
  }

  dueAt({ id }: Delivery): number | undefined {
    return this.parts.jobs.dueAt(DELIVERY_JOB, String(id));
  }

  /** With their messages' items and their signals, and with each nudge that has no other. */
  delete(deliveries: Delivery[]): void {
    const { db, jobs, store } = this.parts;
    // One statement for all, as SQLite spends far longer setting up the cascades than running them.
    db.sql("DELETE FROM deliveries WHERE id IN (SELECT value FROM json_each(?))").run(
      JSON.stringify(deliveries.map(({ id }) => id)),
    );
    store.deleteOrphans(deliveries.map(({ nudge }) => nudge));
    for (const delivery of deliveries) {
      if (delivery.state !== "erased") jobs.cancel(DELIVERY_JOB, String(delivery.id));
      this.#announce(delivery, UNBORN, undefined);
    }
  }

  byId(id: number): Delivery | undefined {
    const row = this.parts.db.sql<unknown[]>(BY_ID).raw().get(id);
    return row && fromRow(row);
  }

  /** A nudge's deliveries, oldest first. */
  of(nudge: number): Delivery[] {
    return this.#select("WHERE nudge = ? ORDER BY id", nudge);
  }

  /** A nudge with its first delivery. */
  entryOf(nudge: Nudge | undefined): Entry | undefined {
    const [delivery] = nudge ? this.of(nudge.seq) : [];
    return nudge && delivery && { nudge, delivery };
  }

  withNudge<Of extends Delivery>(delivery: Of): Entry<Of> {
    const nudge = this.parts.store.bySeq(delivery.nudge);
    if (!nudge) throw new Error("A delivery has outlived its nudge");
    return { nudge, delivery };
  }

  /** Those of these ids that the bot itself delivers, each with its nudge. */
  addressed(ids: number[]): Entry<Addressed>[] {
    return ids.flatMap((id) => {
      const delivery = this.byId(id);
      return delivery && isAddressed(delivery) ? this.withNudge(delivery) : [];
    });
  }

  undeliveredTo(recipient: Recipient): Addressed[] {
    return this.#select(
      `INDEXED BY deliveries_undelivered WHERE recipient = ? AND ${IS_UNDELIVERED}`,
      recipient,
    ).filter(isAddressed);
  }

  /** How many wait for the homeserver: one sender's, or else everyone's. */
  backlogOf(source?: string): number {
    const { db } = this.parts;
    if (source === undefined) return db.sql<number>("SELECT total(queued) FROM backlogs").pluck().get() ?? 0;
    return db.sql<number>("SELECT queued FROM backlogs WHERE source = ?").pluck().get(source) ?? 0;
  }

  undeliveredFrom(source: string, limit: number): Delivery[] {
    return this.#select(
      `INDEXED BY deliveries_undelivered WHERE ${IS_UNDELIVERED} AND source = ? LIMIT +?`,
      source,
      limit,
    );
  }

  hasSent(source: string, recipient: Recipient, actionClass: string): boolean {
    const select = this.parts.db.sql(
      "SELECT 1 FROM totals WHERE recipient = ? AND source = ? AND action_class = ?",
    );
    return select.get(recipient, source, actionClass) !== undefined;
  }

  /** Those that the gate holds for one person, or in one room. */
  heldFor(owner: Recipient): Addressed[] {
    const where = `INDEXED BY deliveries_undelivered WHERE ${IS_UNDELIVERED} AND state IN ('deferred', 'held')`;
    return this.#select(`${where} AND ? IN (recipient, room_id)`, owner).filter(isAddressed);
  }

  unseenIn(room: RoomId): Delivery[] {
    return this.#select("WHERE state IN ('unseen', 'reported') AND room_id = ?", room);
  }

  latestFor(recipient: Recipient): Delivery | undefined {
    return this.#select(
      "WHERE recipient = ? AND shown_at IS NOT NULL ORDER BY shown_at DESC LIMIT 1",
      recipient,
    )[0];
  }

  /** Up to `limit` of a person's deliveries that are over, of nudges made by `until`, without those in `except`. */
  historyOf(person: UserId, until: number, except: number[], limit: number): Delivery[] {
    return this.#select(
      `WHERE recipient = ? AND NOT ${IS_UNDELIVERED} AND id NOT IN (SELECT value FROM json_each(?))
       AND (SELECT created_at FROM nudges WHERE seq = nudge) <= ? LIMIT +?`,
      person,
      JSON.stringify(except),
      until,
      limit,
    );
  }

  /** Moves up to `limit` of a room's deliveries, each recipient's undelivered ones first, and says how many. */
  moveRoom(from: RoomId, to: RoomId, limit: number): number {
    return this.parts.db
      .sql(
        `UPDATE deliveries SET room_id = :to, target = iif(target = :from, :to, target),
           recipient = iif(recipient = :from, :to, recipient)
         WHERE id IN (
           SELECT id FROM deliveries INDEXED BY deliveries_of_recipient
           WHERE room_id = :from AND recipient IN (SELECT recipient FROM totals WHERE room_id = :from) LIMIT :limit)`,
      )
      .run({ from, to, limit }).changes;
  }

  #announce<Of extends Delivery>(delivery: Of, before: Progress, wakeAt: number | null | undefined): Of {
    const { jobs } = this.parts;
    if (wakeAt === null) jobs.cancel(DELIVERY_JOB, String(delivery.id));
    else if (wakeAt !== undefined)
      jobs.schedule(DELIVERY_JOB, String(delivery.id), wakeAt, delivery.recipient ?? "");
    for (const listener of this.#listeners) listener(delivery, before);
    return delivery;
  }

  #select(clause: string, ...parameters: unknown[]): Delivery[] {
    return this.parts.db
      .sql<unknown[]>(`${SELECT} ${clause}`)
      .raw()
      .all(...parameters)
      .map(fromRow);
  }
}

/** The driver takes twice as long to build so wide an object itself. */
function fromRow(values: unknown[]): Delivery {
  const delivery: Record<string, unknown> = { ...BLANK };
  COLUMNS.forEach((column, index) => {
    delivery[column] = values[index];
  });
  delivery.reason = JSON.parse(delivery.reason as string);
  return delivery as unknown as Delivery;
}
