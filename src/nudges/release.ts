import type { Clock } from "../base/clock.ts";
import { isUserId, type Recipient } from "../base/ids.ts";
import type { Rooms } from "../matrix/rooms.ts";
import type { Digests } from "./digests.ts";
import { isUrgent } from "./message.ts";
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
      for (const [place, nudges] of this.#byPlace(recipient, due)) this.#release(place, nudges);
      done += due.length;
    }
  }

  /** Deferred nudges are judged again, and held ones wait for the digest that is now next. */
  replan(): void {
    const { store, router, clock } = this.parts;
    const now = clock();
    for (const nudge of store.heldPast(now)) {
      const due_at = nudge.state === "held" ? router.toDigest(nudge, nudge.reason).due_at : now;
      store.update(nudge, { due_at });
    }
  }

  /** A person and their DM are one place. */
  #byPlace(recipient: Recipient, nudges: Waiting[]): Map<Recipient, Waiting[]> {
    const dm = isUserId(recipient) ? this.parts.rooms.dmOf(recipient) : undefined;
    const places = new Map<Recipient, Waiting[]>();
    for (const nudge of nudges) {
      const place = nudge.target === dm ? recipient : nudge.target;
      const group = places.get(place) ?? [];
      group.push(nudge);
      places.set(place, group);
    }
    return places;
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
        const reason = `${nudge.reason} Several came due at once, so they went out as one digest.`;
        store.update(nudge, { decision: "digest", outcome: "not_sent", reason });
        gathered.push(nudge);
      } else if (nudge.state === "held" && router.preview(nudge).decision !== "suppress") {
        gathered.push(nudge);
      } else {
        const route = router.decide(nudge);
        store.update(nudge, route);
        if (route.state === "queued") router.send(nudge);
      }
    }
    digests.send(place, gathered);
  }
}
