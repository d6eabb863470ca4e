import { LRUCache } from "lru-cache";
import { type Clock, DAY } from "../base/clock.ts";
import type { EventId } from "../base/ids.ts";
import type { Directives } from "../directives/directives.ts";
import { type Locked, targetOf } from "../matrix/events.ts";
import type { Outbox } from "../matrix/outbox.ts";
import type { Rooms } from "../matrix/rooms.ts";
import type { Digests } from "../nudges/digests.ts";
import type { NudgeStore } from "../nudges/store.ts";

const ADVICE =
  "I cannot read this message, because its key has not reached me. In Element, send `/discardsession` here " +
  "and then write it again. Tapping 👍 👎 🤷 still works.";

export interface LockedParts {
  clock: Clock;
  rooms: Rooms;
  outbox: Outbox;
  store: NudgeStore;
  digests: Digests;
  directives: Directives;
}

/** Tells someone, once a day in each room, that what they wrote to the bot cannot be decrypted. */
export class LockedMessages {
  readonly #toldAt = new LRUCache<string, number>({ max: 1000 });

  constructor(private readonly parts: LockedParts) {}

  answer({ id, room, sender, replyTo, thread }: Locked): void {
    const { clock, rooms, outbox } = this.parts;
    const target = targetOf({ replyTo, thread });
    if (!rooms.isPrivateWith(room, sender) && !(target && this.#awaitsAnswer(target))) return;
    const [key, now] = [`${room} ${sender}`, clock()];
    if (Math.abs(now - (this.#toldAt.get(key) ?? 0)) < DAY) return;
    outbox.enqueue({ to: room, priority: "answer", notify: false, markdown: ADVICE, replyTo: id, thread });
    this.#toldAt.set(key, now);
  }

  #awaitsAnswer(message: EventId): boolean {
    const { store, digests, directives } = this.parts;
    return (
      store.byEvent(message) !== undefined ||
      digests.itemsOf(message).length > 0 ||
      directives.isProposal(message)
    );
  }
}
