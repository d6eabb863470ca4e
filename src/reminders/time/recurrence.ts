import { Cron } from "croner";
import { Refusal } from "../../base/refusal.ts";
import { DAY, HOUR, MINUTE } from "../../base/time/clock.ts";
import { formatTimeOfDay, instantOf, localTime, type TimeOfDay } from "../../base/time/local-time.ts";

export const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
export const MONTHS = Array.from({ length: 12 }, (_, month) =>
  new Date(2000, month).toLocaleString("en", { month: "long" }),
);

const NTH = ["first", "second", "third", "fourth"];

/** A month that lacks the day uses its last. The last of a weekday is `nth` -1. */
type DayOfMonth = { day: number } | { nth: number; weekday: number };

type OnCalendar =
  | { kind: "daily"; every: number; minute: TimeOfDay }
  | { kind: "weekly"; every: number; weekdays: number[]; minute: TimeOfDay }
  /** With `month`, once a year. */
  | ({ kind: "monthly"; every?: number; month?: number; minute: TimeOfDay } & DayOfMonth);

/** All but an interval follow the wall clock. Monday and January are 1. */
export type Recurrence = (
  | OnCalendar
  | { kind: "interval"; minutes: number }
  | { kind: "cron"; line: string }
) & {
  /** A zone that was named with it, which it keeps wherever its person moves. */
  zone?: string;
  /** Nothing comes after this instant. */
  until?: number;
};

function cronOf(line: string, timezone: string): Cron {
  // Other bots' manuals write steps as 0/30.
  return new Cron(line, { timezone, sloppyRanges: true });
}

export function isCronLine(line: string): boolean {
  try {
    return line.split(" ").length === 5 && cronOf(line, "UTC").nextRun(new Date(0)) !== null;
  } catch {
    return false;
  }
}

export function checkedCron(line: string): string {
  if (isCronLine(line)) return line;
  throw new Refusal(
    "invalid",
    "That cron line names no time. Its fields are minute, hour, day, month and weekday.",
  );
}

/**
 * The first occurrence later than `after`. "Every 2 weeks" and the like count from `anchor`, an earlier
 * occurrence. A time that a clock change skips moves later, and one that it repeats happens once.
 */
export function nextOccurrence(recurrence: Recurrence, after: number, ownZone: string, anchor = 0): number {
  const zone = recurrence.zone ?? ownZone;
  if (recurrence.kind === "cron") {
    return cronOf(recurrence.line, zone).nextRun(new Date(after))?.getTime() ?? Number.POSITIVE_INFINITY;
  }
  if (recurrence.kind === "interval") {
    const step = recurrence.minutes * MINUTE;
    return anchor + (Math.floor((after - anchor) / step) + 1) * step;
  }
  const anchorDay = localTime(anchor, zone).day;
  for (let day = localTime(after, zone).day; ; day++) {
    if (!fallsOn(recurrence, day, anchorDay)) continue;
    const at = instantOf(day, recurrence.minute, zone);
    if (at > after) return at;
  }
}

/** When a recurrence that is set at `now` first happens. */
export function firstOccurrence(recurrence: Recurrence, now: number, zone: string): number {
  return nextOccurrence("every" in recurrence ? { ...recurrence, every: 1 } : recurrence, now, zone, now);
}

function fallsOn(recurrence: OnCalendar, day: number, anchor: number): boolean {
  const date = new Date(day * DAY);
  switch (recurrence.kind) {
    case "daily":
      return (day - anchor) % recurrence.every === 0;
    case "weekly":
      return (
        recurrence.weekdays.includes(weekdayOn(day)) && (week(day) - week(anchor)) % recurrence.every === 0
      );
    case "monthly": {
      const month = date.getUTCMonth() + 1;
      const lastDay = new Date(Date.UTC(date.getUTCFullYear(), month, 0)).getUTCDate();
      const isMonth =
        (recurrence.month ?? month) === month &&
        (months(day) - months(anchor)) % (recurrence.every ?? 1) === 0;
      if ("day" in recurrence) return isMonth && date.getUTCDate() === Math.min(recurrence.day, lastDay);
      const isNth =
        recurrence.nth < 0
          ? date.getUTCDate() + 7 > lastDay
          : Math.ceil(date.getUTCDate() / 7) === recurrence.nth;
      return isMonth && isNth && weekdayOn(day) === recurrence.weekday;
    }
  }
}

export function weekdayOn(day: number): number {
  return new Date(day * DAY).getUTCDay() || 7;
}

function months(day: number): number {
  const date = new Date(day * DAY);
  return date.getUTCFullYear() * 12 + date.getUTCMonth();
}

/** Day 0 was a Thursday, and weeks begin on Monday. */
function week(day: number): number {
  return Math.floor((day + 3) / 7);
}

/** In words that `parseRecurrence` reads back, such as "every weekday at 08:30". */
export function describeRecurrence(recurrence: Recurrence): string {
  const zone = recurrence.zone ? ` ${recurrence.zone}` : "";
  if (recurrence.kind === "cron") return `by cron ${recurrence.line}${zone}`;
  if (recurrence.kind === "interval") {
    const hours = (recurrence.minutes * MINUTE) / HOUR;
    return Number.isInteger(hours) ? every(hours, "hour") : every(recurrence.minutes, "minute");
  }
  const time = `at ${formatTimeOfDay(recurrence.minute)}${zone}`;
  if (recurrence.kind === "daily") return `${every(recurrence.every, "day")} ${time}`;
  if (recurrence.kind === "monthly") {
    const [month, period] = [MONTHS[(recurrence.month ?? 0) - 1], every(recurrence.every ?? 1, "month")];
    if ("nth" in recurrence) {
      const day = `the ${NTH[recurrence.nth - 1] ?? "last"} ${WEEKDAYS[recurrence.weekday - 1]}`;
      return month ? `every year on ${day} of ${month} ${time}` : `${period} on ${day} ${time}`;
    }
    const { day } = recurrence;
    if (month) return `every year on ${day} ${month} ${time}`;
    return `${period} on ${day === 31 ? "the last day" : `day ${day}`} ${time}`;
  }
  const names = recurrence.weekdays.map((weekday) => WEEKDAYS[weekday - 1]);
  if (recurrence.every > 1) return `${every(recurrence.every, "week")} on ${names.join(", ")} ${time}`;
  return `every ${recurrence.weekdays.join("") === "12345" ? "weekday" : names.join(", ")} ${time}`;
}

function every(amount: number, unit: string): string {
  return amount === 1 ? `every ${unit}` : `every ${amount} ${unit}s`;
}
