import { Temporal } from "temporal-polyfill";
import { Refusal } from "../../base/refusal.ts";
import { DAY, HOUR } from "../../base/time/clock.ts";
import { instantOf, localTime, nextTimeOfDay, type TimeOfDay } from "../../base/time/local-time.ts";
import { NOON, timesOfDay } from "./half-of-day.ts";
import type { Length, Parts, WrittenTime } from "./parts.ts";
import { MONTHS, nextOccurrence, type Recurrence, WEEKDAYS, weekdayOn } from "./recurrence.ts";

const LAST_MINUTE = 24 * 60 - 1;
/** Keeps absurd lengths within what a date can hold, and still too far off for any caller. */
const LONGEST: Length = { months: 12_000, days: 365_000, milliseconds: 365_000 * DAY };

/** The instants that `parts` can mean, the most literal first. They may be past. */
export function momentsOf(parts: Parts, now: number, zone: string): number[] {
  const { delay, later, time, dayPart, ahead, date, weekdays, week, month } = parts;
  if (later) return momentsOf({ ...parts, later: undefined }, now, zone).map((at) => after(at, later, zone));
  if (delay && !time && !dayPart && !weekdays) return [after(now, delay, zone)];
  if (ahead === undefined && !delay && !date && !weekdays && !week && !month) {
    if (time && !dayPart) return nextOnTheClock(time, now, zone);
    return time || dayPart
      ? timesOfDay(parts).map((minute) => nextTimeOfDay(now, minute % (24 * 60), zone))
      : [];
  }
  const on = (minute: TimeOfDay): number[] =>
    daysOf(parts, minute, now, zone).map((day) => instantOf(day, minute, zone));
  // "Friday at midnight" is the end of Friday, but midnight on 1 January may be its start.
  if (time?.open === "midnight") return (date ? [0, LAST_MINUTE] : [LAST_MINUTE]).flatMap(on);
  const moments = timesOfDay(parts).flatMap(on);
  const isOver = ahead === 0 && moments.every((at) => at <= now);
  if (isOver && !time) throw new Refusal("invalid", "At what time today? Add one, such as 5pm.");
  return isOver && time?.open && !dayPart && time.minute < NOON ? on(time.minute + NOON) : moments;
}

export function after(start: number, { months, days, milliseconds }: Length, zone: string): number {
  const date = Temporal.Instant.fromEpochMilliseconds(start)
    .toZonedDateTimeISO(zone)
    .add({ months: Math.min(months, LONGEST.months), days: Math.min(days, LONGEST.days) });
  return date.epochMilliseconds + Math.min(milliseconds, LONGEST.milliseconds);
}

/** With no day, "at 7" is the next time that a 12-hour clock shows it. So is "11:30", if that is within the hour. */
function nextOnTheClock({ minute, open }: WrittenTime, now: number, zone: string): number[] {
  const next = (reading: TimeOfDay): number => nextTimeOfDay(now, reading, zone);
  if (open !== "hour" && open !== "minutes") return [next(minute)];
  const early = minute % NOON;
  const soonest = Math.min(next(early), next(early + NOON));
  const byDay = next(early < 7 * 60 ? early + NOON : early);
  const isPlain = soonest === byDay || soonest - now <= HOUR || (open === "hour" && early >= 7 * 60);
  if (isPlain) return [soonest];
  return early < 7 * 60 && early >= 60 ? [soonest, byDay] : [byDay, soonest];
}

function daysOf(parts: Parts, minute: TimeOfDay, now: number, zone: string): number[] {
  const { ahead, delay, date, weekdays, week, nth } = parts;
  const today = localTime(now, zone);
  const firstOf = (recurrence: Recurrence, from = now): number =>
    localTime(nextOccurrence(recurrence, from, zone), zone).day;
  const month =
    parts.month === "next" ? ((new Date(today.day * DAY).getUTCMonth() + 1) % 12) + 1 : parts.month;
  const [weekday] = weekdays ?? [];
  if (nth && weekday) return [firstOf({ kind: "monthly", nth, weekday, month, minute })];
  if (date) {
    const { day, year } = date;
    // A date that is today does not slip to next year because its hour has passed.
    const from = date.month ? instantOf(today.day, 0, zone) - 1 : now;
    const found = year
      ? Date.UTC(year, (date.month ?? 1) - 1, day) / DAY
      : firstOf({ kind: "monthly", day, month: date.month ?? month, minute: minute % (24 * 60) }, from);
    if (date.month && new Date(found * DAY).getUTCDate() !== day) {
      throw new Refusal("invalid", "The next February has no 29th. Name the year, or another day.");
    }
    return [checked(found, { weekdays }), ...(ahead === undefined ? [] : [today.day + ahead])];
  }
  if (month) throw new Refusal("invalid", `On which day? Name it, as in 1 ${MONTHS[month - 1]}.`);
  if (ahead !== undefined) return [checked(today.day + ahead, { weekdays })];
  const base = delay ? localTime(after(now, delay, zone), zone) : today;
  if (delay) return [base.day + (weekday ? weekday - base.weekday : 0)];
  const nextMonday = today.day - today.weekday + 8;
  if (!weekdays || !weekday) return [nextMonday, today.day + 7];
  if (week === "next") return [nextMonday + weekday - 1];
  if (week === "either")
    return [nextMonday + weekday - 1, today.day + ((weekday - today.weekday + 6) % 7) + 1];
  const candidates = Array.from({ length: 8 }, (_, step) => today.day + step);
  return candidates
    .filter((day) => weekdays.includes(weekdayOn(day)) && instantOf(day, minute, zone) > now)
    .slice(0, 1);
}

function checked(day: number, { weekdays }: Parts): number {
  if (!weekdays || weekdays.includes(weekdayOn(day))) return day;
  const [actual, named] = [weekdayOn(day), weekdays[0] ?? 1].map((weekday) => WEEKDAYS[weekday - 1]);
  throw new Refusal("invalid", `That date is a ${actual}, not a ${named}. Which do you mean?`);
}
