import { setImmediate as nextTurn } from "node:timers/promises";
import type { RoomId, UserId } from "../../base/ids.ts";
import type { Encryption } from "../crypto/encryption.ts";
import { type Arrival, isCiphertext, type TimelineArrival } from "./intake.ts";
import type { Ledger } from "./ledger.ts";
import { isJoinOf, type WireEvent } from "./wire-event.ts";

/** More in one commit would hold the event loop too long. */
const EVENTS_PER_COMMIT = 500;

/** The homeserver cannot check who may send what inside a ciphertext, so a redaction there is void. */
const ENCRYPTABLE_TYPES = ["m.room.message", "m.sticker", "m.reaction"];

/** The events of one room, oldest first. Whatever came before the bot's join is history. */
export function inTimeline(room: RoomId, events: WireEvent[], bot: UserId, live: boolean): TimelineArrival[] {
  const joinedAt = events.findLastIndex((event) => isJoinOf(bot, event));
  return events.map((event, index) => ({ room, event, live: live && index > joinedAt }));
}

/** Decrypts what arrives and hands it to the intake, one batch after another. */
export class Inbound {
  #previous: Promise<unknown> = Promise.resolve();
  #allIsHistory = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly encryption: Encryption | undefined,
  ) {}

  /** Resolves once all is durable. `alongside` joins the last commit. */
  take(arrivals: Arrival[], alongside?: () => void): Promise<void> {
    return this.#inTurn(async () => {
      await this.#take(arrivals, alongside);
      // A key may have come between the failed try and the parking.
      if (arrivals.some((arrival) => this.#isLocked(arrival))) await this.#unpark();
    });
  }

  /** Handles the parked events whose keys have come. */
  unpark(): Promise<void> {
    return this.#inTurn(() => this.#unpark());
  }

  /** Whatever arrives during `work` is history: feedback in it counts, commands do not run. */
  async asHistory(work: () => Promise<void>): Promise<void> {
    this.#allIsHistory = true;
    await work().finally(() => {
      this.#allIsHistory = false;
    });
  }

  idle(): Promise<void> {
    return this.#inTurn(async () => {});
  }

  async #unpark(): Promise<void> {
    const arrivals = this.ledger.parked.ready().map(({ room, event, note }) => ({ room, event, ...note }));
    if (arrivals.length > 0) await this.#take(arrivals);
  }

  #isLocked(arrival: Arrival): arrival is TimelineArrival {
    return (
      "event" in arrival && isCiphertext(arrival.event) && arrival.event.sender !== this.ledger.rooms.botId
    );
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#previous.then(work, work);
    this.#previous = done;
    return done;
  }

  async #take(arrivals: Arrival[], alongside?: () => void): Promise<void> {
    const { intake } = this.ledger;
    for (let start = 0; ; start += EVENTS_PER_COMMIT) {
      const batch = arrivals.slice(start, start + EVENTS_PER_COMMIT);
      for (const arrival of batch) {
        if (this.#allIsHistory && "event" in arrival) arrival.live = false;
        if (this.#isLocked(arrival)) arrival.event = await this.#decrypt(arrival);
      }
      if (start + EVENTS_PER_COMMIT >= arrivals.length) return intake.commit(batch, alongside);
      intake.commit(batch);
      await nextTurn();
    }
  }

  async #decrypt({ room, event }: TimelineArrival): Promise<WireEvent> {
    const clear = await this.encryption?.decrypt(room, event);
    if (!clear) return event;
    return ENCRYPTABLE_TYPES.includes(clear.type) ? { ...event, ...clear } : { ...event, content: {} };
  }
}
