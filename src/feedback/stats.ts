import type { Recipient, RoomId } from "../base/ids.ts";
import type { Rating, SettledOutcome } from "../base/outcome.ts";
import type { Db } from "../db/db.ts";
import { SNOOZE } from "../nudges/nudge.ts";
import { IS_SETTLED } from "../nudges/store.ts";

/** How many of a class's newest settled nudges its counts and its rate cover. */
export const WINDOW = 50;

export interface Filter {
  recipient?: Recipient;
  room?: RoomId;
  /** Leaves out what was sent to a person, which a room that once was their DM must not show. */
  addressedToRoom?: boolean;
  source?: string;
  actionClass?: string;
}

export type Counts = Record<SettledOutcome, number>;

export interface ClassStats extends Counts {
  action_class: string;
  total_settled: number;
  total_all_time: number;
  pending: number;
  not_sent: number;
  accept_prob: number;
}

type Totals = Omit<ClassStats, SettledOutcome | "accept_prob">;

/** Reports on outcomes. Each costs the same however long the history is. */
export class Stats {
  readonly #db: Db;

  constructor({ db }: { db: Db }) {
    this.#db = db;
  }

  byClass(filter: Filter = {}): ClassStats[] {
    return this.#db
      .sql<Totals>(
        `SELECT action_class, sum(total - pending - not_sent) AS total_settled, sum(total) AS total_all_time,
           sum(pending) AS pending, sum(not_sent) AS not_sent
         FROM totals WHERE source <> '${SNOOZE}' AND ${conditionOf(filter, "NOT personal")}
         GROUP BY action_class ORDER BY action_class`,
      )
      .all(filter)
      .map((totals) => {
        const counts = this.#window(withinClass(filter), {
          ...filter,
          actionClass: totals.action_class,
          limit: Math.min(WINDOW, totals.total_settled),
        });
        return { ...totals, ...counts, accept_prob: (counts.accepted + 1) / (settledIn(counts) + 2) };
      });
  }

  /** The newest settled nudges that name a skill. */
  ofSkill(skill: string, filter: Filter = {}): { accepted: number; settled: number } {
    const counts = this.#window(`INDEXED BY shown_by_skill WHERE skill = :skill AND ${conditionOf(filter)}`, {
      ...filter,
      skill,
      limit: WINDOW,
    });
    return { accepted: counts.accepted, settled: settledIn(counts) };
  }

  /** The newest `limit` settled nudges of a class, for a chart. */
  ratings(filter: Filter & { actionClass: string }, limit: number): Rating[] {
    return this.#db
      .sql<Omit<Rating, "fromDigest"> & { digest: number | null }>(
        `SELECT shown_at AS at, action_class AS actionClass, outcome, digest
         FROM nudges ${withinClass(filter)} AND ${IS_SETTLED}
         ORDER BY shown_at DESC LIMIT :limit`,
      )
      .all({ ...filter, limit })
      .map(({ digest, ...rating }) => ({ ...rating, fromDigest: digest !== null }));
  }

  /** Without the plus sign, SQLite would compile the statement again each time that its limit is bound. */
  #window(from: string, parameters: object): Counts {
    return this.#db
      .sql<Counts>(
        `SELECT count(*) FILTER (WHERE outcome = 'accepted') AS accepted,
           count(*) FILTER (WHERE outcome = 'dismissed') AS dismissed,
           count(*) FILTER (WHERE outcome = 'ignored') AS ignored,
           count(*) FILTER (WHERE outcome = 'irrelevant') AS irrelevant
         FROM (SELECT outcome FROM nudges ${from} AND ${IS_SETTLED} ORDER BY shown_at DESC, seq DESC LIMIT +:limit)`,
      )
      .get(parameters) as Counts;
  }
}

export function settledIn({ accepted, dismissed, ignored, irrelevant }: Counts): number {
  return accepted + dismissed + ignored + irrelevant;
}

function conditionOf(filter: Filter, addressedToRoom = "target = room_id"): string {
  const conditions = [
    filter.recipient && "recipient = :recipient",
    filter.room && "room_id = :room",
    filter.addressedToRoom && addressedToRoom,
    filter.source && "source = :source",
    filter.actionClass && "action_class = :actionClass",
  ];
  return conditions.filter(Boolean).join(" AND ") || "TRUE";
}

/** Through the narrowest index that is in time order within a class. The planner has no figures to choose by. */
function withinClass(filter: Filter): string {
  const where = `WHERE action_class = :actionClass AND ${conditionOf(filter)}`;
  if (filter.recipient) return `INDEXED BY shown_by_recipient ${where}`;
  if (filter.room) return `INDEXED BY shown_by_room ${where}`;
  if (filter.source) return `INDEXED BY settled_by_source ${where}`;
  // SQLite leaves each source as soon as its nudges are too old for the limit.
  return `INDEXED BY settled_by_source ${where} AND source IN (SELECT source FROM totals WHERE action_class = :actionClass)`;
}
