import { SETTLED_OUTCOMES } from "../base/outcome.ts";
import type { Db } from "../db/db.ts";

/** How often each was ever reached. A nudge that is judged or rated again counts again. */
export interface Counts {
  decisions: Record<string, number>;
  outcomes: Record<string, number>;
}

export function readCounts(db: Db): Counts {
  const total = db.sql<number>("SELECT total FROM counts WHERE name = ? AND value = ?").pluck();
  const read = (name: string, values: string[]): Record<string, number> =>
    Object.fromEntries(values.map((value) => [value, total.get(name, value) ?? 0]));
  return {
    decisions: read("decision", ["send", "defer", "digest", "suppress"]),
    outcomes: read("outcome", [...SETTLED_OUTCOMES, "not_sent"]),
  };
}
