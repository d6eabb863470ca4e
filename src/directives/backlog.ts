/** Items differ a hundredfold in cost, so a batch is bounded by real time and not by their number. */
const BATCH_MILLISECONDS = 15;

/** Work to do soon, once each, oldest first. It lives in memory: a sweep refills it after a restart. */
export class Backlog<Item> {
  readonly #items = new Map<string, Item>();

  add(item: Item): void {
    this.#items.set(JSON.stringify(item), item);
  }

  /** Does at least one item, if there is any. */
  runBatch(work: (item: Item) => void): void {
    const end = performance.now() + BATCH_MILLISECONDS;
    for (const [key, item] of this.#items) {
      this.#items.delete(key);
      work(item);
      if (performance.now() >= end) return;
    }
  }
}
