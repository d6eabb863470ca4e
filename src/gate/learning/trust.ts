/** Before any verdict, words are believed a little, and may well mean nothing. */
const PRIOR = { mean: 0.3, variance: 0.4 };

/** A chance after its log-odds have moved by `pull`. */
export function shifted(chance: number, pull: number): number {
  return chance / (chance + (1 - chance) * Math.exp(-pull));
}

/**
 * How far the leaning of a nudge's words has foretold the verdicts on one class, by Bayesian logistic regression
 * with a single weight. Where words mean nothing it sinks to zero, and a word's bad luck then does no harm.
 */
export class Trust {
  #mean = PRIOR.mean;
  #variance = PRIOR.variance;

  /** In log-odds. */
  pull(leaning: number): number {
    return this.#mean * leaning;
  }

  /** `wordless` is the chance that the nudge had before its words were read. */
  learn(leaning: number, wordless: number, isLiked: boolean): void {
    const chance = shifted(wordless, this.pull(leaning));
    this.#variance /= 1 + this.#variance * leaning * leaning * chance * (1 - chance);
    this.#mean = Math.max(0, this.#mean + this.#variance * leaning * (Number(isLiked) - chance));
  }
}
