import type { RoomId } from "../../base/ids.ts";
import type { Intake } from "./intake.ts";
import { fetchTimeline } from "./room-calls.ts";
import type { Session } from "./session.ts";
import type { WireEvent } from "./wire-event.ts";

const PAGE = "25";
const MAX_IN_A_ROOM = 500;
/** Most are pushed later after all, and must then still be among the ids that are remembered. */
const MAX_IN_ALL = 10_000;

/**
 * While a transaction is under way, Synapse holds newer events in memory only, and a restart drops them without
 * a sign. So after the bot's start and after each outage, a room's timeline is read before its next event counts.
 */
export class Unpushed {
  #round = { outages: 0, checked: new Set<RoomId>(), found: 0 };

  constructor(private readonly deps: { session: Session; intake: Intake }) {}

  isPossibleIn(room: RoomId): boolean {
    const { outages } = this.deps.session;
    if (outages !== this.#round.outages) this.#round = { outages, checked: new Set(), found: 0 };
    return !this.#round.checked.has(room);
  }

  /** Hands over, oldest first, what follows the newest event that the bot has seen in the room. */
  async recover(room: RoomId, take: (events: WireEvent[]) => Promise<void>): Promise<void> {
    const round = this.#round;
    const events = await this.#find(room);
    round.found += events.length;
    if (events.length > 0 && round.found <= MAX_IN_ALL) await take(events);
    round.checked.add(room);
  }

  /** Without a seen event to start from there is no telling what was handled long ago, so it finds none. */
  async #find(room: RoomId): Promise<WireEvent[]> {
    const { session, intake } = this.deps;
    const unseen: WireEvent[] = [];
    for await (const { chunk } of fetchTimeline(session, room, { dir: "b", limit: PAGE })) {
      for (const event of chunk) {
        if (intake.hasSeen(event.event_id)) return unseen.reverse();
        unseen.push(event);
      }
      if (unseen.length >= MAX_IN_A_ROOM) break;
    }
    return [];
  }
}
