import { getOrInsert } from "../../base/map.ts";
import { Evidence } from "./evidence.ts";
import type { Observation, Occasion } from "./occasion.ts";
import { Regression } from "./regression.ts";
import { shifted, Trust } from "./trust.ts";

/** A model starts from this many of a recipient's newest verdicts. */
export const HISTORY_LENGTH = 400;
/** It cannot unlearn, so once it has grown to this many it starts again. */
const LONGEST_HISTORY = 800;
/** A class takes as much memory as so many words. */
const CLASS_SIZE = 60;

export interface Estimate {
  /** That a verdict would be 👍. */
  chance: number;
  /** How far the nudge's words moved the log-odds of that. */
  pull: number;
}

/** All that the gate knows of one recipient: their 👍, 👎 and 🤷, and never their silence. */
export class RecipientModel {
  readonly #wordless = new Regression();
  readonly #evidence = new Map<string, Evidence>();
  readonly #trust = new Map<string, Trust>();
  #verdicts = 0;
  #words = 0;

  constructor(history: readonly Observation[] = []) {
    for (const observation of history) this.learn(observation);
  }

  /** Its memory grows with this. */
  get size(): number {
    return this.#verdicts + this.#words + CLASS_SIZE * this.#evidence.size;
  }

  hasRoomFor(verdicts: number): boolean {
    return this.#verdicts + verdicts <= LONGEST_HISTORY;
  }

  /** Takes verdicts oldest first. */
  learn(observation: Observation): void {
    const { actionClass, words, outcome } = observation;
    const isLiked = outcome === "accepted";
    const evidence = getOrInsert(this.#evidence, actionClass, () => new Evidence());
    const trust = getOrInsert(this.#trust, actionClass, () => new Trust());
    trust.learn(evidence.leaning(words), this.#wordless.learn(observation, isLiked), isLiked);
    const known = evidence.mentions.size;
    evidence.add(observation);
    this.#words += evidence.mentions.size - known;
    this.#verdicts++;
  }

  classes(): ReadonlyMap<string, Evidence> {
    return this.#evidence;
  }

  evidence(actionClass: string): Evidence {
    return this.#evidence.get(actionClass) ?? new Evidence();
  }

  estimate(occasion: Occasion): Estimate {
    const { actionClass, words } = occasion;
    const pull = this.#trust.get(actionClass)?.pull(this.evidence(actionClass).leaning(words)) ?? 0;
    return { chance: shifted(this.#wordless.chance(occasion), pull), pull };
  }
}
