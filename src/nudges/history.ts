import type { Recipient } from "../base/ids.ts";
import type { Rating } from "../base/outcome.ts";
import type { Db } from "../db/db.ts";
import { IS_SETTLED, type NudgeStore } from "./store.ts";

type RatingRow = Omit<Rating, "fromDigest"> & { fromDigest: number };

/** What each recipient has thought of their nudges. */
export class History {
  readonly #db: Db;
  readonly #store: NudgeStore;

  constructor({ db, store }: { db: Db; store: NudgeStore }) {
    this.#db = db;
    this.#store = store;
  }

  /**
   * The newest `limit`, oldest first. A nudge that got a reply or a snooze was not met with silence.
   * Nothing is learned from reminders, which always go out, or from what is left of a history that is being erased.
   */
  ratings(recipient: Recipient, limit: number): Rating[] {
    return this.#db
      .sql<RatingRow>(
        `SELECT shown_at AS at, action_class AS actionClass, outcome, digest IS NOT NULL AS fromDigest
         FROM nudges
         WHERE recipient = :recipient AND ${IS_SETTLED} AND kind <> 'reminder'
           AND NOT (outcome = 'ignored' AND (response_kind IS NOT NULL OR snoozed))
           AND NOT EXISTS (SELECT 1 FROM erasures WHERE person = :recipient)
         ORDER BY shown_at DESC, seq DESC LIMIT :limit`,
      )
      .all({ recipient, limit })
      .reverse()
      .map((row) => ({ ...row, fromDigest: row.fromDigest === 1 }));
  }

  /** Everyone who has had a nudge. */
  recipients(): Recipient[] {
    return this.#db
      .sql<Recipient>("SELECT DISTINCT recipient FROM totals WHERE recipient <> ''")
      .pluck()
      .all();
  }

  /** Hears, inside the transaction, of each recipient whose ratings may have changed. */
  onChange(listener: (recipient: Recipient) => void): void {
    this.#store.onOutcome(({ recipient }) => {
      if (recipient) listener(recipient);
    });
  }
}
