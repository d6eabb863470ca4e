import type { MarkdownIt } from "markdown-it";

/** A quotation is one level, and a list is two. */
const MAX_DEPTH = 16;
const MAX_CELLS = 5000;

const TABLE_RULE = /^[ \t>|:-]+$/;

/**
 * Each level repeats its mark on every line, and markdown-it drops all that is past its own limit.
 * With this plugin, what is nested deeper is an ordinary paragraph.
 */
export function limitDepth({ block: { ruler } }: MarkdownIt): void {
  const paragraph = ruler.getRules("").at(-1);
  ruler.before(
    "table",
    "too_deep",
    (state, ...where) => state.level >= MAX_DEPTH && paragraph?.(state, ...where) === true,
  );
}

/** Every row is filled up to its heading's width, so a few thousand characters can stand for a million cells. */
export function mayHaveHugeTable(markdown: string): boolean {
  if (!markdown.includes("|")) return false;
  let [cells, columns] = [0, 0];
  for (const line of markdown.split(/\r\n?|\n/)) {
    if (/^[ \t]*$/.test(line)) columns = 0;
    else if (TABLE_RULE.test(line)) columns = Math.max(columns, line.match(/-+/g)?.length ?? 0);
    cells += columns;
  }
  return cells > Math.max(MAX_CELLS, markdown.length / 2);
}
