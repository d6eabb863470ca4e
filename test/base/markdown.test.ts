import fc from "fast-check";
import { expect, test } from "vitest";
import { literalOutput } from "../../src/base/markdown/literal.ts";
import { render } from "../../src/base/markdown/render.ts";

const sizeOf = (markdown) => JSON.stringify(render(markdown)).length;

test.each([">", "- ", "1. ", "> - "])("words are kept under any number of %j", (mark) => {
  expect(render(`${mark.repeat(200)}deep`).body).toContain("deep");
});

test("eight lists within each other are all lists", () => {
  expect(render(`${"- ".repeat(8)}a`).formatted_body.match(/<ul>/g)).toHaveLength(8);
});

test("a table is shown as text only if it would be mostly empty cells", () => {
  const table = (row) => render(`${"a|".repeat(30)}\n${"-|".repeat(30)}\n${`${row}\n`.repeat(200)}`);
  expect(table("a").formatted_body).not.toContain("<table>");
  expect(table("ab|".repeat(30)).formatted_body).toContain("<table>");
});

test("output that no message could hold is not escaped line by line", () => {
  expect(literalOutput("*\n".repeat(100_000))).not.toContain("\\");
});

test("twice the Markdown renders to about twice the size", () => {
  const piece = fc.constantFrom("", ">", "- ", "999. ", "a|", "-|", "a\n", "\n", "*a", "[", "](a)", "`");
  fc.assert(
    fc.property(fc.array(piece, { minLength: 3, maxLength: 3 }), fc.boolean(), (pieces, onLines) => {
      const text = (times) => `a\n\n${pieces.map((each) => each.repeat(times)).join(onLines ? "\n" : "")}a`;
      expect(sizeOf(text(200))).toBeLessThan(2.5 * sizeOf(text(100)));
    }),
    { numRuns: 300, examples: [[["a|", "-|", "a\n"], true]] },
  );
});
