import type { Parts } from "../parts.ts";

/**
 * How far a term can be trusted to be about the time:
 * - `time`: it is nothing else, as "tomorrow".
 * - `adverb`: it can also describe a thing, as in "daily report".
 * - `follower`: it goes on about the term before it, as "UTC" and "for 10 days".
 * - `word`: it is also an ordinary word, as "sun" and "2 days".
 * - `number`: it is mostly something else, as "9".
 */
export type Trust = "time" | "adverb" | "follower" | "word" | "number";

export type Groups = Partial<Record<string, string>>;

/** One way to say a part of a time. */
export interface Term {
  /** Written in lower case, for a text that went through `fold`. */
  pattern: RegExp;
  /** Without this in the text, `pattern` cannot match, and so need not be compiled. */
  cue?: RegExp;
  trust: Trust;
  /** Its meanings, from the pattern's groups in lower case and the words as written. With none, it does not match. */
  read(groups: Groups, written: string): Parts | Parts[] | undefined;
}

const STAND_IN = "ø";
/** Any letter of a folded text. */
export const LETTER = `[a-z${STAND_IN}]`;
export const LETTER_OR_DIGIT = `[a-z${STAND_IN}0-9]`;

/** Not inside a word, a possessive, a number or an address. */
const END = `(?![_%]|['’:./@-]?${LETTER_OR_DIGIT})`;

/**
 * `text` as the patterns see it: as long as before, in lower case, and with one stand-in for all letters and digits
 * beyond ASCII. So no pattern needs a Unicode class or the flag `i`, which make compiling five times as slow.
 */
export function fold(text: string): string {
  return text
    .replace(/[^ -~]/gu, (sign) => (/[\p{L}\p{N}]/u.test(sign) ? STAND_IN.repeat(sign.length) : sign))
    .toLowerCase();
}

/** A match that has the group `lead`, as "on sat" has, is trusted as a time whatever `trust` says. */
export function term(trust: Trust, source: string, read: Term["read"]): Term {
  return { trust, read, pattern: new RegExp(`(?:${source})${END}`, "dy") };
}

export function unclear(_: Groups, written: string): Parts {
  return { unclear: written };
}
