import type { RoomId } from "../../../base/ids.ts";
import { SECOND } from "../../../base/time/clock.ts";
import { fetchTimeline } from "../../client/room-calls.ts";
import type { Session } from "../../client/session.ts";
import type { WireEvent } from "../../client/wire-event.ts";
import type { Dispatcher } from "../dispatch.ts";

const PAGE = "25";
const MAX_IN_A_ROOM = 500;
/** Most are pushed later after all, and must then still be among the ids that are remembered. */
const MAX_IN_ALL = 10_000;

/** An event that is pushed later than this comes from a backlog. */
const LATE = SECOND;
/** How long after its last late event a backlog counts as worked off. */
const SETTLING = 10 * SECOND;

/** The time from one reason for doubt to the next. */
export interface Round {
  outages: number;
  checked: Set<RoomId>;
  found: number;
}

/**
 * Synapse leaves events out without a sign in two ways. A restart drops those that wait behind a transaction. And
 * one that comes just as a backlog ends is kept until the next failure. So after the bot's start, after an outage
 * and around a backlog, a room's timeline is read before its next event counts.
 */
export class UnpushedBackfill {
  #round: Round | undefined;
  #settledAt = 0;

  constructor(private readonly parts: { session: Session; dispatcher: Dispatcher }) {}

  round(): Round {
    const { outages } = this.parts.session;
    if (this.#round?.outages !== outages) this.#round = { outages, checked: new Set(), found: 0 };
    return this.#round;
  }

  notePushed(events: WireEvent[]): void {
    if (!events.some(({ unsigned }) => Number(unsigned?.age) > LATE)) return;
    if (this.isSettled()) this.#round = undefined;
    this.#settledAt = performance.now() + SETTLING;
  }

  isSettled(): boolean {
    return performance.now() >= this.#settledAt;
  }

  isPossibleIn(room: RoomId): boolean {
    return !this.round().checked.has(room);
  }

  /** Hands over, oldest first, what follows the newest event that the bot has seen in the room. */
  async recover(room: RoomId, take: (events: WireEvent[]) => Promise<void>): Promise<void> {
    const [round, settled] = [this.round(), this.isSettled()];
    const events = await this.#find(room);
    round.found += events.length;
    if (events.length > 0 && round.found <= MAX_IN_ALL) await take(events);
    if (settled) round.checked.add(room);
  }

  /** Without a seen event to start from there is no telling what was handled long ago, so it finds none. */
  async #find(room: RoomId): Promise<WireEvent[]> {
    const { session, dispatcher } = this.parts;
    const unseen: WireEvent[] = [];
    for await (const { chunk } of fetchTimeline(session, room, { dir: "b", limit: PAGE })) {
      for (const event of chunk) {
        if (dispatcher.seen.has(event.event_id)) return unseen.reverse();
        unseen.push(event);
      }
      if (unseen.length >= MAX_IN_A_ROOM) break;
    }
    return [];
  }
}
