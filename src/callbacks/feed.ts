import type { EventId } from "../base/ids.ts";
import { type Clock, HOUR } from "../base/time/clock.ts";
import { iso } from "../base/time/timestamp.ts";
import { Wakeups } from "../base/wakeups.ts";
import type { Db } from "../db/db.ts";
import type { Erased, Erasure, Feature } from "../feature.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { JobKind } from "../jobs/scheduler.ts";
import type { MatrixEvent } from "../matrix/events.ts";
import { TEXT_LIFETIME } from "../nudges/nudge.ts";
import type { NudgeStore } from "../nudges/store.ts";
import type { NudgeEvent } from "./event.ts";

const PRUNE_JOB = "prune-events";
const PRUNE_BATCH = 1000;
export const PAGE_SIZE = 100;

export interface Happening extends Omit<NudgeEvent, "cursor" | "nudge_id" | "at"> {
  at: number;
  /** The Matrix message whose words it quotes. It goes when that is redacted. */
  quotes?: EventId;
}

interface Row extends Pick<NudgeEvent, "cursor" | "type" | "by"> {
  nudge: number;
  at: number;
  details: string;
}

/** `read` gives the whole event, which costs more than most listeners need. */
type Listener = (nudge: number, type: NudgeEvent["type"], read: () => NudgeEvent) => void;

const SELECT = 'SELECT cursor, type, nudge, person AS "by", at, details FROM events';

/** Each token's events, in order. They are kept as long as a nudge's text is. */
export class Feed implements Feature {
  readonly jobs: Record<string, JobKind> = {
    [PRUNE_JOB]: {
      atStart: true,
      run: (_job, now) => this.#prune(now),
      replan: () => this.parts.jobs.soon(PRUNE_JOB),
    },
  };
  readonly #wakeups = new Wakeups();
  readonly #listeners: Listener[] = [];
  #lastCursor: number | undefined;

  constructor(private readonly parts: { db: Db; clock: Clock; jobs: Jobs; store: NudgeStore }) {}

  /** Hears of each event, inside its transaction. */
  onEvent(listener: Listener): void {
    this.#listeners.push(listener);
  }

  /** `nudge` is the nudge's `seq`. */
  add(source: string, nudge: number, { type, by, at, quotes, ...details }: Happening): void {
    const { db } = this.parts;
    const cursor = this.#nextCursor();
    db.sql("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)").run(
      cursor,
      source,
      nudge,
      type,
      by,
      at,
      quotes ?? null,
      JSON.stringify(details),
    );
    if (this.#wakeups.isAwaited(source)) db.afterCommit(() => this.#wakeups.wake(source));
    const read = (): NudgeEvent =>
      this.#fromRow(db.sql<Row>(`${SELECT} WHERE cursor = ?`).get(cursor) as Row);
    for (const listener of this.#listeners) listener(nudge, type, read);
  }

  /** Oldest first. */
  after(source: string, cursor: number): NudgeEvent[] {
    return this.parts.db
      .sql<Row>(`${SELECT} WHERE source = ? AND cursor > ? ORDER BY cursor LIMIT ${PAGE_SIZE}`)
      .all(source, cursor)
      .map((row) => this.#fromRow(row));
  }

  waitForNews(source: string, cursor: number, milliseconds: number, hangUp: AbortSignal): Promise<void> {
    return this.#wakeups.until(source, () => this.after(source, cursor).length > 0, milliseconds, hangUp);
  }

  /** Its events quote replies and answers, so they go when its text does. */
  erase(nudge: number): void {
    this.parts.db.sql("DELETE FROM events WHERE nudge = ?").run(nudge);
  }

  handle(event: MatrixEvent): void {
    if (event.kind === "redaction")
      this.parts.db.sql("DELETE FROM events WHERE quotes = ?").run(event.target);
  }

  forget({ person, until, limit }: Erasure): Erased {
    const { changes } = this.parts.db
      .sql(
        `DELETE FROM events WHERE cursor IN (
           SELECT cursor FROM events WHERE person = ? AND at <= ? LIMIT ?)`,
      )
      .run(person, until, limit);
    return { more: changes === limit };
  }

  /** A cursor is no less than the time, so that a bot restored from a backup gives out none that a reader has passed. */
  #nextCursor(): number {
    const { db, clock } = this.parts;
    this.#lastCursor ??=
      db.sql<number>("SELECT seq FROM sqlite_sequence WHERE name = 'events'").pluck().get() ?? 0;
    this.#lastCursor = Math.max(clock(), this.#lastCursor + 1);
    return this.#lastCursor;
  }

  #prune(now: number): void {
    const { db, jobs } = this.parts;
    const { changes } = db
      .sql("DELETE FROM events WHERE cursor IN (SELECT cursor FROM events WHERE cursor < ? LIMIT ?)")
      .run(now - TEXT_LIFETIME, PRUNE_BATCH);
    jobs.schedule(PRUNE_JOB, "", changes === PRUNE_BATCH ? now : now + HOUR);
  }

  #fromRow({ cursor, type, nudge, by, at, details }: Row): NudgeEvent {
    return { cursor, type, nudge_id: this.parts.store.idOf(nudge), by, at: iso(at), ...JSON.parse(details) };
  }
}
