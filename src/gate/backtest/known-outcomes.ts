import { HOUR, MINUTE } from "../../base/clock.ts";
import { momentOf, type Observation } from "../model.ts";
import type { Row } from "./rows.ts";

const ANSWER_KNOWN_AFTER = 30 * MINUTE;
const SILENCE_KNOWN_AFTER = 24 * HOUR;

interface Queue {
  delay: number;
  waiting: Observation[];
  next: number;
}

/** The newest outcomes that a bot would know at a given time. It is told of rows, and asked, in time order. */
export class KnownOutcomes {
  /** Oldest first. */
  readonly known: Observation[] = [];
  readonly #answers: Queue = { delay: ANSWER_KNOWN_AFTER, waiting: [], next: 0 };
  readonly #silences: Queue = { delay: SILENCE_KNOWN_AFTER, waiting: [], next: 0 };

  constructor(readonly limit: number) {}

  sent({ at, zone, actionClass, outcome }: Row): void {
    if (outcome === "pending" || outcome === "not_sent") return;
    const { slot, weekend } = momentOf(at, zone);
    const queue = outcome === "ignored" ? this.#silences : this.#answers;
    queue.waiting.push({ at, actionClass, outcome, fromDigest: false, slot, weekend });
  }

  /** Whether anything became known. */
  advance(now: number): boolean {
    return [this.#answers, this.#silences].map((queue) => this.#drain(queue, now)).includes(true);
  }

  #drain(queue: Queue, now: number): boolean {
    const first = queue.next;
    for (
      let due = queue.waiting[first];
      due && due.at + queue.delay <= now;
      due = queue.waiting[++queue.next]
    ) {
      const { at } = due;
      this.known.splice(this.known.findLastIndex((earlier) => earlier.at <= at) + 1, 0, due);
      if (this.known.length > this.limit) this.known.shift();
    }
    return queue.next > first;
  }
}
