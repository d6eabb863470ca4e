import { LENGTH, lengthTerm } from "./lengths.ts";
import { LETTER, LETTER_OR_DIGIT, type Term, term, unclear } from "./term.ts";
import { COUNT, DAY_PART, HOUR_WORD, MONTH, UNIT, WEEKDAY } from "./vocabulary.ts";

const HOUR = String.raw`\d\d?(?:[:.]\d\d)?(?: ?[ap]m)?`;
const CLOCK = String.raw`\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)`;
const NEXT_WORD = `${LETTER_OR_DIGIT}+`;

/** Words about the time that no reminder can follow. They are matched so that they never pass for text. */
export const UNCLEAR_TERMS: Term[] = [
  term(
    "time",
    `(?:twice|thrice|(?:${COUNT}|several|a few) ?(?:times|x)) (?:(?:a|an|per|every|each) ${UNIT}|hourly|daily|weekly|monthly|yearly)`,
    unclear,
  ),
  term(
    "time",
    "bi-?(?:weekly|monthly)|in 20\\d\\d|later this (?:week|month)|(?:on|at) easter|(?:next|this) year|(?:at |by )?(?:the )?end of (?:the |next )?(?:week|year)",
    unclear,
  ),
  term(
    "time",
    `(?:in|every) (?:a few|a couple(?: of)?|few|several|some|\\d+ ?(?:-|to|or) ?\\d+) ${UNIT}`,
    unclear,
  ),
  term("time", `(?:in )?${COUNT} (?:business|working|work) ?days`, unclear),
  lengthTerm(
    "time",
    `${LENGTH} (?:ago|(?:before|after|from)(?= (?:\\d|noon|midnight|tomorrow|next|${WEEKDAY}|${MONTH})))`,
    unclear,
  ),
  term(
    "time",
    `(?:the )?(?:day|night|week|evening) (?:before|after)(?= (?:\\d|next|${WEEKDAY}|${MONTH}))`,
    unclear,
  ),
  term("time", `(?:at |from |between )?${HOUR}(?: ?[–-] ?| (?:to|and|or) )${CLOCK}`, unclear),
  term("time", `(?:at half|at (?:five|ten|twenty) to) (?:\\d\\d?|${HOUR_WORD})`, unclear),
  term("time", String.raw`at (?:1[3-9]|2[0-3]) [0-5]\d|(?:at )?\d\d?(?::\d+[a-z]*|[ap]m[a-z]+)`, unclear),
  term("follower", String.raw`in \d+`, unclear),
  // "2 March 5" and "May 3 April" hold two dates each.
  term("time", `\\d\\d? ${MONTH} \\d\\d?(?! ?[ap]m)|${MONTH} \\d\\d? ${MONTH}`, unclear),
  term(
    "follower",
    `(?:and|or|&) (?:at |on |the |every )*(?:${HOUR}|\\d+(?:st|nd|rd|th)|\\d+/\\d+|noon|midnight|tomorrow|${WEEKDAY}|${DAY_PART})`,
    unclear,
  ),
  term("follower", `(?:from|between) ${HOUR}(?: ?[–-] ?| (?:to|and|until) )${HOUR}|to ${HOUR}`, unclear),
  term("follower", `(?:except|excluding|but not|apart from) (?:on |for )?${NEXT_WORD}`, unclear),
  term("follower", `(?:until|till|starting|every) ${NEXT_WORD}`, unclear),
  term("follower", `${LETTER}+ time`, (_, written) =>
    /^\p{Lu}\p{Ll}/u.test(written) ? { unclear: written } : undefined,
  ),
  term(
    "follower",
    "(?:(?:at|after|before|around|by) (?:breakfast|lunch|dinner|supper|bed|sunrise|sunset|dawn|dusk)(?: ?time)?|(?:after|before) (?:work|school)|lunchtime|early|late|(?:at |by )?(?:the )?(?:eod|end of (?:the )?day))",
    (_, written) => ({ vague: written }),
  ),
];
