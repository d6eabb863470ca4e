import type { Clock } from "../base/clock.ts";
import { isUserId, type Recipient } from "../base/ids.ts";
import type { Rating } from "../base/outcome.ts";
import type { Db } from "../db/db.ts";
import type { Gate } from "../gate/gate.ts";
import type { Preferences } from "../gate/preferences.ts";
import type { History } from "../nudges/history.ts";
import { type Directive, isOpen, type NudgeRule } from "./directive.ts";
import { FeedbackMiner, type Finding, type Hold } from "./feedback-miner.ts";
import type { Proposals } from "./proposals.ts";
import type { DirectiveStore } from "./store.ts";

const RATINGS_READ = 500;

interface HeldClass {
  actionClass: string;
  nudges: number;
  lastAt: number;
}

interface Dependencies {
  db: Db;
  clock: Clock;
  store: DirectiveStore;
  proposals: Proposals;
  preferences: Pick<Preferences, "zone">;
  gate: Pick<Gate, "holds">;
  history: Pick<History, "ratings">;
}

/** Keeps a person's or a room's proposals in step with their ratings. */
export class FeedbackProposer {
  readonly #deps: Dependencies;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  noteHeld(recipient: Recipient, actionClass: string): void {
    this.#deps.db
      .sql(
        `INSERT INTO held_classes VALUES (?, ?, 1, ?)
         ON CONFLICT DO UPDATE SET nudges = nudges + 1, last_at = excluded.last_at`,
      )
      .run(recipient, actionClass, this.#deps.clock());
  }

  mine(recipient: Recipient, { asked } = { asked: false }): void {
    const { store, proposals, history, preferences } = this.#deps;
    const ratings = history.ratings(recipient, RATINGS_READ);
    const miner = new FeedbackMiner(ratings, preferences.zone(recipient));
    const known = store.ofRecipient(recipient);
    const held = this.#held(recipient, ratings, asked);
    const waiting = known.filter(({ status }) => status === "pending").map(({ rule }) => rule.actionClass);

    for (const actionClass of new Set([...miner.classes(), ...waiting])) {
      const ofClass = known.filter(({ rule }) => rule.actionClass === actionClass);
      const open = ofClass.find(isOpen);
      if (open?.status === "accepted") continue;
      const finding = miner.find(actionClass, held.get(actionClass));
      if (open) {
        // Good hours that turn up later show that a rule for the whole class was too broad.
        const outdone = finding?.effect.kind === "window" && open.rule.effect.kind !== "window";
        if (!outdone && miner.stillFits(actionClass, open.rule.effect)) continue;
        proposals.withdraw(open);
      }
      if (!finding || ofClass.some((directive) => rulesOut(directive, finding))) continue;
      const evidence = `${isUserId(recipient) ? "You" : "This room"} ${finding.evidence}`;
      proposals.propose({ kind: "nudge", recipient, actionClass, effect: finding.effect }, evidence);
    }
  }

  forget(recipient: Recipient): void {
    this.#deps.db.sql("DELETE FROM held_classes WHERE recipient = ?").run(recipient);
  }

  /** The classes that the gate has held and still would. A rating in a digest starts the count afresh. */
  #held(recipient: Recipient, ratings: Rating[], asked: boolean): Map<string, Hold> {
    const { db, gate } = this.#deps;
    const rows = db
      .sql<HeldClass>(
        "SELECT action_class AS actionClass, nudges, last_at AS lastAt FROM held_classes WHERE recipient = ?",
      )
      .all(recipient);
    const held = new Map<string, Hold>();
    for (const { actionClass, nudges, lastAt } of rows) {
      const holds = gate.holds(recipient, actionClass, lastAt);
      const rated = ratings.some(
        (each) => each.fromDigest && each.actionClass === actionClass && each.at >= lastAt,
      );
      const unrated = holds && !rated ? nudges : 0;
      if (unrated !== nudges) {
        db.sql("UPDATE held_classes SET nudges = 0 WHERE recipient = ? AND action_class = ?").run(
          recipient,
          actionClass,
        );
      }
      if (holds) held.set(actionClass, { lastAt, unrated, asked });
    }
    return held;
  }
}

/** A no to one window is a no to the same window an hour later, and a no to a digest is a no to a mute. */
function rulesOut({ status, rule }: Directive<NudgeRule>, { effect }: Finding): boolean {
  const refused = rule.effect.kind;
  return (
    status === "rejected" && (refused === effect.kind || (refused === "digest" && effect.kind === "mute"))
  );
}
