import { MONTHS, WEEKDAYS } from "../recurrence.ts";

const CARDINALS =
  `one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const ORDINALS = `first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
  fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

const VALUES = new Map([
  ...[CARDINALS, ORDINALS].flatMap((words) => words.map((word, index) => [word, index + 1] as const)),
  ...TENS.map((word, index) => [word, (index + 2) * 10] as const),
  ["twentieth", 20],
  ["thirtieth", 30],
  ["a", 1],
  ["an", 1],
  ["other", 2],
  ["last", -1],
]);

function anyOf(words: string[]): string {
  return `(?:${words
    .toSorted((a, b) => b.length - a.length)
    .join("|")
    .toLowerCase()})`;
}

export const NUMBER_WORD = `(?:${anyOf(TENS)}(?:[ -]${anyOf(CARDINALS.slice(0, 9))})?|${anyOf(CARDINALS)})`;
export const HOUR_WORD = anyOf(CARDINALS.slice(0, 12));
export const ORDINAL_WORD = `(?:(?:twenty|thirty)[ -]${anyOf(ORDINALS.slice(0, 9))}|twentieth|thirtieth|${anyOf(ORDINALS)})`;
export const COUNT = String.raw`(?:\d{1,4}|${NUMBER_WORD})`;
export const WEEKDAY = anyOf([...WEEKDAYS, ..."mon tue tues wed weds thu thur thurs fri sat sun".split(" ")]);
export const MONTH = anyOf([...MONTHS, ...MONTHS.map((name) => name.slice(0, 3)), "sept"]);
export const DAY_PART = "(?:morning|afternoon|evening|night)";
export const UNIT =
  "(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|wks?|fortnights?|months?|mos?|years?|yrs?|[smhdwy])";
/** In "turn it on every day", the "on" is text. */
export const EVERY = `(?:^on |on (?=\\w+ (?:other )?${WEEKDAY}))?(?:every|each)`;

/** The value of "12", "1,5", "3rd", "twenty-five" or "tenth". */
export function numberOf(text = ""): number {
  if (/^[\d.]/.test(text)) return Number.parseFloat(text.replace(/,(?=\d{3})/, "").replace(",", "."));
  return text.split(/[ -]/).reduce((sum, word) => sum + (VALUES.get(word) ?? 0), 0);
}

/** The position, from 1, of the name that `word` spells or shortens. */
function positionOf(names: string[], word: string): number {
  return names.findIndex((name) => name.toLowerCase().startsWith(word.slice(0, 3))) + 1;
}

export function weekdayOf(word = ""): number {
  return positionOf(WEEKDAYS, word);
}

export function monthOf(word = ""): number {
  return positionOf(MONTHS, word);
}
