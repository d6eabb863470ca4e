import type { Db } from "./db.ts";

const MAX_KEYS = 10_000;

/** What every nudge reads of a table that seldom changes. The table's owner clears it with each write. */
export class RowCache<Key extends string, Value> {
  readonly #values = new Map<Key, Value>();

  constructor(
    db: Db,
    private readonly read: (key: Key) => Value,
  ) {
    db.onRollback(() => this.clear());
  }

  get(key: Key): Value {
    if (!this.#values.has(key)) {
      // Callers can name any recipient, so the keys need a bound.
      if (this.#values.size === MAX_KEYS) this.clear();
      this.#values.set(key, this.read(key));
    }
    return this.#values.get(key) as Value;
  }

  clear(): void {
    this.#values.clear();
  }
}
