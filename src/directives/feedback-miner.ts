import { type LocalTime, localTime } from "../base/local-time.ts";
import type { Rating } from "../base/outcome.ts";
import { speaksOfHour } from "../gate/model.ts";
import type { RuleEffect } from "../gate/rule.ts";
import { describeWindow, type Window } from "./describe.ts";
import { likelihoodRatio, share, type Tally } from "./statistics.ts";
import { findTiming, isInside, likes, type Sample } from "./timing.ts";

/** The likelihood ratio that each rule needs, for each class that is looked at. */
const NEEDED = { timing: 20, refusal: 100, liking: 1000 };
/** The gate keeps a held class from its bad hours, so evidence on those comes slowly, or no longer at all. */
const NEEDED_WHEN_HELD = { slow: 12, stalled: 6 };
/** So many held nudges in a row without a new rating mean that the evidence has stalled. */
const UNRATED_HOLDS = 3;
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

/** The gate holds back a class for its ratings. */
export interface Hold {
  lastAt: number;
  /** How many held nudges have brought no rating. */
  unrated: number;
  /** The person has asked for proposals, so there is no reason to wait for more. */
  asked: boolean;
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
      history.push(
        Object.assign(localTime(rating.at, zone), rating, { liked: rating.outcome === "accepted" }),
      );
      this.#classes.set(rating.actionClass, history);
    }
    this.#tested = [...this.#classes.values()].filter(({ length }) => length >= FEWEST_RATINGS).length;
  }

  classes(): string[] {
    return [...this.#classes.keys()];
  }

  /** The one rule, if any, that a class's ratings call for. */
  find(actionClass: string, hold?: Hold): Finding | undefined {
    const history = this.#classes.get(actionClass) ?? [];
    const findings = [
      ...(history.length >= FEWEST_RATINGS ? significant(history, actionClass, this.#tested) : []),
      ...(hold ? this.#forHeld(history, actionClass, hold) : []),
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

  /** A held class may never pass the tests. Its rule only makes plain what happens anyway. */
  #forHeld(history: Observation[], actionClass: string, { lastAt, unrated, asked }: Hold): Finding[] {
    const stalled = asked || unrated >= UNRATED_HOLDS;
    const needed = stalled ? NEEDED_WHEN_HELD.stalled : NEEDED_WHEN_HELD.slow * Math.max(1, this.#tested);
    const findings = byTiming(history, actionClass, needed, localTime(lastAt, this.#zone));
    // A short run of 👎 also holds a class that is half liked. That passes, unless they want it kept.
    if (asked || (stalled && share(verdicts(history, RECENT)) <= 0.25)) {
      const evidence = `${turnedDown(verdicts(history, 2 * CHANGE_OF_MIND), actionClass)}.`;
      findings.push({ effect: { kind: "digest" }, evidence });
    }
    return findings.map((finding) => ({
      ...finding,
      evidence: `${finding.evidence} I already hold such nudges back.`,
    }));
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
