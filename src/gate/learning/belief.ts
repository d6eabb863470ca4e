/** How far a feature is expected to move the log-odds, and how long it takes to lose 63% of what it learned. */
export interface Prior {
  variance: number;
  memory: number;
}

export interface Gaussian {
  mean: number;
  variance: number;
}

/** A Gaussian belief about one feature's log-odds, which drifts back to its prior as time passes. */
export class Belief {
  #mean = 0;
  #variance = 0;
  #at = Number.NEGATIVE_INFINITY;

  constructor(private readonly prior: Prior) {
    this.#variance = prior.variance;
  }

  addTo(sum: Gaussian, at: number): void {
    const kept = this.#keptUntil(at);
    sum.mean += kept * this.#mean;
    sum.variance += this.#varianceWith(kept);
  }

  update(at: number, surprise: number, information: number): void {
    const kept = this.#keptUntil(at);
    const variance = this.#varianceWith(kept);
    this.#mean = kept * this.#mean + variance * surprise;
    this.#variance = variance - variance * variance * information;
    if (at > this.#at) this.#at = at;
  }

  #keptUntil(at: number): number {
    return at <= this.#at ? 1 : Math.exp((this.#at - at) / this.prior.memory);
  }

  #varianceWith(kept: number): number {
    return this.prior.variance + kept * kept * (this.#variance - this.prior.variance);
  }
}
