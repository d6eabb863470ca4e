import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/base/time/clock.ts";
import { parseDuration } from "../../src/base/time/duration.ts";

const UNITS = [
  [SECOND, "s sec secs second seconds"],
  [MINUTE, "m min mins minute minutes"],
  [HOUR, "h hr hrs hour hours"],
  [DAY, "d day days"],
  [7 * DAY, "w week weeks"],
].flatMap(([length, names]) => names.split(" ").map((name) => ({ length, name })));

const space = fc.constantFrom("", " ");

test("a duration is the sum of its parts, in any spelling", () => {
  const part = fc.tuple(fc.integer({ min: 1, max: 4000 }), space, fc.constantFrom(...UNITS));
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), space, (parts, between) => {
      const text = parts.map(([quarters, gap, { name }]) => quarters / 4 + gap + name).join(between);
      const sum = parts.reduce((total, [quarters, , { length }]) => total + (quarters / 4) * length, 0);
      expect([parseDuration(text), parseDuration(text.toUpperCase())]).toEqual([sum, sum]);
    }),
    { numRuns: 500 },
  );
});

test("any other text is no duration, or a whole number of milliseconds", () => {
  const piece = fc.constantFrom(..."019.,-e :smhd", "ms", "mo", "y", "\n", "٣");
  fc.assert(
    fc.property(fc.string({ unit: piece }), (text) => {
      const length = parseDuration(text);
      expect(length === undefined || (Number.isInteger(length) && length >= 0)).toBe(true);
    }),
    { numRuns: 2000 },
  );
});
