import { type LocalTime, localTime } from "../base/local-time.ts";
import type { Rating } from "../base/outcome.ts";
import { speaksOfHour } from "../gate/model.ts";
import type { RuleEffect } from "../gate/rule.ts";
import { describeWindow, type Window } from "./describe.ts";
import { likelihoodRatio, share, type Tally } from "./statistics.ts";
import { findTiming, isInside, likes, type Sample } from "./timing.ts";

/** The likelihood ratio that each rule needs, for each class that is looked at. */
const NEEDED = { timing: 20, refusal: 100, liking: 1000 };
/** Enough to choose a window over a digest for a class that the gate holds anyway. */
const NEEDED_WHEN_HELD = 6;
/** A class with fewer ratings cannot reach any of those, so it does not raise the bar for the others. */
const FEWEST_RATINGS = 8;
/** So that a long history cannot outvote a change of mind, a rule must also fit this many newest ratings. */
const RECENT = 20;
const CHANGE_OF_MIND = 4;
const SILENT_RUN = 10;

export interface Finding {
  effect: RuleEffect;
  /** Plain text that continues "You" or "This room". */
  evidence: string;
}

type Observation = Rating & Sample;

/** Finds rules in one recipient's ratings, oldest first. */
export class FeedbackMiner {
  readonly #zone: string;
  readonly #classes = new Map<string, Observation[]>();
  readonly #tested: number;

  constructor(ratings: Rating[], zone: string) {
    this.#zone = zone;
    for (const rating of ratings) {
      const history = this.#classes.get(rating.actionClass) ?? [];
      history.push({ ...rating, ...localTime(rating.at, zone), liked: rating.outcome === "accepted" });
      this.#classes.set(rating.actionClass, history);
    }
    this.#tested = [...this.#classes.values()].filter(({ length }) => length >= FEWEST_RATINGS).length;
  }

  classes(): string[] {
    return [...this.#classes.keys()];
  }

  /** The one rule, if any, that a class's ratings call for. `heldAt` is when the gate last held it. */
  find(actionClass: string, heldAt?: number): Finding | undefined {
    const history = this.#classes.get(actionClass) ?? [];
    const findings = [
      ...(history.length >= FEWEST_RATINGS ? significant(history, actionClass, this.#tested) : []),
      ...(heldAt ? forHeld(history, actionClass, localTime(heldAt, this.#zone)) : []),
    ];
    return findings.find(({ effect }) => this.stillFits(actionClass, effect));
  }

  /** A much lower bar than `find`, so that a proposal does not come and go with each rating. */
  stillFits(actionClass: string, effect: RuleEffect): boolean {
    const history = this.#classes.get(actionClass) ?? [];
    const recent = history.slice(-RECENT);
    if (effect.kind === "window") {
      const { inside, outside } = split(history.filter(speaksOfHour), effect);
      const [good, bad] = [likes(inside.slice(-RECENT / 2)), likes(outside.slice(-RECENT / 2))];
      return bad.of >= 2 && share(bad) <= 0.4 && share(good) - share(bad) >= 0.3;
    }
    if (effect.kind === "always") return share(likes(recent)) >= 0.75;
    const lately = likes(recent.slice(-CHANGE_OF_MIND));
    if (lately.hits === lately.of) return false;
    if (effect.kind === "mute") return share(likes(recent)) <= 0.2;
    return lately.hits === 0 || share(likes(recent)) <= 1 / 3;
  }
}

/** In order of preference. */
function significant(history: Observation[], actionClass: string, tested: number): Finding[] {
  const findings = byTiming(history, actionClass, NEEDED.timing * tested);
  const answered = verdicts(history);
  if (likelihoodRatio(answered, [0.1], 0.5) >= NEEDED.refusal * tested) {
    const effect: RuleEffect =
      share(answered) < 0.1 ? { kind: "mute", includesUrgent: false } : { kind: "digest" };
    findings.push({ effect, evidence: `${turnedDown(answered, actionClass)}.` });
  }
  // Each answer is a new start for a run of silence, so each raises the length that chance can reach.
  const silent = history.length - 1 - history.findLastIndex(({ outcome }) => outcome !== "ignored");
  if (silent >= SILENT_RUN + 2 * Math.log2(answered.of + 1)) {
    const evidence = `left the last ${silent} ${actionClass} nudges unanswered.`;
    findings.push({ effect: { kind: "digest" }, evidence });
  }
  const all = likes(history);
  if (likelihoodRatio(all, [0.95], 0.5) >= NEEDED.liking * tested && share(all) >= 0.9) {
    findings.push({
      effect: { kind: "always" },
      evidence: `liked ${all.hits} of ${all.of} ${actionClass} nudges.`,
    });
  }
  return findings;
}

/** A held class gets few new ratings, so it would never pass the tests. Its rule only makes plain what happens. */
function forHeld(history: Observation[], actionClass: string, at: LocalTime): Finding[] {
  const findings: Finding[] = [
    ...byTiming(history, actionClass, NEEDED_WHEN_HELD, at),
    {
      effect: { kind: "digest" },
      evidence: `${turnedDown(verdicts(history, 2 * CHANGE_OF_MIND), actionClass)}.`,
    },
  ];
  return findings.map(({ effect, evidence }) => ({
    effect,
    evidence: `${evidence} I already hold such nudges back.`,
  }));
}

function byTiming(
  history: Observation[],
  actionClass: string,
  needed: number,
  heldAt?: LocalTime,
): Finding[] {
  const timed = history.filter(speaksOfHour);
  const timing = findTiming(timed);
  if (!timing || timing.ratio < needed || (heldAt && isInside(timing.window, heldAt))) return [];
  const { inside, outside } = split(timed, timing.window);
  const [good, bad] = [likes(inside), likes(outside)];
  const verb = outside.some(({ outcome }) => outcome === "ignored")
    ? "turned down or ignored"
    : "turned down";
  const evidence =
    `liked ${good.hits} of ${good.of} ${actionClass} nudges ${describeWindow(timing.window)}, ` +
    `and ${verb} ${bad.of - bad.hits} of ${bad.of} at other times.`;
  return [{ effect: timing.window, evidence }];
}

function split(history: Observation[], window: Window): Record<"inside" | "outside", Observation[]> {
  return {
    inside: history.filter((observation) => isInside(window, observation)),
    outside: history.filter((observation) => !isInside(window, observation)),
  };
}

function verdicts(history: Observation[], newest = history.length): Tally {
  return likes(history.filter(({ outcome }) => outcome !== "ignored").slice(-newest));
}

function turnedDown({ hits, of }: Tally, actionClass: string): string {
  return `turned down ${of - hits} of the last ${of} rated ${actionClass} nudges`;
}
