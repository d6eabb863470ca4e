import type { Tally } from "../../base/statistics.ts";

/** The verdicts on the nudges that mention one word. Its hits are the 👍. */
export interface WordTally extends Tally {
  objectionsInARow: number;
}

/** The cells of one word's row. No word has a tally of 0, so that marks a free row. */
const OF = 0;
const WORD = 1;
const HITS = 2;
const RUN = 3;
const ROW = 4;
const FIRST_ROWS = 8;

/**
 * A tally for each word's hash, in one flat array with linear probing. These tallies are most of a model,
 * and a `Map` of objects is slower and takes twice the memory. A cell counts to 65,535, far more than a model's verdicts.
 */
export class Mentions {
  #cells = new Uint16Array(FIRST_ROWS * ROW);
  #size = 0;

  get size(): number {
    return this.#size;
  }

  get(word: number): WordTally {
    return this.#tallyAt(this.#rowOf(word));
  }

  add(word: number, isLiked: boolean): void {
    if (2 * ROW * this.#size >= this.#cells.length) this.#grow();
    const row = this.#rowOf(word);
    const { hits, of, objectionsInARow } = this.#tallyAt(row);
    const cells = this.#cells;
    if (of === 0) this.#size++;
    cells[row + OF] = of + 1;
    cells[row + WORD] = word;
    cells[row + HITS] = isLiked ? hits + 1 : hits;
    cells[row + RUN] = isLiked ? 0 : objectionsInARow + 1;
  }

  some(matches: (tally: WordTally) => boolean): boolean {
    for (let row = 0; row < this.#cells.length; row += ROW)
      if (this.#cells[row + OF] && matches(this.#tallyAt(row))) return true;
    return false;
  }

  #tallyAt(row: number): WordTally {
    const cells = this.#cells;
    return {
      hits: cells[row + HITS] ?? 0,
      of: cells[row + OF] ?? 0,
      objectionsInARow: cells[row + RUN] ?? 0,
    };
  }

  /** The word's row, or the free one that it would take. */
  #rowOf(word: number): number {
    const cells = this.#cells;
    const mask = cells.length - 1;
    let row = (word * ROW) & mask;
    while (cells[row + OF] && cells[row + WORD] !== word) row = (row + ROW) & mask;
    return row;
  }

  #grow(): void {
    const old = this.#cells;
    this.#cells = new Uint16Array(2 * old.length);
    for (let from = 0; from < old.length; from += ROW) {
      if (!old[from + OF]) continue;
      const to = this.#rowOf(old[from + WORD] ?? 0);
      for (let cell = 0; cell < ROW; cell++) this.#cells[to + cell] = old[from + cell] ?? 0;
    }
  }
}
