import { isUserId, type Recipient, type RoomId } from "../base/ids.ts";
import { localTime } from "../base/time/local-time.ts";
import type { Config } from "../config/schema.ts";
import type { Db } from "../db/db.ts";
import type { Erasure, Feature } from "../feature.ts";
import type { Preferences } from "../people/preferences.ts";
import { Budget } from "./budget.ts";
import { type Candidate, type Judgement, ordinaryNudge } from "./candidate.ts";
import { byTheirWord, decide, spendsBudget } from "./decide.ts";
import { Holds } from "./learning/holds.ts";
import { Models, type VerdictSource } from "./learning/models.ts";
import { HISTORY_LENGTH, type RecipientModel } from "./learning/recipient-model.ts";
import { describeGateReason } from "./reason.ts";
import type { GateRule } from "./rule.ts";
import type { Situation } from "./situation.ts";
import { summarize } from "./summary.ts";
import { weigh } from "./weigh.ts";
import { type Words, wordsOf } from "./words.ts";

interface Parts {
  db: Db;
  config: Pick<Config, "gate">;
  preferences: Preferences;
  verdicts: VerdictSource;
  /** The accepted rules that cover a nudge, most specific first. */
  rules: (candidate: Candidate) => GateRule[];
}

const WOULD: Record<Judgement["decision"], string> = {
  send: "go out",
  defer: "wait",
  digest: "go in the digest",
  suppress: "be dropped",
};

function once<Value>(compute: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= compute());
}

/** Decides whether a nudge is worth an interruption now. */
export class Gate implements Feature {
  readonly #parts: Parts;
  readonly #budget: Budget;
  readonly #holds: Holds;
  readonly #models: Models;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#budget = new Budget(parts.db, parts.config.gate);
    this.#holds = new Holds(parts.db);
    this.#models = new Models(parts.verdicts);
    parts.db.onRollback(() => this.#models.clear());
  }

  /** Writes nothing, so it also serves a dry run. */
  judge(candidate: Candidate, now: number): Judgement {
    return decide(candidate, this.#situation(candidate, now));
  }

  /** What the recipient's own word says of a nudge that is about to go out. Undefined if it has nothing against it. */
  reconsider(candidate: Candidate, now: number): Judgement | undefined {
    const judgement = byTheirWord(candidate, this.#situation(candidate, now));
    return judgement?.decision === "send" ? undefined : judgement;
  }

  /** Notes a judgement that was acted on. */
  record(candidate: Candidate, judgement: Judgement, now: number): void {
    const { recipient, room, actionClass } = candidate;
    this.#holds.record(candidate, judgement, now);
    if (judgement.decision !== "send" || !spendsBudget(candidate)) return;
    // Counting on would change no decision, and would cost a flood one more write for each nudge.
    if (judgement.reason.code === "budget") return;
    const { day } = localTime(now, this.#parts.preferences.zone(recipient, room));
    this.#budget.spend(recipient, actionClass, day);
  }

  /** Call it whenever one of the recipient's verdicts changes, with the time at which its nudge came. */
  invalidate(recipient: Recipient, at?: number): void {
    this.#models.invalidate(recipient, at);
  }

  model(recipient: Recipient, room?: RoomId): RecipientModel {
    return this.#models.of(recipient, this.#parts.preferences.zone(recipient, room));
  }

  /** Whether the recipient's ratings speak against an ordinary nudge of this class at that time. */
  holds(recipient: Recipient, actionClass: string, at: number): boolean {
    const candidate = this.#ordinary(recipient, undefined, actionClass);
    return isUserId(recipient) && weigh(candidate, this.#situation(candidate, at)).doubt !== undefined;
  }

  /** The evidence on a class, and what would happen to a nudge of it now, in plain text. */
  explain(recipient: Recipient, room: RoomId | undefined, actionClass: string, now: number): string {
    const zone = this.#parts.preferences.zone(recipient, room);
    const evidence = this.model(recipient, room).evidence(actionClass);
    const { decision, reason } = this.judge(this.#ordinary(recipient, room, actionClass), now);
    const summary = summarize(actionClass, evidence, this.#spelledWords(recipient, actionClass));
    const why = describeGateReason(reason, { recipient, actionClass, zone, now });
    return `${summary} An ordinary nudge would ${WOULD[decision]} now. ${why}`;
  }

  forget({ person }: Erasure): undefined {
    this.#holds.forget(person);
    this.#budget.forget(person);
    this.invalidate(person);
  }

  followUpgrade(from: RoomId, to: RoomId): void {
    this.#budget.moveRoom(from, to);
    this.invalidate(to);
  }

  #situation(candidate: Candidate, now: number): Situation {
    const { config, preferences, rules } = this.#parts;
    const { recipient, room, actionClass } = candidate;
    const zone = once(() => preferences.zone(recipient, room));
    return {
      now,
      zone,
      rules: rules(candidate),
      budget: config.gate.daily_budget,
      isOverBudget: () => this.#budget.isOverdrawnBy(recipient, actionClass, localTime(now, zone()).day),
      isPaused: () => preferences.pausedUntil(recipient, room, now) !== undefined,
      quietUntil: (at) => preferences.quietUntil(recipient, room, at),
      nextDigest: () => preferences.nextDigest(recipient, room, now),
      words: once(() => wordsOf(candidate)),
      model: once(() => this.#models.of(recipient, zone())),
      hold: (doubt) => this.#holds.of(candidate, doubt),
    };
  }

  /** It has no words, unless all nudges of its class have the same ones. */
  #ordinary(recipient: Recipient, room: RoomId | undefined, actionClass: string): Candidate {
    const { isUniform, core } = this.model(recipient, room).evidence(actionClass);
    return { ...ordinaryNudge(recipient, actionClass, room), word_hashes: isUniform ? [...core] : [] };
  }

  /** The words of those rated nudges of a class that still have their text. */
  #spelledWords(recipient: Recipient, actionClass: string): Words {
    const verdicts = this.#parts.verdicts(recipient, HISTORY_LENGTH);
    const spelled = verdicts.filter((verdict) => verdict.actionClass === actionClass && verdict.text);
    return new Map(spelled.flatMap((verdict) => [...wordsOf(verdict)]));
  }
}
