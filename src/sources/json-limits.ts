import { Refusal } from "../base/refusal.ts";
import { count } from "../base/text.ts";

/** Holds 4 MiB of real alerts. Only files make a body larger than that for good reason. */
const MAX_VALUES = 200_000;
const MAX_KEYS = 1000;
const MAX_DEPTH = 100;

/** The limit that a JSON text is past, if any. It is found unparsed, as parsing and reading it would take seconds. */
export function jsonExcess(json: string, maxValues = MAX_VALUES): Refusal | undefined {
  const excess = hasMoreValues(json, maxValues)
    ? `over ${count(maxValues, "value")}, counting each comma in its texts as one`
    : excessOfShape(json);
  return excess ? new Refusal("too_large", `The JSON has ${excess}.`) : undefined;
}

/** A text within it may be JSON that is parsed in turn, so its marks count too. */
function hasMoreValues(json: string, limit: number): boolean {
  if (json.length <= limit) return false;
  const marks = /[{[,]/g;
  let values = 0;
  while (values <= limit && marks.test(json)) values++;
  return values > limit;
}

/** It stops at the end of the outermost value, and where the parser is sure to fail. */
function excessOfShape(json: string): string | undefined {
  const marks = /["{}[\],]/g;
  const open: { mark: string; items: number }[] = [];
  let textsInARow = 0;
  while (textsInARow <= 2 && marks.test(json)) {
    const mark = json.charAt(marks.lastIndex - 1);
    const inner = open.at(-1);
    textsInARow = mark === '"' ? textsInARow + 1 : 0;
    if (mark === "{" || mark === "[") {
      if (open.push({ mark, items: 1 }) > MAX_DEPTH) return `over ${MAX_DEPTH} levels of nesting`;
    } else if (!inner) return undefined;
    else if (mark === '"') marks.lastIndex = endOfText(json, marks.lastIndex);
    else if (mark !== ",") open.pop();
    else if (++inner.items > MAX_KEYS && inner.mark === "{")
      return `an object with over ${count(MAX_KEYS, "key")}`;
    if (open.length === 0) return undefined;
  }
  return undefined;
}

/** Past the first quotation mark that no backslash escapes. */
function endOfText(json: string, from: number): number {
  for (let at = json.indexOf('"', from); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at + 1;
  }
  return json.length;
}
