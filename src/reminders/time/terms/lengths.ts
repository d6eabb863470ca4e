import { DAY, HOUR, MINUTE, SECOND } from "../../../base/time/clock.ts";
import type { Length, Parts } from "../parts.ts";
import { type Groups, type Term, term } from "./term.ts";
import { NUMBER_WORD, numberOf, UNIT, WEEKDAY } from "./vocabulary.ts";

const DIGITS = String.raw`(?:\d{1,9}(?:[.,]\d{1,3})?|\.\d{1,3})`;
const HALF = "(?: and a half)?";
const FIRST = `(?:${DIGITS}${HALF} ?|(?:${NUMBER_WORD}|an?)${HALF} (?=\\w\\w))${UNIT}`;
const FURTHER = `(?:,? (?:and )?)?${DIGITS} ?${UNIT}| and ${NUMBER_WORD} ${UNIT}`;
const FRACTIONS = "(?:half an?|a half|half) (?:hour|day|year)|(?:a )?quarter (?:of an )?hour";
/** "90 minutes", "1h 30m", "1h30", "an hour and a half" or "half an hour". */
export const LENGTH = String.raw`(?:${FRACTIONS}|\d\d?h[0-5]\d|${FIRST}(?:${FURTHER}){0,6}${HALF})`;

const ANY_UNIT = new RegExp(String.raw`(?:[\d ]|half)${UNIT}(?![a-z])`);

/** A term whose pattern holds `LENGTH`. These few cost as much to compile as all the others. */
export function lengthTerm(...definition: Parameters<typeof term>): Term {
  return { ...term(...definition), cue: ANY_UNIT };
}

const AMOUNT = new RegExp(`(${DIGITS}|${NUMBER_WORD}|\\ban?\\b)(${HALF}) ?(${UNIT})(?![a-z])(${HALF})`, "g");

/** By how a unit begins. The first that fits counts. */
const SIZES: [string, keyof Length, number][] = [
  ["mo", "months", 1],
  ["y", "months", 12],
  ["d", "days", 1],
  ["w", "days", 7],
  ["f", "days", 14],
  ["h", "milliseconds", HOUR],
  ["m", "milliseconds", MINUTE],
  ["s", "milliseconds", SECOND],
];

/** Reads what `LENGTH` matched. */
export function lengthOf(text = ""): Length {
  const plain = text
    .replace(/^(half an?|a half|half) /, "0.5 ")
    .replace(/^.*quarter.*/, "15m")
    .replace(/h\d\d$/, "$&m");
  const sum = { months: 0, days: 0, milliseconds: 0 };
  for (const [, amount, halfBefore, unit, halfAfter] of plain.matchAll(AMOUNT)) {
    const [, field, size] = SIZES.find(([start]) => unit?.startsWith(start)) ?? [];
    if (field && size) sum[field] += (numberOf(amount) + (halfBefore || halfAfter ? 0.5 : 0)) * size;
  }
  const days = sum.days + (sum.months % 1) * 30;
  return {
    months: Math.floor(sum.months),
    days: Math.floor(days),
    milliseconds: Math.round(sum.milliseconds + (days % 1) * DAY),
  };
}

function delay({ length }: Groups): Parts {
  return { delay: lengthOf(length) };
}

export const LENGTH_TERMS: Term[] = [
  lengthTerm(
    "time",
    String.raw`(?:(?:in|after|within) (?:about |around )?|\+)(?<length>${LENGTH})(?:['’]? time| from now)?`,
    delay,
  ),
  lengthTerm("time", `(?:in )?(?<length>${LENGTH}) (?:from (?:now|today)|later)`, delay),
  lengthTerm(
    "time",
    `(?:in )?(?<length>${LENGTH}) (?:from|after)(?= (?:tomorrow|${WEEKDAY})\\b)`,
    ({ length }) => ({ later: lengthOf(length) }),
  ),
  term("time", "^now$", () => ({ delay: lengthOf() })),
  // Without "in", 18h30 is a time of day.
  lengthTerm("word", String.raw`(?!\d\d?h\d\d\b|an? second|one second)(?<length>${LENGTH})`, delay),
];
