/** Work to do soon, once each, oldest first. It lives in memory: a sweep refills it after a restart. */
export class Backlog<Item> {
  readonly #items = new Map<string, Item>();

  add(item: Item): void {
    this.#items.set(JSON.stringify(item), item);
  }

  take(limit: number): Item[] {
    const taken: Item[] = [];
    for (const [key, item] of this.#items) {
      if (taken.length === limit) break;
      this.#items.delete(key);
      taken.push(item);
    }
    return taken;
  }
}
