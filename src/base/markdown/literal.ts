import { stripVTControlCharacters } from "node:util";
import { escapeMarkdown, fenced } from "../text.ts";

/** Brackets belong to it only in pairs, and punctuation at its end is the sentence's. */
const BARE_URL = /(https?:\/\/(?:[^\s<>"`()]|\([^\s<>"`()]*\))+(?<![.,:;!?'\]]))/;

/** Indentation or a gap between columns. Some people put two spaces after a sentence. */
const ALIGNMENT = /^[ \t]+\S|\S\t[ \t]*\S|[^\s.!?] {2,}\S|\S {3,}\S/m;

/** No message holds more, and escaping a large file would take all the memory before it is refused. */
const MAX_ESCAPED_LENGTH = 2 ** 16;

/** Plain text as Markdown within one line. Its URLs stay whole, which escaping would break. */
export function literalLine(text: string): string {
  return text
    .split(BARE_URL)
    .map((part, index) => (index % 2 === 1 ? `<${part}>` : escapeMarkdown(part)))
    .join("");
}

/** Keeps a text that may begin a line from opening a list or underlining a heading. */
export function ordinaryStart(markdown: string): string {
  return markdown.replace(/^ ?(?:(?=[-+=])|\d{1,9}(?=[.)](?: |$)))/, "$&\\");
}

export function ordinaryLine(markdown: string): string {
  return ordinaryStart(markdown.trim());
}

/** Plain text as Markdown that reads the same, line for line, with each run of spaces as one. */
export function literalLines(text: string): string {
  const lines = text.split(/\r\n?|\n/);
  return lines.map((line) => ordinaryLine(literalLine(line))).join("\n");
}

/** A program's output as Markdown that reads the same. Only a code block keeps columns and indentation. */
export function literalOutput(output: string): string {
  const text = stripVTControlCharacters(output)
    .replace(/^\s*\n/, "")
    .trimEnd();
  const isBlock =
    text.length > MAX_ESCAPED_LENGTH || ALIGNMENT.test(text.includes("\n") ? text : text.trim());
  return isBlock ? fenced(text) : literalLines(text);
}
