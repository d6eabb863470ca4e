import { isUserId, type Recipient } from "../../base/ids.ts";
import { isVerdict, type Rating } from "../../base/outcome.ts";
import type { Db } from "../../db/db.ts";
import type { WordedRating } from "../../gate/learning/models.ts";
import { CHARACTERS_READ } from "../../gate/words.ts";
import type { Erasures } from "../../people/erasures.ts";
import type { Deliveries } from "../deliveries/deliveries.ts";

/** Spelled as in the index `settled_by_source`, which SQLite uses only for a query with its condition. */
export const IS_SETTLED = "shown_at IS NOT NULL AND outcome NOT IN ('pending', 'not_sent')";

type RatingRow = Omit<Rating, "fromDigest"> & { fromDigest: number };

type VerdictRow = RatingRow & { text: string | null; labels: string | null; word_hashes: string | null };

/** What each recipient has thought of their nudges. */
export class History {
  constructor(private readonly parts: { db: Db; deliveries: Deliveries; erasures: Erasures }) {}

  /**
   * The newest `limit`, oldest first. A nudge that got a reply or a snooze was not met with silence.
   * Nothing is learned from reminders, which always go out, or from what is left of a history that is being erased.
   */
  ratings(recipient: Recipient, limit: number): Rating[] {
    const { db, erasures } = this.parts;
    if (isUserId(recipient) && erasures.isUnderWay(recipient)) return [];
    return db
      .sql<RatingRow>(
        `SELECT shown_at AS at, action_class AS actionClass, outcome, decision = 'digest' AS fromDigest
         FROM deliveries
         WHERE recipient = :recipient AND ${IS_SETTLED} AND kind <> 'reminder'
           AND NOT (outcome = 'ignored' AND (response_kind IS NOT NULL
             OR EXISTS (SELECT 1 FROM snoozes WHERE delivery = id AND person = :recipient)))
         ORDER BY shown_at DESC, id DESC LIMIT +:limit`,
      )
      .all({ recipient, limit })
      .reverse()
      .map((row) => ({ ...row, fromDigest: row.fromDigest === 1 }));
  }

  /** Like `ratings`, but only 👍, 👎 and 🤷, so that no amount of silence pushes them out, and with their wording. */
  verdicts(recipient: Recipient, limit: number, after = Number.MIN_SAFE_INTEGER): WordedRating[] {
    const { db, erasures } = this.parts;
    if (isUserId(recipient) && erasures.isUnderWay(recipient)) return [];
    return db
      .sql<VerdictRow>(
        `SELECT shown_at AS at, action_class AS actionClass, outcome, decision = 'digest' AS fromDigest,
           substr(request ->> 'text', 1, ${CHARACTERS_READ}) AS text,
           request ->> 'labels' AS labels, request ->> 'word_hashes' AS word_hashes
         FROM deliveries INDEXED BY verdicts_of_recipient JOIN nudges ON seq = nudge
         WHERE recipient = :recipient AND (outcome = 'accepted' OR outcome = 'dismissed' OR outcome = 'irrelevant')
           AND shown_at > :after AND deliveries.kind <> 'reminder'
         ORDER BY shown_at DESC, deliveries.id DESC LIMIT +:limit`,
      )
      .all({ recipient, limit, after })
      .reverse()
      .map((row) => ({
        ...row,
        fromDigest: row.fromDigest === 1,
        labels: row.labels && JSON.parse(row.labels),
        word_hashes: row.word_hashes && JSON.parse(row.word_hashes),
      }));
  }

  /** Everyone who has had a nudge. */
  recipients(): Recipient[] {
    return this.parts.db
      .sql<Recipient>("SELECT DISTINCT recipient FROM totals WHERE recipient <> ''")
      .pluck()
      .all();
  }

  /** Hears, inside the transaction, of each recipient whose ratings may have changed. */
  onChange(listener: (recipient: Recipient) => void): void {
    this.parts.deliveries.onStep(({ recipient, shown_at, outcome, response_kind }, before) => {
      const changed = outcome !== before.outcome || response_kind !== before.response_kind;
      if (recipient && shown_at !== null && changed) listener(recipient);
    });
  }

  /** Hears of each verdict that is given, changed or erased, with the time at which its nudge came. */
  onVerdict(listener: (recipient: Recipient, at: number) => void): void {
    this.parts.deliveries.onStep(({ recipient, shown_at, outcome }, before) => {
      const changed = outcome !== before.outcome && (isVerdict(outcome) || isVerdict(before.outcome));
      if (recipient && shown_at !== null && changed) listener(recipient, shown_at);
    });
  }
}
