import { getOrInsert } from "../../base/map.ts";
import { DAY } from "../../base/time/clock.ts";
import { Belief, type Prior } from "./belief.ts";
import { type Observation, type Occasion, SLOT_STARTS, speaksOfHour } from "./occasion.ts";

const LASTING = 180 * DAY;
const PERSON: Prior = { variance: 0.4, memory: LASTING };
/** Takes up a bad day or a busy week, so that the lasting features do not. */
const MOOD: Prior = { variance: 0.4, memory: 2 * DAY };
const CLASS: Prior = { variance: 0.6, memory: LASTING };
const HOUR: Prior = { variance: 0.2, memory: LASTING };
const CLASS_AT_HOUR: Prior = { variance: 0.1, memory: LASTING };
const WEEKEND: Prior = { variance: 0.2, memory: LASTING };

/** A 👍 comes more lightly than a 👎. */
const WEIGHT_OF_A_NO = 1.25;

interface ByHour {
  overall: Belief;
  slots: Belief[];
}

function byHour(overall: Prior, slot: Prior): ByHour {
  return { overall: new Belief(overall), slots: SLOT_STARTS.map(() => new Belief(slot)) };
}

function newClass(): ByHour {
  return byHour(CLASS, CLASS_AT_HOUR);
}

function combine(beliefs: Belief[], at: number): { chance: number; variance: number } {
  const sum = { mean: 0, variance: 0 };
  for (const belief of beliefs) belief.addTo(sum, at);
  const { mean, variance } = sum;
  // MacKay's approximation: the less certain the log-odds, the nearer the chance is to a half.
  return { chance: 1 / (1 + Math.exp(-mean / Math.sqrt(1 + (Math.PI * variance) / 8))), variance };
}

/** One recipient's chance of a yes to a class at some time, by online Bayesian logistic regression. */
export class Regression {
  readonly #person = byHour(PERSON, HOUR);
  readonly #mood = new Belief(MOOD);
  readonly #weekend = new Belief(WEEKEND);
  readonly #classes = new Map<string, ByHour>();

  chance(occasion: Occasion): number {
    const ofClass = this.#classes.get(occasion.actionClass) ?? newClass();
    return combine(this.#features(ofClass, occasion, true), occasion.at).chance;
  }

  /** Returns the chance that it had given to a yes. */
  learn(observation: Observation, isYes: boolean): number {
    const { actionClass, at } = observation;
    const ofClass = getOrInsert(this.#classes, actionClass, newClass);
    const beliefs = this.#features(ofClass, observation, speaksOfHour(observation));
    const { chance, variance } = combine(beliefs, at);
    const weight = isYes ? 1 : WEIGHT_OF_A_NO;
    const curvature = weight * chance * (1 - chance);
    const damping = 1 + curvature * variance;
    const surprise = (weight * (Number(isYes) - chance)) / damping;
    for (const belief of beliefs) belief.update(at, surprise, curvature / damping);
    return chance;
  }

  #features(ofClass: ByHour, { slot, weekend }: Occasion, withTime: boolean): Belief[] {
    const [hour, classAtHour] = [this.#person.slots[slot], ofClass.slots[slot]];
    const beliefs = [this.#person.overall, ofClass.overall];
    if (withTime && hour && classAtHour) beliefs.push(this.#mood, hour, classAtHour);
    if (withTime && weekend) beliefs.push(this.#weekend);
    return beliefs;
  }
}
