import parse from "parse-duration";

const MAX_LENGTH = 100;
const AMOUNTS_WITH_UNITS = /^(\d+(\.\d+)? ?(ms|[smhdw]|(sec|second|min|minute|hr|hour|day|week)s?) ?)+$/i;

/** Milliseconds in `90s`, `2h`, `1h 30m` or `3 days`. The library alone would skip words that it does not know. */
export function parseDuration(text: string): number | undefined {
  const milliseconds = text.length <= MAX_LENGTH && AMOUNTS_WITH_UNITS.test(text.trim()) ? parse(text) : null;
  return milliseconds ? Math.round(milliseconds) : undefined;
}
