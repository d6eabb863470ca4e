import { createHash } from "node:crypto";

/** Repeatable choices. Each name is a stream of its own, so one's draws do not depend on when another's happen. */
export class Dice {
  #draws = 0;

  constructor(private readonly name: string) {}

  for(name: string | number): Dice {
    return new Dice(`${this.name}/${name}`);
  }

  /** A whole number from 0 up to, but without, `limit`. */
  below(limit: number): number {
    return (
      createHash("sha256")
        .update(`${this.name}#${this.#draws++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
  }
}
