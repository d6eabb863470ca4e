import type { DailySpan } from "../../base/time/daily-span.ts";
import { parseTimeOfDay } from "../../base/time/local-time.ts";
import { NOON } from "./half-of-day.ts";

/** A time that could be before or after noon: it has no am or pm, and is not written as 09:00 or 10:00. */
const UNMARKED = /^(?:[1-9](?:[:.]\d\d)?|1[01])$/;

/** "2-5pm" starts in the afternoon and "9-5" ends in it; "22-6" and "9:00-05:00" run through the night. */
export function readSpan(first: string, second: string): DailySpan | undefined {
  const [from, until] = [parseTimeOfDay(first), parseTimeOfDay(second)];
  if (from === undefined || until === undefined) return undefined;
  const startsAfternoon = UNMARKED.test(first) && second.endsWith("pm") && from + NOON < until;
  const endsAfternoon = UNMARKED.test(second) && until < from && from <= NOON;
  return { from: startsAfternoon ? from + NOON : from, until: endsAfternoon ? until + NOON : until };
}
