import { logLikelihood, share, sum, type Tally } from "../../base/statistics.ts";
import type { LocalTime } from "../../base/time/local-time.ts";
import { EVERY_DAY, type Window } from "../describe.ts";

/** How a nudge went down, and when it came. */
export interface Sample extends LocalTime {
  liked: boolean;
}

interface Timing {
  window: Window;
  /** How many times better a habit of timing explains the samples than the best constant rate does. */
  ratio: number;
}

/** The chance of a 👍 at the good times and at the bad ones, for a keen answerer and for a sparing one. */
const HABITS: [good: number, bad: number][] = [
  [0.88, 0.12],
  [0.6, 0.08],
];
/** Habits of the hour are taken to be commoner than habits of the day. */
const HOURS_WEIGHT = 0.8;

/** The hours or days at which a class is liked, if the samples come from more than one. */
export function findTiming(samples: Sample[]): Timing | undefined {
  const hours = bestRun(samples, 24, ({ minute }) => Math.floor(minute / 60));
  const days = bestRun(samples, 7, ({ weekday }) => weekday - 1);
  const [byHour, byDay] = [HOURS_WEIGHT * (hours?.ratio ?? 0), (1 - HOURS_WEIGHT) * (days?.ratio ?? 0)];
  const window = byHour >= byDay ? hours && hoursWindow(hours) : days && daysWindow(days);
  return window && { window, ratio: byHour + byDay };
}

export function isInside({ from, until, weekdays }: Window, { minute, weekday }: LocalTime): boolean {
  const inHours = from < until ? minute >= from && minute < until : minute >= from || minute < until;
  return inHours && weekdays.includes(weekday);
}

export function split<Of extends Sample>(samples: Of[], window: Window): Record<"inside" | "outside", Of[]> {
  return {
    inside: samples.filter((sample) => isInside(window, sample)),
    outside: samples.filter((sample) => !isInside(window, sample)),
  };
}

export function likes(samples: { liked: boolean }[]): Tally {
  return { hits: samples.filter(({ liked }) => liked).length, of: samples.length };
}

/** The slots of a cycle that have samples, split into a run of good ones and the rest, each in order. */
interface Run {
  good: number[];
  bad: number[];
  ratio: number;
}

/** Tries every run of slots on the cycle. The ratio is the mean over all of them, which pays for the search. */
function bestRun(samples: Sample[], size: number, slotOf: (sample: Sample) => number): Run | undefined {
  const bySlot = Array.from({ length: size }, (): Sample[] => []);
  for (const sample of samples) bySlot[slotOf(sample)]?.push(sample);
  const tallies = bySlot.map(likes);
  const all = likes(samples);
  const used = tallies.flatMap(({ of }, slot) => (of > 0 ? [slot] : []));
  // Runs that differ only in slots without samples split them alike, and are weighed together.
  const runs = new Map<number, { start: number; length: number; ratio: number; ways: number }>();
  for (let start = 0; start < size; start++) {
    const inside = { hits: 0, of: 0 };
    const first = used.find((slot) => slot >= start) ?? used[0] ?? 0;
    for (let length = 1; length < size; length++) {
      const { hits = 0, of = 0 } = tallies[(start + length - 1) % size] ?? {};
      inside.hits += hits;
      inside.of += of;
      if (inside.of === 0 || inside.of === all.of) continue;
      const key = inside.of * size + first;
      const run = runs.get(key) ?? { start, length, ratio: habitRatio(inside, all), ways: 0 };
      run.ways++;
      runs.set(key, run);
    }
  }
  if (runs.size === 0) return undefined;
  const weighed = [...runs.values()].map((run) => ({ weight: run.ratio * run.ways, ...run }));
  const { start, length } = weighed.reduce((best, run) => (run.weight > best.weight ? run : best));
  const slots = tallies.map((_, step) => (start + step) % size);
  return {
    good: slots.slice(0, length).filter((slot) => used.includes(slot)),
    bad: slots.slice(length).filter((slot) => used.includes(slot)),
    ratio: sum(weighed.map(({ weight }) => weight)) / sum(weighed.map(({ ways }) => ways)),
  };
}

function habitRatio(inside: Tally, all: Tally): number {
  const outside = { hits: all.hits - inside.hits, of: all.of - inside.of };
  const constant = logLikelihood(all, share(all));
  const ratios = HABITS.map(([good, bad]) =>
    Math.exp(logLikelihood(inside, good) + logLikelihood(outside, bad) - constant),
  );
  return sum(ratios) / ratios.length;
}

/**
 * Held nudges arrive when the window opens, so it opens where the good hours begin. It stays open
 * until the bad ones do, but runs into the night only as far as there is evidence for that.
 */
function hoursWindow({ good, bad }: Run): Window {
  const [first = 0, last = 0, nextBad = 0] = [good[0], good.at(-1), bad[0]];
  const until = last < first ? last + 1 : nextBad > last ? startOf(bad, good) : 0;
  return { kind: "window", from: startOf(good, bad) * 60, until: until * 60, weekdays: EVERY_DAY };
}

/** Nudges that scatter over several hours may have missed the first, so a wide gap gives up its last hour. */
function startOf(run: number[], before: number[]): number {
  const [first = 0, previous = 0] = [run[0], before.at(-1)];
  const isWide = (first - previous + 24) % 24 > 2;
  return run.length > 1 && isWide ? Math.max(0, first - 1) : first;
}

function daysWindow({ bad }: Run): Window {
  return { kind: "window", from: 0, until: 0, weekdays: EVERY_DAY.filter((day) => !bad.includes(day - 1)) };
}
