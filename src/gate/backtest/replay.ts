import { isRoomId, type Recipient } from "../../base/ids.ts";
import { getOrInsert } from "../../base/map.ts";
import type { SettledOutcome } from "../../base/outcome.ts";
import { nextChance } from "../../base/statistics.ts";
import { DAY } from "../../base/time/clock.ts";
import { type Judgement, ordinaryNudge } from "../candidate.ts";
import { decide } from "../decide.ts";
import type { Doubt } from "../learning/doubt.ts";
import { type Observation, type Occasion, observationOf, occasionOf } from "../learning/occasion.ts";
import { Regression } from "../learning/regression.ts";
import { type Hold, topicOf, withNudge } from "../learning/trial.ts";
import { wordsOf } from "../words.ts";
import { Learner } from "./learner.ts";
import { Outcomes } from "./outcomes.ts";
import type { Row } from "./rows.ts";

const BASELINE_WINDOW = 50;

export interface Prediction {
  /** The chance of a 👍, from every earlier row. */
  p: number;
  /** What the whole gate does with default settings. A nudge that it holds back teaches it nothing. */
  decision: Judgement["decision"];
}

/** A prediction for each row, from earlier rows only. Like all here, it answers in the file's order. */
export function predict(rows: Row[]): Prediction[] {
  const predictions = new Array<Prediction>(rows.length);
  for (const group of groupBy(rows, (row) => row.recipient)) {
    const [forecast, gate] = [new Forecast(), new GateReplay()];
    for (const row of group) {
      const occasion = occasionOf(row.actionClass, wordsOf(row), row.at, row.zone);
      const [p, decision] = [forecast.chance(occasion), gate.decide(row, occasion)];
      predictions[row.index] = { p, decision };
      if (!isSettled(row)) continue;
      const observation = observationOf(occasion, { outcome: row.outcome, fromDigest: false });
      forecast.outcomes.add(observation);
      if (decision === "send") gate.outcomes.add(observation);
    }
  }
  return predictions;
}

/** The gate's model gives the chance that an answer is 👍. Where some nudges get none, that is not yet a 👍's. */
class Forecast {
  readonly outcomes = new Outcomes<Observation>();
  readonly #learner = new Learner();
  readonly #answering = new Regression();
  #hasBeenSilent = false;

  chance(occasion: Occasion): number {
    for (const observation of this.outcomes.until(occasion.at)) {
      const isAnswered = observation.outcome !== "ignored";
      this.#learner.learn(observation);
      this.#answering.learn(observation, isAnswered);
      this.#hasBeenSilent ||= !isAnswered;
    }
    const { chance } = this.#learner.model.estimate(occasion);
    return this.#hasBeenSilent ? chance * this.#answering.chance(occasion) : chance;
  }
}

/** The gate's own table, for someone with no rules and no quiet hours. */
class GateReplay {
  readonly outcomes = new Outcomes<Observation>();
  readonly #learner = new Learner();
  readonly #holds = new Map<string, Hold>();

  decide({ recipient: name, actionClass, at: now, zone }: Row, { words }: Occasion): Prediction["decision"] {
    for (const observation of this.outcomes.until(now)) this.#learner.learn(observation);
    const recipient: Recipient = isRoomId(name) ? name : `@${name}`;
    const keyOf = (doubt: Doubt): string => `${topicOf(doubt)} ${actionClass}`;
    const { decision, doubt } = decide(ordinaryNudge(recipient, actionClass), {
      now,
      rules: [],
      budget: Number.POSITIVE_INFINITY,
      zone: () => zone,
      isOverBudget: () => false,
      isPaused: () => false,
      quietUntil: () => undefined,
      nextDigest: () => now + DAY,
      words: () => words,
      model: () => this.#learner.model,
      hold: (about) => this.#holds.get(keyOf(about)),
    });
    if (doubt && decision === "send") this.#holds.delete(keyOf(doubt));
    if (doubt && decision === "digest")
      this.#holds.set(keyOf(doubt), withNudge(this.#holds.get(keyOf(doubt)), doubt, now));
    return decision;
  }
}

/** A baseline: the Laplace rate of the last rows with the same key. */
export function predictByRate(rows: Row[], key: (row: Row) => string): number[] {
  const chances = new Array<number>(rows.length);
  for (const group of groupBy(rows, key)) {
    const outcomes = new Outcomes<Settled>();
    const recent: boolean[] = [];
    let hits = 0;
    for (const row of group) {
      for (const { outcome } of outcomes.until(row.at)) {
        recent.push(outcome === "accepted");
        hits += Number(recent.at(-1)) - Number(recent.length > BASELINE_WINDOW && recent.shift());
      }
      chances[row.index] = nextChance({ hits, of: recent.length });
      if (isSettled(row)) outcomes.add(row);
    }
  }
  return chances;
}

type Settled = Row & { outcome: SettledOutcome };

export function isSettled(row: Row): row is Settled {
  return row.outcome !== "pending" && row.outcome !== "not_sent";
}

function groupBy(rows: Row[], key: (row: Row) => string): Iterable<Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) getOrInsert(groups, key(row), () => []).push(row);
  return groups.values();
}
