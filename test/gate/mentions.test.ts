import { expect, test } from "vitest";
import { Mentions } from "../../src/gate/learning/mentions.ts";
import { seeded } from "../directives/simulation.ts";

test("each word keeps its own tally as the table grows, also where hashes collide", () => {
  const random = seeded(1);
  const mentions = new Mentions();
  const verdicts = new Map();
  for (let done = 0; done < 3000; done++) {
    // These share their low bits, and include the lowest and the highest hash.
    const word = 64 * Math.floor(random() * 256) + (random() < 0.5 ? 0 : 63);
    const isLiked = random() < 0.4;
    mentions.add(word, isLiked);
    verdicts.set(word, [...(verdicts.get(word) ?? []), isLiked]);
  }
  expect(mentions.size).toBe(verdicts.size);
  for (const [word, own] of verdicts) {
    expect(mentions.get(word)).toEqual({
      hits: own.filter(Boolean).length,
      of: own.length,
      objectionsInARow: own.length - 1 - own.lastIndexOf(true),
    });
  }
  expect(mentions.get(1)).toEqual({ hits: 0, of: 0, objectionsInARow: 0 });
  expect([mentions.some(({ of }) => of > 5), mentions.some(({ of }) => of === 0)]).toEqual([true, false]);
});
