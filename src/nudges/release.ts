import type { Clock } from "../base/clock.ts";
import { isUserId, type Recipient } from "../base/ids.ts";
import type { Preferences } from "../gate/preferences.ts";
import type { Rooms } from "../matrix/rooms.ts";
import type { Digests } from "./digests.ts";
import { destinationOf, placeOf } from "./draft.ts";
import { isUrgent, meantFor } from "./message.ts";
import type { Waiting } from "./nudge.ts";
import type { Router } from "./router.ts";
import type { NudgeStore } from "./store.ts";

/** More deferred nudges than this, due at once in one place, arrive as a digest. */
const MAX_RELEASED_SINGLY = 3;
const BATCH = 400;

interface Parts {
  clock: Clock;
  store: NudgeStore;
  router: Router;
  preferences: Preferences;
  rooms: Rooms;
  digests: Digests;
}

/** Moves scheduled, deferred and held nudges on when their time comes. */
export class Release {
  constructor(private readonly parts: Parts) {}

  runDue(): void {
    const { store, clock } = this.parts;
    const now = clock();
    for (let done = 0; done < BATCH; ) {
      const recipient = store.nextDueRecipient(now);
      if (!recipient) return;
      const due = store.waitingFor(recipient, now, BATCH);
      const ready = due.filter((nudge) => !this.#outwaitQuiet(nudge, now));
      for (const [place, nudges] of this.#byPlace(ready)) this.#release(place, nudges);
      done += due.length;
    }
  }

  /**
   * After a person's or a room's hours changed, or else the clock for everyone: deferred nudges are judged
   * again, and held ones move to the digest that they would have had.
   */
  replan(owner?: Recipient): void {
    const { store, preferences, clock } = this.parts;
    const now = clock();
    for (const nudge of store.heldPast(now, owner)) {
      const { recipient, room_id, state, expires_at } = nudge;
      const digest = preferences.nextDigest(recipient, room_id ?? undefined, Math.min(now, meantFor(nudge)));
      const canWait = state === "held" && (expires_at === null || expires_at > digest);
      store.update(nudge, { due_at: canWait ? digest : now });
    }
  }

  /** After a person's or a room's rule for a class began or ended, what waits is judged again. */
  rejudge(owner: Recipient, actionClass: string): void {
    const { store, clock } = this.parts;
    const now = clock();
    for (const nudge of store.heldPast(now, owner).filter((each) => each.action_class === actionClass)) {
      // Nothing can come sooner than the digest that ends these quiet hours, and judged then, it would miss it.
      if (nudge.state === "held" && nudge.due_at === this.#quietUntil(nudge, now)) continue;
      store.update(nudge, { state: "deferred", due_at: now });
    }
  }

  /** Puts off a digest that is so late that quiet hours have begun. One that was due inside them was asked for. */
  #outwaitQuiet(nudge: Waiting, now: number): boolean {
    if (nudge.state !== "held") return false;
    const due_at = this.#quietUntil(nudge, now);
    if (!due_at || this.#quietUntil(nudge, nudge.due_at ?? now) === due_at) return false;
    this.parts.store.update(nudge, { due_at });
    return true;
  }

  #quietUntil({ recipient, room_id }: Waiting, at: number): number | undefined {
    return this.parts.preferences.quietUntil(recipient, room_id ?? undefined, at);
  }

  /** A person and their DM are one place. */
  #byPlace(nudges: Waiting[]): Map<Recipient, Waiting[]> {
    const { rooms } = this.parts;
    const places = new Map<Recipient, Waiting[]>();
    for (const nudge of nudges.map((each) => this.#addressedNow(each))) {
      const { target, recipient } = nudge;
      const place = isUserId(recipient) && target === rooms.dmOf(recipient) ? recipient : target;
      const group = places.get(place) ?? [];
      group.push(nudge);
      places.set(place, group);
    }
    return places;
  }

  /** Its room may have gained or lost people. What was scheduled for a room is for those who are there now. */
  #addressedNow(nudge: Waiting): Waiting {
    const { rooms } = this.parts;
    return nudge.state === "scheduled" && !isUserId(nudge.recipient)
      ? { ...nudge, recipient: destinationOf(rooms, nudge.target).recipient }
      : { ...nudge, target: placeOf(rooms, nudge) };
  }

  #release(place: Recipient, due: Waiting[]): void {
    const { store, router, digests } = this.parts;
    const waking = due.filter(
      (nudge) => nudge.state === "deferred" && !isUrgent(nudge) && router.preview(nudge).decision === "send",
    );
    const flood = new Set(waking.length > MAX_RELEASED_SINGLY ? waking : []);
    const gathered: Waiting[] = [];
    for (const nudge of due) {
      if (flood.has(nudge)) {
        const reason = "It had to wait, and came due with several others, so they went out as one digest.";
        store.update(nudge, { decision: "digest", outcome: "not_sent", reason });
        gathered.push(nudge);
      } else if (nudge.state === "held" && router.preview(nudge).decision !== "suppress") {
        gathered.push(nudge);
      } else {
        const route = router.decide(nudge);
        store.update(nudge, { ...route, recipient: nudge.recipient });
        if (route.state === "queued") router.send(nudge);
      }
    }
    digests.send(place, gathered);
  }
}
