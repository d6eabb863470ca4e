import { distance } from "fastest-levenshtein";
import { foldClass } from "../base/action-class.ts";
import type { Message } from "../matrix/events.ts";

export interface Parsed {
  name: string;
  args: string;
  words: string[];
  /** It began with `!`, and not only with the bot's name. */
  marked: boolean;
}

/** Undoes a phone's typography, for matching. */
function plain(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’‚]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replace(/[\p{Pd}\u2212]/gu, "-");
}

/** `!stats weather`, or `stats weather` after a mention of the bot. */
export function parseCommand({ text, addressed }: Pick<Message, "text" | "addressed">): Parsed | undefined {
  const match = /^([!！]?)([a-z][\w-]{0,31})[.?!]?(?=\s|$)/i.exec(text.trimStart());
  if (!match?.[2] || !(match[1] || addressed)) return undefined;
  const args = text.trimStart().slice(match[0].length).trim();
  return {
    name: match[2].toLowerCase(),
    args,
    words: plain(args).split(/\s+/).filter(Boolean),
    marked: match[1] !== "",
  };
}

/** A class as typed, with or without the quotes that a rule needs around one with spaces. */
export function classNamed(text: string): string {
  return foldClass(text.replace(/^["“„«](.*)["”“»]$/, "$1"));
}

function letters(word: string): string {
  return [...word].sort().join("");
}

/** The name that is one slip away. Anything further is more likely another bot's command. */
export function suggest(typed: string, names: string[]): string | undefined {
  return names.find(
    (name) =>
      distance(typed, name) === 1 || (distance(typed, name) === 2 && letters(typed) === letters(name)),
  );
}
