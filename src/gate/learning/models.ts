import { LRUCache } from "lru-cache";
import type { Recipient } from "../../base/ids.ts";
import type { Rating } from "../../base/outcome.ts";
import { type Wording, wordsOf } from "../words.ts";
import { type Observation, observationOf, occasionOf } from "./occasion.ts";
import { HISTORY_LENGTH, RecipientModel } from "./recipient-model.ts";

export type WordedRating = Rating & Wording;

/** A recipient's newest `limit` verdicts on nudges that came later than `after`, oldest first. */
export type VerdictSource = (recipient: Recipient, limit: number, after?: number) => WordedRating[];

/** In words and verdicts, of about 30 bytes each. */
const CACHE_SIZE = 500_000;
const EMPTY_SIZE = 60;

interface Cached {
  model: RecipientModel;
  zone: string;
  /** When the newest nudge that it has learned from came. */
  newest: number | undefined;
  isBehind: boolean;
}

/** Keeps each recipient's model in step with their verdicts. */
export class Models {
  readonly #cache = new LRUCache<Recipient, Cached>({
    maxSize: CACHE_SIZE,
    sizeCalculation: ({ model }) => EMPTY_SIZE + model.size,
  });

  constructor(private readonly verdicts: VerdictSource) {}

  of(recipient: Recipient, zone: string): RecipientModel {
    const cached = this.#cache.get(recipient);
    if (cached?.zone !== zone) return this.#extend(recipient, zone);
    return cached.isBehind ? this.#extend(recipient, zone, cached) : cached.model;
  }

  /** The verdict on a nudge that came at `at` has changed. Unless that is news, the model starts again. */
  invalidate(recipient: Recipient, at?: number): void {
    const cached = this.#cache.peek(recipient);
    if (cached?.newest !== undefined && at !== undefined && at > cached.newest) cached.isBehind = true;
    else this.#cache.delete(recipient);
  }

  clear(): void {
    this.#cache.clear();
  }

  #extend(recipient: Recipient, zone: string, known?: Cached): RecipientModel {
    const news = this.verdicts(recipient, HISTORY_LENGTH, known?.newest);
    const fits = news.length < HISTORY_LENGTH && known?.model.hasRoomFor(news.length);
    if (known && !fits) return this.#extend(recipient, zone);
    const model = known?.model ?? new RecipientModel();
    for (const verdict of news) model.learn(observe(verdict, zone));
    this.#cache.set(recipient, { model, zone, newest: news.at(-1)?.at ?? known?.newest, isBehind: false });
    return model;
  }
}

export function observe(rating: WordedRating, zone: string): Observation {
  return observationOf(occasionOf(rating.actionClass, wordsOf(rating), rating.at, zone), rating);
}
