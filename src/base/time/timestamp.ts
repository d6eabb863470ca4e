import { z } from "zod";

const EXPECTED = "expected a date and time such as 2027-01-31T09:30:00Z, or Unix time";

const ISO = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?) ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/;
/** As programs write it, on a day that every month has. A large import has millions of these. */
const PLAIN_ISO = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{3})?Z$/;
/** As in mail and HTTP headers: `Sun, 31 Jan 2027 09:30:00 GMT`. */
const MAIL_DATE = /^(?:[A-Z]{3}, )?(\d\d?) ([A-Z]{3}) (\d{4})/;
const LEAP_SECOND = /^(\d\d:\d\d:)60/;
const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");

/** `Date.parse` reads this form too, but takes 30 February for 2 March. */
function toIsoDate(_date: string, day: string, month: string, year: string): string {
  return [year, MONTHS.indexOf(month) + 1, day].map((part) => String(part).padStart(2, "0")).join("-");
}

/** Unix time from 1973 to 2286, a range in which seconds and milliseconds cannot be mistaken for each other. */
function fromUnix(value: number): number | undefined {
  if (value >= 1e8 && value < 1e10) return Math.round(value * 1000);
  return value >= 1e11 && value < 1e13 ? Math.round(value) : undefined;
}

/** Milliseconds, or what is wrong. */
function read(value: string | number): number | string {
  if (typeof value === "string" && PLAIN_ISO.test(value)) return Date.parse(value);
  const text = String(value).trim().toUpperCase();
  if (/^\d+(\.\d+)?$/.test(text)) return fromUnix(Number(text)) ?? `${EXPECTED} in seconds or milliseconds`;
  const [, date, time, offset] = ISO.exec(text.replace(MAIL_DATE, toIsoDate)) ?? [];
  if (!date || !time) return EXPECTED;
  if (!offset) return "has no time zone: end it with Z for UTC, or with an offset such as +01:00";
  const zone = /^[+-]/.test(offset)
    ? `${offset.slice(0, 3)}:${offset.slice(3).replace(":", "") || "00"}`
    : "Z";
  const instant = Date.parse(
    `${date}T${time.replace(",", ".").replace(LEAP_SECOND, (_all, minute) => `${minute}59`)}${zone}`,
  );
  return exists(date, time) && !Number.isNaN(instant) ? instant : "is not a date and time that exists";
}

/** `Date.parse` is many times as fast as Temporal, but rolls 30 February and 24:00 over into another day. */
function exists(date: string, time: string): boolean {
  return time < "24" && new Date(date).getUTCDate() === Number(date.slice(-2));
}

const EARLIEST = Date.parse("0000-01-01T00:00:00Z");
const LATEST = Date.parse("9999-12-31T23:59:59.999Z");

/** A sender's "never" can fall in the year 10000 in UTC, and few readers take such a year, ours included. */
export function iso(time: number): string;
export function iso(time: number | null | undefined): string | undefined;
export function iso(time: number | null | undefined): string | undefined {
  return typeof time === "number"
    ? new Date(Math.min(Math.max(time, EARLIEST), LATEST)).toISOString()
    : undefined;
}

/** An instant in any spelling that has one meaning, as milliseconds. `01/02/2027` and a missing zone have several. */
export const timestamp = z
  .union([z.string(), z.number()], { error: ({ input }) => (input === undefined ? "required" : EXPECTED) })
  .transform((value, context) => {
    const result = read(value);
    if (typeof result === "number") return result;
    context.addIssue({ code: "custom", message: result });
    return z.NEVER;
  });
