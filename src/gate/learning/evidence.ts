import type { Verdict } from "../../base/outcome.ts";
import { logBayesFactor, nextChance, type Tally } from "../../base/statistics.ts";
import type { Words } from "../words.ts";
import { Mentions } from "./mentions.ts";
import { type Observation, speaksOfHour } from "./occasion.ts";

/** Each word starts as if it had this many verdicts like those of its class, so that one 👎 says little. */
const BORROWED_VERDICTS = 2;
/** Words that always come together repeat one piece of evidence, which must not add up to a certainty. */
const STRONGEST_LEANING = 5;

/** How a word divides the verdicts of its class. */
export interface Topic extends Tally {
  word: number;
  /** It does better than the rest of the class. */
  isFavoured: boolean;
  /** The log of how many times better the verdicts are explained if the word matters. */
  weight: number;
}

/** What a recipient has said about one class, and about each of its words. */
export class Evidence {
  readonly counts: Record<Verdict, number> = { accepted: 0, dismissed: 0, irrelevant: 0 };
  /** When each nudge that got a 👎 or 🤷 was sent. */
  readonly objections: number[] = [];
  objectionsInARow = 0;
  /** The parts of the day in which their last word was a 👍. */
  readonly likedSlots = new Set<number>();
  readonly mentions = new Mentions();
  /** The words that every nudge which they turned down had. */
  #core: number[] | undefined;

  get core(): readonly number[] {
    return this.#core ?? [];
  }

  get likes(): Tally {
    return { hits: this.counts.accepted, of: this.counts.accepted + this.objections.length };
  }

  /** Every rated nudge had the same words, so none of them is a topic. */
  get isUniform(): boolean {
    return this.mentions.size === this.core.length;
  }

  add(observation: Observation): void {
    const { outcome, slot, at, words } = observation;
    if (outcome === "ignored") return;
    const isLiked = outcome === "accepted";
    this.counts[outcome]++;
    for (const word of words.keys()) this.mentions.add(word, isLiked);
    if (isLiked) {
      this.objectionsInARow = 0;
      if (speaksOfHour(observation)) this.likedSlots.add(slot);
      return;
    }
    this.objections.push(at);
    this.objectionsInARow++;
    this.#core = (this.#core ?? [...words.keys()]).filter((word) => words.has(word));
    if (speaksOfHour(observation)) this.likedSlots.delete(slot);
    else this.likedSlots.clear();
  }

  /**
   * Positive if these words did better than their class, and negative if worse. It is naive Bayes, divided by the
   * root of the number of words so that luck moves a long text no further than a short one.
   */
  leaning(words: Words): number {
    const all = this.likes;
    // No word stands out among verdicts that are all alike.
    if (all.hits === 0 || all.hits === all.of) return 0;
    const rate = nextChance(all);
    let odds = 1;
    for (const word of words.keys()) {
      const { hits, of } = this.mentions.get(word);
      if (of === 0 || of === all.of) continue;
      const likes = hits / rate + BORROWED_VERDICTS;
      const objections = (of - hits) / (1 - rate) + BORROWED_VERDICTS;
      odds *= likes / objections;
    }
    const leaning = Math.log(odds) / Math.sqrt(words.size || 1);
    return Math.max(-STRONGEST_LEANING, Math.min(leaning, STRONGEST_LEANING));
  }

  /** Those of these words that were rated and are `wanted`, the weightiest first. Of equals, the longer says more. */
  topicsOf(words: Words, wanted: (topic: Topic) => boolean): Topic[] {
    const all = this.likes;
    const topics: Topic[] = [];
    for (const word of words.keys()) {
      const mentions = this.mentions.get(word);
      const { hits, of } = mentions;
      if (of === 0 || of === all.of) continue;
      const isFavoured = nextChance(mentions) > nextChance(all);
      const topic = { word, hits, of, isFavoured, weight: logBayesFactor(mentions, all) };
      if (wanted(topic)) topics.push(topic);
    }
    const length = ({ word }: Topic): number => words.get(word)?.length ?? 0;
    return topics.sort((a, b) => b.weight - a.weight || length(b) - length(a));
  }
}
