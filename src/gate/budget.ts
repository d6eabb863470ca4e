import type { Recipient, RoomId, UserId } from "../base/ids.ts";
import type { Db } from "../db/db.ts";

/** A class is heavy once it has had this many nudges in a day. */
const HEAVY = 5;
const ALL_CLASSES = "";
/** Days by which a budget may be ahead of today, after a move west. */
const SAME_DAY = "BETWEEN 0 AND 2";

/** Counts each recipient's ordinary nudges on their local day. A spent budget delays nothing: it lowers the loudness. */
export class Budget {
  constructor(
    private readonly db: Db,
    private readonly settings: { daily_budget: number },
  ) {}

  /** The day's budget is spent, and this class is among those that spent it. */
  isOverdrawnBy(recipient: Recipient, actionClass: string, day: number): boolean {
    const overdrawn = this.db.sql<number>(
      `SELECT 1 FROM gate_budgets AS total JOIN gate_budgets AS own USING (recipient)
       WHERE recipient = ? AND total.action_class = '${ALL_CLASSES}' AND own.action_class = ?
         AND total.sent >= ? AND own.sent >= ${HEAVY} AND total.day - ? ${SAME_DAY} AND own.day - ? ${SAME_DAY}`,
    );
    return overdrawn.pluck().get(recipient, actionClass, this.settings.daily_budget, day, day) !== undefined;
  }

  spend(recipient: Recipient, actionClass: string, day: number): void {
    this.db
      .sql(
        `INSERT INTO gate_budgets VALUES (:recipient, '${ALL_CLASSES}', :day, 1), (:recipient, :actionClass, :day, 1)
         ON CONFLICT DO UPDATE SET sent = iif(day - :day ${SAME_DAY}, sent + 1, 1), day = iif(day - :day ${SAME_DAY}, day, :day)`,
      )
      .run({ recipient, actionClass, day });
  }

  forget(person: UserId): void {
    this.db.sql("DELETE FROM gate_budgets WHERE recipient = ?").run(person);
  }

  moveRoom(from: RoomId, to: RoomId): void {
    this.db.sql("UPDATE OR REPLACE gate_budgets SET recipient = ? WHERE recipient = ?").run(to, from);
  }
}
