import { isUserId, type Recipient } from "../../base/ids.ts";
import { SECOND } from "../../base/time/clock.ts";
import { backoff } from "../client/backoff.ts";
import { HomeserverError, unlessFinal } from "../client/homeserver-error.ts";
import type { Records } from "../records.ts";
import type { Head } from "./outbox.ts";
import type { RateLimiter } from "./rate-limiter.ts";
import type { RoomEvents } from "./room-events.ts";
import type { MessageSender } from "./send-message.ts";
import type { TapTarget } from "./tap-targets.ts";
import { Turns } from "./turns.ts";

const AT_ONCE = 8;
/** An attempt that takes longer gives up its slot, so that stuck rooms cannot fill them all. */
const SLOW = 2 * SECOND;

/** Lets the homeserver pass a message on to its readers before the tap targets keep it busy. */
const BEFORE_TAPS = 0.05 * SECOND;

interface Attempt {
  lane: Recipient;
  startedAt: number;
  done: Promise<void>;
}

interface Parts extends Records {
  messageSender: MessageSender;
  roomEvents: RoomEvents;
  rateLimiter: RateLimiter;
}

/** Decides what is sent next: rooms and sources take turns, each room gets one message at a time, and tap targets come last. */
export class SendQueue {
  readonly #heads = new Map<Recipient, Head[]>();
  readonly #turns = new Turns();
  readonly #attempts = new Map<Recipient, Attempt>();
  readonly #setbacks = new Map<Recipient, { id: number; failures: number; until: number }>();
  /** Recipients whose first message has to be looked up again. */
  readonly #changed = new Set<Recipient>();
  #tapping: Promise<void> | undefined;
  #tapsResumeAt = 0;
  #running = false;
  #stopped = false;
  #woken = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: Parts) {
    parts.outbox.onChange((recipient) => {
      this.#changed.add(recipient);
      this.#wake();
    });
  }

  /** Call it whenever contact with the homeserver is made or regained. */
  resume(): void {
    for (const recipient of this.parts.outbox.recipients()) this.#changed.add(recipient);
    for (const setback of this.#setbacks.values()) setback.until = 0;
    this.#running = !this.#stopped;
    this.#wake();
  }

  /** Resolves when what was on its way has been recorded. */
  async stop(): Promise<void> {
    this.#running = false;
    this.#stopped = true;
    clearTimeout(this.#timer);
    await Promise.all([...this.#attempts.values()].map(({ done }) => done).concat(this.#tapping ?? []));
  }

  #wake(): void {
    if (this.#woken || !this.#running) return;
    this.#woken = true;
    setImmediate(() => {
      this.#woken = false;
      try {
        if (this.#running) this.#dispatch();
      } catch (error) {
        this.parts.log.error({ err: error }, "The outbox could not be read");
      }
    });
  }

  #dispatch(): void {
    const { rateLimiter } = this.parts;
    clearTimeout(this.#timer);
    const now = performance.now();
    let wait = rateLimiter.pause();
    if (wait === 0) {
      const attempts = [...this.#attempts.values()];
      const taken = new Set(attempts.map(({ lane }) => lane));
      let busy = attempts.filter(({ startedAt }) => now - startedAt < SLOW).length;
      wait = SLOW;
      for (const head of this.#inOrder(now)) {
        const { recipient } = head;
        if (busy >= (rateLimiter.isPressed() ? 1 : AT_ONCE)) break;
        const lane = this.#laneOf(recipient);
        if (taken.has(lane)) continue;
        taken.add(lane);
        const rest = (this.#setbacks.get(recipient)?.until ?? 0) - now;
        if (rest > 0) wait = Math.min(wait, rest);
        else if (!this.#attempts.has(recipient)) {
          this.#attempts.set(recipient, { lane, startedAt: now, done: this.#attempt(head) });
          busy++;
        }
      }
      if (now < this.#tapsResumeAt) wait = Math.min(wait, this.#tapsResumeAt - now);
      else if (busy === 0) this.#tapIfSpare();
    }
    this.#timer = setTimeout(() => this.#wake(), wait);
  }

  #inOrder(now: number): Head[] {
    for (const recipient of this.#changed) {
      const heads = this.parts.outbox.headsFor(recipient);
      if (heads.length > 0) this.#heads.set(recipient, heads);
      else {
        this.#heads.delete(recipient);
        this.#setbacks.delete(recipient);
      }
    }
    this.#changed.clear();
    return this.#turns.order([...this.#heads.values()].flat(), now);
  }

  /** A person and the id of their DM are two names for one timeline. */
  #laneOf(recipient: Recipient): Recipient {
    const { rooms } = this.parts;
    return isUserId(recipient) ? (rooms.dmOf(recipient) ?? recipient) : rooms.successor(recipient);
  }

  async #attempt(head: Head): Promise<void> {
    const { recipient, id } = head;
    const { messageSender, rateLimiter, log } = this.parts;
    const setback = this.#setbacks.get(recipient);
    const before = setback?.id === id ? setback.failures : 0;
    try {
      await messageSender.advance(id, before);
      this.#turns.taken(head, performance.now());
      this.#tapsResumeAt = Math.max(this.#tapsResumeAt, performance.now() + BEFORE_TAPS);
    } catch (error) {
      // While all rooms pause, this one keeps its place in the order.
      if (rateLimiter.pause() === 0 && this.#running) {
        const failures = before + 1;
        this.#setbacks.set(recipient, { id, failures, until: performance.now() + backoff(error, failures) });
        const detail = error instanceof HomeserverError ? { reason: error.message } : { err: error };
        if (failures === 1) log.warn({ to: recipient, ...detail }, "A message will be tried again");
      }
    }
    this.#attempts.delete(recipient);
    this.#wake();
  }

  #tapIfSpare(): void {
    const { taps, rateLimiter } = this.parts;
    const tap = !this.#tapping && rateLimiter.hasSpare() && taps.next();
    if (!tap) return;
    this.#tapping = this.#tap(tap)
      .catch(() => {
        this.#tapsResumeAt = performance.now() + SLOW;
      })
      .finally(() => {
        this.#tapping = undefined;
        this.#wake();
      });
  }

  /** In the clear, as clients send reactions: the key cannot be hidden, and a wrapped one makes phones ring. */
  async #tap({ id, room, event, key }: TapTarget): Promise<void> {
    const { db, roomEvents, taps } = this.parts;
    const content = { "m.relates_to": { rel_type: "m.annotation", event_id: event, key } };
    // M_DUPLICATE_ANNOTATION means that it is there. Any other refusal is not worth a report.
    await roomEvents.put(room, "m.reaction", `${event}-${id}`, content).catch(unlessFinal);
    await db.write(() => taps.remove(id));
  }
}
