import { actionClass } from "../base/action-class.ts";
import { Refusal } from "../base/refusal.ts";
import type { DailySpan } from "../base/time/daily-span.ts";
import { parseTimeOfDay } from "../base/time/local-time.ts";
import type { RuleEffect } from "../gate/rule.ts";
import { meansAfternoon, NOON } from "../reminders/time/half-of-day.ts";
import { parseRecurrence } from "../reminders/time/recurrence-parser.ts";
import { readSpan } from "../reminders/time/span.ts";
import { EVERY_DAY, type Window } from "./describe.ts";
import type { NudgeRule } from "./directive.ts";
import { takeMention } from "./mention.ts";

const MAX_LENGTH = 200;

const CLASS = `(?:the )?(?<name>"[^"]+"|[^\\s",]+)(?: nudges)?`;
/** In quotes, these name a class like any other. */
export const EVERY_CLASS = /^(all|everything|\*)$/;
export const EVEN_WHEN_URGENT = "(?:even|including|also|and) (?:when |if )?urgent(?: ones| nudges)?(?: too)?";
const TIME = String.raw`\d\d?(?:[:.]\d\d)?(?: ?[ap]m)?`;
const SPAN = new RegExp(`(?:(?:from|between) )?(${TIME}) ?(?:-|to|until|till|and) ?(${TIME})`);
const OPEN_SPAN = new RegExp(`(after|from|before|until|till) (${TIME})`);

type Form = [pattern: string, read: (rest: string) => RuleEffect | undefined];

const FORMS: Form[] = [
  [`(?:mute|never send) ${CLASS}`, () => ({ kind: "mute", includesUrgent: false })],
  [`(?:mute|never send) ${CLASS},? ${EVEN_WHEN_URGENT}`, () => ({ kind: "mute", includesUrgent: true })],
  [`digest ${CLASS}`, () => ({ kind: "digest" })],
  [`(?:put|send) ${CLASS} (?:in|into|to) (?:the |my )?digest`, () => ({ kind: "digest" })],
  [`always (?!send$)(?:send )?${CLASS}`, () => ({ kind: "always" })],
  [`(?:send )?${CLASS} only (?<rest>.+)`, readWindow],
  [`(?:only send|send only|only|send) ${CLASS} (?<rest>.+)`, readWindow],
  [`hold ${CLASS} (?:until|till) (?<rest>${TIME}|noon)`, (time) => readWindow(`after ${time}`)],
];

/** Reads a rule for the gate from lower-case words, such as "mute weather" or "send news only 9-17 on weekdays". */
export function parseNudgeRule(words: string): Omit<NudgeRule, "kind" | "recipient"> | undefined {
  if (words.length > MAX_LENGTH) return undefined;
  const { rest: text, mentioning } = takeMention(words.replace(/[.!]$/, ""));
  for (const [pattern, read] of FORMS) {
    const { name = "", rest = "" } = new RegExp(`^${pattern}$`).exec(text)?.groups ?? {};
    const parsed = actionClass.safeParse(name.replace(/^["'`](.+)["'`]$/, "$1"));
    const effect = parsed.success && read(rest);
    if (!effect) continue;
    if (EVERY_CLASS.test(name)) {
      throw new Refusal(
        "invalid",
        "A rule covers one class, and !stats lists yours. To hold all nudges, use !quiet.",
      );
    }
    return { actionClass: parsed.data, mentioning, effect };
  }
  return undefined;
}

const NEAR_MISSES = [
  /^(mute|unmute|digest|hold|silence|snooze|no more|stop sending)\b/,
  /^always( send)?$/,
  /^(always|never) send \S+ mentioning\b/,
  /^(don'?t|do not|never) send (me )?\S+ (before|after|until|between|at|on) /,
  /^(send )?\S+ only (on|at night|in the (morning|afternoon|evening))\b/,
  /\bonly (\S+ ){0,2}((after|before|from|between) )?\d/,
];

/** It was meant for the gate, whether or not it can be read, and must not end up in an agent's prompt. */
export function looksLikeNudgeRule(words: string): boolean {
  return NEAR_MISSES.some((pattern) => pattern.test(words));
}

function readWindow(words: string): Window | undefined {
  const text = words.replace(/\bnoon\b/g, "12:00").replace(/\bmidnight\b/g, "00:00");
  const closed = SPAN.exec(text);
  const hours = closed ?? OPEN_SPAN.exec(text);
  const span = hours
    ? (closed ? readSpan : readOpenSpan)(hours[1] ?? "", hours[2] ?? "")
    : { from: 0, until: 0 };
  const days = text.replace(hours?.[0] ?? "", "").trim();
  const weekdays = days === "" ? EVERY_DAY : readDays(days);
  if (!span || !weekdays || (span.from === span.until && (hours || weekdays.length === 7))) return undefined;
  return { kind: "window", ...span, weekdays };
}

function readOpenSpan(preposition: string, written: string): DailySpan | undefined {
  const time = parseTimeOfDay(written);
  if (time === undefined) return undefined;
  if (!/^(after|from)$/.test(preposition))
    return { from: 0, until: meansAfternoon(written) ? time + NOON : time };
  if (!meansAfternoon(written)) return { from: time, until: 0 };
  throw new Refusal("invalid", `That could be early or late. Write ${written}am or ${written}pm.`);
}

function readDays(text: string): number[] | undefined {
  const recurrence = /\d|morning|noon|evening|night/.test(text)
    ? undefined
    : parseRecurrence(`every ${text.replace(/^(from|on) /, "")}`);
  return recurrence?.kind === "weekly" && recurrence.every === 1 ? recurrence.weekdays : undefined;
}
