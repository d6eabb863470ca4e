import type { Parts } from "./parts.ts";
import { DAY_TERMS } from "./terms/days.ts";
import { LENGTH_TERMS } from "./terms/lengths.ts";
import { REPEAT_TERMS } from "./terms/repeats.ts";
import { fold, type Groups, type Term, type Trust } from "./terms/term.ts";
import { TIME_TERMS } from "./terms/times.ts";
import { UNCLEAR_TERMS } from "./terms/unclear.ts";
import { ZONE_TERMS } from "./terms/zones.ts";

/** Of two that match the same words, the earlier counts. */
const TERMS = [
  ...TIME_TERMS,
  ...REPEAT_TERMS,
  ...DAY_TERMS,
  ...LENGTH_TERMS,
  ...ZONE_TERMS,
  ...UNCLEAR_TERMS,
];

const WORD_START = /(?<=^|[ ,(])[^ ,(]/g;
const BOUNDARY = /(?:(?<end>until|till|til|through|ending)|starting|beginning|from)(?: from)? /y;

/** Words that say something about a time. */
export interface Found {
  from: number;
  to: number;
  trust: Trust;
  meanings: Parts[];
}

interface Text {
  written: string;
  /** What the patterns are tried on. Its positions are those of `written`. */
  folded: string;
}

/** Everything in a text that looks like a date or a time, from left to right. Its spaces must be single. */
export function scan(written: string): Found[] {
  const text = { written, folded: fold(written) };
  const plain = scanWith(text, (at) => longestAt(text, at));
  const repeats = plain.some(({ meanings }) => meanings.some((parts) => parts.repeats || parts.cron));
  // Only what repeats has a start and an end.
  return repeats
    ? scanWith(text, (at) => boundaryAt(text, at) ?? longestAt(text, at))
    : plain.filter(({ meanings }) => !meanings.some(({ end }) => end));
}

function scanWith({ written }: Text, findAt: (at: number) => Found | undefined): Found[] {
  const found: Found[] = [];
  for (const { index } of written.matchAll(WORD_START)) {
    const next = index >= (found.at(-1)?.to ?? 0) && findAt(index);
    if (next) found.push(next);
  }
  return found;
}

function longestAt(text: Text, at: number): Found | undefined {
  return TERMS.flatMap((term) => matchAt(term, text, at) ?? []).sort((a, b) => b.to - a.to)[0];
}

function matchAt(
  { pattern, cue, trust, read }: Term,
  { written, folded }: Text,
  from: number,
): Found | undefined {
  if (cue && !cue.test(folded)) return undefined;
  pattern.lastIndex = from;
  const match = pattern.exec(folded);
  if (!match) return undefined;
  const groups: Groups = Object.fromEntries(
    Object.entries(match.indices?.groups ?? {}).map(([name, range]) => [
      name,
      range && written.slice(...range).toLowerCase(),
    ]),
  );
  const to = from + match[0].length;
  const meanings = [read(groups, written.slice(from, to)) ?? []].flat();
  if (meanings.length === 0) return undefined;
  return { from, to, trust: groups.lead ? "time" : trust, meanings };
}

/** "Until 10 January" or "starting tomorrow". */
function boundaryAt(text: Text, from: number): Found | undefined {
  BOUNDARY.lastIndex = from;
  const match = BOUNDARY.exec(text.folded);
  const inner = match && longestAt(text, from + match[0].length);
  const single = inner?.meanings.filter((parts) => !parts.repeats && !parts.unclear && !parts.end) ?? [];
  if (!inner || single.length === 0) return undefined;
  const meanings = single.map((parts) => (match?.groups?.end ? { end: { until: parts } } : { start: parts }));
  return { from, to: inner.to, trust: "follower", meanings };
}
