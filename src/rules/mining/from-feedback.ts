import { isUserId, type Recipient } from "../../base/ids.ts";
import { type Clock, DAY } from "../../base/time/clock.ts";
import type { Gate } from "../../gate/gate.ts";
import { observe } from "../../gate/learning/models.ts";
import type { Observation } from "../../gate/learning/occasion.ts";
import { HISTORY_LENGTH } from "../../gate/learning/recipient-model.ts";
import type { History } from "../../nudges/history/history.ts";
import type { Preferences } from "../../people/preferences.ts";
import { type Directive, isOpen, type NudgeRule } from "../directive.ts";
import type { Proposals } from "../proposals.ts";
import type { DirectiveStore } from "../store.ts";
import { FeedbackMiner } from "./feedback-miner.ts";
import type { Finding } from "./findings.ts";
import { findTopic, isAbout, mayHaveTopic } from "./topics.ts";

const RATINGS_READ = 500;
const WEEK = 7 * DAY;

interface Parts {
  clock: Clock;
  store: DirectiveStore;
  proposals: Proposals;
  preferences: Pick<Preferences, "zone">;
  gate: Pick<Gate, "holds" | "model">;
  history: Pick<History, "ratings" | "verdicts">;
}

/** One class of one recipient, with its rules and proposals in any status. */
interface Subject {
  recipient: Recipient;
  actionClass: string;
  zone: string;
  known: Directive<NudgeRule>[];
}

/** Keeps a person's or a room's proposals in step with their ratings. */
export class FeedbackProposer {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Returns how many ratings it read. */
  mine(recipient: Recipient, { asked } = { asked: false }): number {
    const { store, history, preferences, gate } = this.#parts;
    const zone = preferences.zone(recipient);
    const ratings = history.ratings(recipient, RATINGS_READ);
    const miner = new FeedbackMiner(ratings, zone);
    const all = store.ofRecipient(recipient);
    const waiting = all.filter(({ status }) => status === "pending").map(({ rule }) => rule.actionClass);
    const divided = [...gate.model(recipient).classes()].flatMap(([name, evidence]) =>
      mayHaveTopic(evidence) ? name : [],
    );
    let verdicts: ReturnType<History["verdicts"]> | undefined;

    for (const actionClass of new Set([...miner.classes(), ...waiting, ...divided])) {
      const known = all.filter(({ rule }) => rule.actionClass === actionClass);
      if (known.some(({ rule, status }) => status === "accepted" && !rule.mentioning)) continue;
      const subject = { recipient, actionClass, zone, known };
      if (
        divided.includes(actionClass) ||
        known.some(({ rule, status }) => rule.mentioning && status === "pending")
      ) {
        verdicts ??= history.verdicts(recipient, HISTORY_LENGTH);
        const ofClass = verdicts.filter((verdict) => verdict.actionClass === actionClass);
        this.#mineTopics(
          subject,
          ofClass.map((verdict) => observe(verdict, zone)),
        );
      }
      this.#mineClass(subject, miner, asked);
    }
    return ratings.length;
  }

  /** What a rule with a word covers is left out, or "bump" would be proposed after "dependabot". */
  #mineTopics(subject: Subject, verdicts: Observation[]): void {
    const { actionClass, zone, known } = subject;
    let rest = verdicts;
    for (const directive of known) {
      const { mentioning, effect } = directive.rule;
      if (!mentioning || directive.status === "withdrawn") continue;
      const covers = isAbout(mentioning);
      if (directive.status === "pending") {
        const covered = verdicts.filter(covers);
        if (covered.length > 0 && new FeedbackMiner(covered, zone).stillFits(actionClass, effect)) return;
        this.#parts.proposals.withdraw(directive);
      }
      rest = rest.filter((verdict) => !covers(verdict));
    }
    const finding = findTopic(actionClass, rest);
    if (finding) this.#propose(subject, finding);
  }

  #mineClass(subject: Subject, miner: FeedbackMiner, asked: boolean): void {
    const { store, proposals, gate, clock } = this.#parts;
    const { recipient, actionClass } = subject;
    const known = subject.known.filter(({ rule }) => !rule.mentioning);
    const hasTopic = store
      .ofClass(recipient, actionClass)
      .some(({ rule, status }) => rule.mentioning && status !== "withdrawn");
    // A class's figures mislead once a word is known to divide it.
    const isTooBroad = ({ kind }: Finding["effect"]): boolean => hasTopic && kind !== "window";
    const isHeldAt = (at: number): boolean =>
      gate.holds(recipient, actionClass, at + Math.floor((clock() - at) / WEEK) * WEEK);
    const finding = miner.find(actionClass, { isHeldAt, asked });
    const open = known.find(isOpen);
    if (open) {
      const { effect } = open.rule;
      // Good hours that turn up later show that a rule for the whole class was too broad.
      const outdone = isTooBroad(effect) || (finding?.effect.kind === "window" && effect.kind !== "window");
      if (!outdone && miner.stillFits(actionClass, effect)) return;
      proposals.withdraw(open);
    }
    if (finding && !isTooBroad(finding.effect) && !known.some((directive) => rulesOut(directive, finding)))
      this.#propose(subject, finding);
  }

  #propose({ recipient, actionClass }: Subject, { effect, mentioning, evidence }: Finding): void {
    this.#parts.proposals.propose(
      { kind: "nudge", recipient, actionClass, mentioning, effect },
      `${isUserId(recipient) ? "You" : "This room"} ${evidence}`,
    );
  }
}

/** A no to one window is a no to the same window an hour later, and a no to a digest is a no to a mute. */
function rulesOut({ status, rule }: Directive<NudgeRule>, { effect }: Finding): boolean {
  const refused = rule.effect.kind;
  return (
    status === "rejected" && (refused === effect.kind || (refused === "digest" && effect.kind === "mute"))
  );
}
