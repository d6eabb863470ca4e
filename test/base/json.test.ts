import fc from "fast-check";
import { expect, test } from "vitest";
import { tryJson } from "../../src/base/json.ts";
import { jsonExcess } from "../../src/sources/json-limits.ts";

const marks = fc.string({ unit: fc.constantFrom(...'"\\{}[],: a') });

test("any JSON is read, with any space around it", () => {
  fc.assert(
    fc.property(fc.json(), fc.constantFrom("", " ", "\r\n\t"), (json, space) => {
      expect(tryJson(space + json + space)).toEqual(JSON.parse(json));
    }),
    { numRuns: 500 },
  );
});

test("marks within a text neither hide nor feign nesting", () => {
  fc.assert(
    fc.property(marks, fc.integer({ min: 99, max: 102 }), (text, depth) => {
      const wrap = (inner, _, level) => (level % 2 ? [text, inner] : { [text]: inner });
      const json = JSON.stringify(Array(depth).fill(0).reduce(wrap, text));
      expect(jsonExcess(json) !== undefined).toBe(depth > 100);
    }),
  );
});

test("marks within a text neither hide nor feign keys", () => {
  fc.assert(
    fc.property(marks, fc.integer({ min: 999, max: 1002 }), (text, amount) => {
      const entries = Array.from({ length: amount }, (_, index) => [index + text, [text, text]]);
      expect(jsonExcess(JSON.stringify([Object.fromEntries(entries)])) !== undefined).toBe(amount > 1000);
    }),
    { numRuns: 30 },
  );
});
