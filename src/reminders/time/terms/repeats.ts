import { DAY, MINUTE } from "../../../base/time/clock.ts";
import type { Parts, Period } from "../parts.ts";
import { LENGTH, lengthOf, lengthTerm } from "./lengths.ts";
import { type Groups, type Term, term } from "./term.ts";
import { dayPartOf } from "./times.ts";
import { COUNT, DAY_PART, EVERY, numberOf, ORDINAL_WORD, UNIT, WEEKDAY, weekdayOf } from "./vocabulary.ts";

const WORKDAY = "(?:week|work|working|business) ?day";
/** In "on Friday to sun the plants", "to" begins the text. */
const THROUGH = "(?: ?[–-] ?| (?:to(?!(?<=day to) s(?:at|un)\\b)|through|thru|till) )";
const DAYS = `(?:${WORKDAY}s?|weekends?|${WEEKDAY}s?(?:${THROUGH}${WEEKDAY}s?)?)`;
/** A space alone joins only names of one style, so "Monday sun cream" names one day. */
const AND = String.raw`(?:,? (?:and|&) |[,/] ?|(?<=days?) (?=\w+days?\b)|(?<!days?) (?!\w+day))`;
const LIST = `(?<list>${DAYS}(?:${AND}${DAYS}){0,6})(?: (?<part>${DAY_PART})s?)?`;
const NTH = "(?<nth>first|second|third|fourth|last|1st|2nd|3rd|4th)";
const OF_MONTH = "(?:of|in) (?:the|every|each|a) month";
const CRON_FIELD = String.raw`(?:[\d*?,/#l-]|mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)+`;
const MAX_MONTHS = 120;
const MAX_DAYS = 999;
const MONTHLY: Period = { unit: "month", count: 1 };

const ADVERBS: Record<string, string> = {
  hourly: "1h",
  daily: "1d",
  everyday: "1d",
  weekly: "1w",
  fortnightly: "2w",
  monthly: "1mo",
  quarterly: "3mo",
  yearly: "1y",
  annually: "1y",
};

function periodOf(length: string | undefined, written: string): Parts {
  const { months, days, milliseconds } = lengthOf(length);
  const minutes = (days * DAY + milliseconds) / MINUTE;
  if (months > 0 ? minutes > 0 : minutes < 1 || !Number.isInteger(minutes)) return { unclear: written };
  if (months > MAX_MONTHS || minutes > MAX_DAYS * 24 * 60) return { unclear: written };
  if (months > 0) return { repeats: { unit: "month", count: months } };
  if (milliseconds > 0) return { repeats: { unit: "minute", count: minutes } };
  return {
    repeats:
      /[wf]/.test(length ?? "") && days % 7 === 0
        ? { unit: "week", count: days / 7 }
        : { unit: "day", count: days },
  };
}

function weekdaysOf(list = ""): number[] {
  const days = [...list.matchAll(new RegExp(DAYS, "g"))].flatMap(([name]) => {
    if (name.startsWith("weekend")) return [6, 7];
    if (/^(week|work|business)/.test(name)) return [1, 2, 3, 4, 5];
    const [first = 1, last = first] = name.split(new RegExp(THROUGH)).map(weekdayOf);
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => ((first + step - 1) % 7) + 1);
  });
  return [...new Set(days)].sort();
}

function weekly(groups: Groups): Parts {
  const repeats = groups.count ? { unit: "week" as const, count: numberOf(groups.count) } : "implied";
  return { weekdays: weekdaysOf(groups.list), repeats, ...dayPartOf(groups) };
}

function nthOf({ nth, name }: Groups): Parts {
  return { nth: numberOf(nth), weekdays: [weekdayOf(name)] };
}

export const REPEAT_TERMS: Term[] = [
  lengthTerm("time", `(?:${EVERY}|once every) (?<length>${LENGTH})`, ({ length }, written) =>
    periodOf(length, written),
  ),
  term(
    "time",
    String.raw`(?:${EVERY}|once (?:a|an|per|every)) (?:(?<count>other|second|third|\d(?:nd|rd|th)) |single )?(?<unit>(?=\w\w)${UNIT})`,
    ({ count, unit }, written) => periodOf(`${numberOf(count) || 1} ${unit}`, written),
  ),
  term("adverb", `(?<adverb>${Object.keys(ADVERBS).join("|")})`, ({ adverb = "" }, written) =>
    periodOf(ADVERBS[adverb], written),
  ),
  term("time", `${EVERY} quarter(?! hour| of)`, (_, written) => periodOf("3mo", written)),
  term("follower", `(?:except|but not) (?:on |for )?${LIST}`, ({ list }) => {
    const weekdays = [1, 2, 3, 4, 5, 6, 7].filter((weekday) => !weekdaysOf(list).includes(weekday));
    return weekdays.length > 1 ? { weekdays, repeats: "implied" } : undefined;
  }),
  term("adverb", "nightly", () => ({ repeats: "implied", dayPart: "night" })),
  term("time", `${EVERY} (?<part>${DAY_PART})`, (groups) => ({ repeats: "implied", ...dayPartOf(groups) })),
  term("time", `${EVERY} ${NTH} (?<name>${WEEKDAY})`, (groups) => [
    ...(numberOf(groups.nth) > 1 ? [weekly({ list: groups.name, count: groups.nth })] : []),
    { ...nthOf(groups), repeats: "implied" },
  ]),
  term("time", `${EVERY} (?:(?<count>other|[2-9]) )?${LIST}`, weekly),
  // One day's name in the singular does not repeat.
  term("time", `(?:on |from )?${LIST}`, (groups) =>
    new RegExp(`^(${WEEKDAY}|weekend|${WORKDAY})$|^(sat|sun)s$`).test(groups.list ?? "")
      ? undefined
      : weekly(groups),
  ),
  term("time", `(?:${EVERY} |on )?(?:the )?${NTH} (?<name>${WEEKDAY}) ${OF_MONTH}`, (groups) => ({
    ...nthOf(groups),
    repeats: "implied",
  })),
  term("time", `(?<lead>on )?(?:the )?${NTH} (?<name>${WEEKDAY})`, (groups) =>
    groups.nth === "last" && !groups.lead ? undefined : nthOf(groups),
  ),
  term("time", `(?:on )?the last (?<name>${WEEKDAY})`, ({ name }) => nthOf({ nth: "last", name })),
  term(
    "time",
    String.raw`(?:${EVERY} |on |at )?(?:the )?(?<day>(?:[12]?\d|3[01])(?:st|nd|rd|th)|${ORDINAL_WORD}|last|end)(?: day)? ${OF_MONTH}`,
    ({ day }, written) => {
      const date = { day: day === "last" || day === "end" ? 31 : numberOf(day) };
      return /every|each/i.test(written)
        ? { date, repeats: MONTHLY }
        : [{ date }, { date, repeats: MONTHLY }];
    },
  ),
  term("time", `cron (?<line>${CRON_FIELD}(?: ${CRON_FIELD}){4})`, ({ line }) => ({ cron: line })),
  lengthTerm("follower", `for (?:the next )?(?<length>${LENGTH})`, ({ length }) => ({
    end: { after: lengthOf(length) },
  })),
  term("follower", `(?:for )?(?<count>${COUNT}) times`, ({ count }) => ({ end: { times: numberOf(count) } })),
];
