import { nextChance } from "../../base/statistics.ts";
import { DAY } from "../../base/time/clock.ts";
import type { Candidate } from "../candidate.ts";
import type { Words } from "../words.ts";
import type { Evidence, Topic } from "./evidence.ts";
import type { Occasion } from "./occasion.ts";
import type { Estimate } from "./recipient-model.ts";
import { shifted } from "./trust.ts";

const UNWANTED_COST = 0.1;
const TOKENS_THAT_DOUBLE_THE_COST = 50_000;

const FEWEST_OBJECTIONS = 2;
/** Nothing is held once the class has fewer objections that are younger than this. */
const OBJECTIONS_LAST = 180 * DAY;
/** The weights from which a liked word lets a nudge pass, and a disliked one holds it whatever else it says. */
const WEIGHT = { sparing: 1, damning: 4 };
/** A word is disliked if the chance of a 👍, by its own verdicts, is at most this. */
const DISLIKED = 1 / 3;
/** A nudge with a disliked word needs so many times the usual odds, by its class's whole record or at this moment. */
const SUSPICION = { record: Math.log(4), moment: Math.log(6) };
/** With more pull than this, a nudge's other words outweigh its disliked one. */
const OUTWEIGHING_PULL = 0.1;
/** So many objections in a row are a change of mind, however well the class did before. */
const RUN = { alike: 4, varied: 7, within: 90 * DAY };
/** The share of a nudge's words that a run must have had, to be about nudges like it. */
const ALIKE = 0.7;

/** It names the word by its hash, as it outlives the nudge's text. */
export interface ToTopic {
  code: "topic";
  word: number;
  objections: number;
  of: number;
}

/** What in a person's ratings speaks against a nudge. */
export type Objection =
  | ToTopic
  | { code: "ratings"; objections: number; chance: number; bar: number }
  | { code: "recent_ratings"; objections: number };

export interface Doubt {
  objection: Objection;
  /** That they would have liked it all the same. */
  chance: number;
}

/** The chance of a 👍 at which a nudge's expected gain equals its expected cost: 0.2 with default inputs. */
export function threshold({ benefitBand, urgency, costTokens }: Candidate): number {
  const gain = benefitBand * (0.5 + urgency);
  const cost = UNWANTED_COST * (1 + Math.min(1, costTokens / TOKENS_THAT_DOUBLE_THE_COST));
  return cost / (cost + gain);
}

/** Undefined unless their own verdicts speak against this very nudge. */
export function doubtOf(
  evidence: Evidence,
  occasion: Occasion,
  estimate: Estimate,
  bar: number,
): Doubt | undefined {
  const { chance } = estimate;
  if (!isRecent(evidence, FEWEST_OBJECTIONS, occasion.at - OBJECTIONS_LAST)) return undefined;
  const [telling] = evidence.topicsOf(occasion.words, (topic) => isDisliked(topic) || isLiked(topic));
  if (telling && isLiked(telling)) return undefined;
  if (telling && condemns(telling, evidence, estimate, bar))
    return { objection: toTopic(telling), chance: Math.min(chance, nextChance(telling)) };
  const objection = toClass(evidence, occasion, chance, bar);
  return objection && { objection: toCore(evidence, occasion.words) ?? objection, chance };
}

export function isDisliked(topic: Topic): boolean {
  return !topic.isFavoured && topic.of - topic.hits >= FEWEST_OBJECTIONS && nextChance(topic) <= DISLIKED;
}

function isLiked(topic: Topic): boolean {
  return topic.isFavoured && nextChance(topic) >= 0.5 && topic.weight >= WEIGHT.sparing;
}

function condemns(topic: Topic, { likes }: Evidence, { chance, pull }: Estimate, bar: number): boolean {
  if (topic.weight >= WEIGHT.damning && nextChance(topic) < bar) return true;
  if (pull > OUTWEIGHING_PULL) return false;
  // Most long texts have some unlucky word, so a bad day is not enough to hold one. A good hour does spare it.
  const byRecord = shifted(nextChance(likes), pull);
  return byRecord < shifted(bar, SUSPICION.record) && chance < shifted(bar, SUSPICION.moment);
}

export function toTopic({ word, hits, of }: Pick<Topic, "word" | "hits" | "of">): ToTopic {
  return { code: "topic", word, objections: of - hits, of };
}

function toClass(evidence: Evidence, occasion: Occasion, chance: number, bar: number): Objection | undefined {
  const { words, slot } = occasion;
  // Turning down "build passed" says nothing of "build failed".
  if (words.size > 0 && !evidence.core.every((word) => words.has(word))) return undefined;
  if (chance < bar) return { code: "ratings", objections: evidence.objections.length, chance, bar };
  const run = runAgainst(evidence, occasion);
  const isHeld = run > 0 && nextChance({ hits: 0, of: run }) < bar && !evidence.likedSlots.has(slot);
  return isHeld ? { code: "recent_ratings", objections: run } : undefined;
}

/** The length of a run of objections that bears on this nudge, or 0. */
function runAgainst(evidence: Evidence, { words, at }: Occasion): number {
  const { objectionsInARow: run, mentions } = evidence;
  if (run >= RUN.varied && isRecent(evidence, RUN.varied, at - RUN.within)) return run;
  if (words.size === 0) return run >= RUN.alike && evidence.isUniform ? run : 0;
  const runs = [...words.keys()]
    .map((word) => mentions.get(word).objectionsInARow)
    .filter((length) => length >= RUN.alike);
  return runs.length >= ALIKE * words.size ? Math.min(...runs) : 0;
}

/** If all that they turned down had some words in common, the longest of those is the better explanation. */
export function toCore(evidence: Evidence, words: Words): ToTopic | undefined {
  if (evidence.isUniform || evidence.counts.accepted > 0) return undefined;
  const length = (word: number): number => words.get(word)?.length ?? 0;
  const [word] = evidence.core.filter((each) => length(each) > 3).sort((a, b) => length(b) - length(a));
  return word === undefined ? undefined : toTopic({ word, ...evidence.likes });
}

function isRecent({ objections }: Evidence, howMany: number, since: number): boolean {
  return (objections.at(-howMany) ?? since) > since;
}
