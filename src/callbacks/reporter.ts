import { isUserId } from "../base/ids.ts";
import type { Clock } from "../base/time/clock.ts";
import type { Signal } from "../feedback/settle.ts";
import type { Signals } from "../feedback/signals.ts";
import type { Deliveries } from "../nudges/deliveries/deliveries.ts";
import { type Delivery, type Progress, wasErased } from "../nudges/deliveries/delivery.ts";
import type { Lookup } from "../nudges/lookup.ts";
import { isFromToken, type Nudge } from "../nudges/nudge.ts";
import { asksForResponse } from "../nudges/response.ts";
import type { NudgeStore } from "../nudges/store.ts";
import type { Feed, Happening } from "./feed.ts";

interface Parts {
  clock: Clock;
  store: NudgeStore;
  deliveries: Deliveries;
  signals: Signals;
  lookup: Lookup;
  feed: Feed;
}

/** Turns what happens to tokens' nudges into the events of the feed. */
export function reportToFeed(parts: Parts): void {
  const { clock, store, deliveries, signals, feed } = parts;
  store.onWrite((nudge, before) => {
    const happening = before && isFromToken(nudge) && ofRevision(nudge, before, clock());
    if (happening) feed.add(nudge.source, nudge.seq, happening);
  });
  deliveries.onStep((delivery, before) => {
    if (wasErased(delivery, before)) feed.erase(delivery.nudge);
    // What is known when a nudge is submitted is in the answer to that request.
    if (before.state === null || !isNews(delivery, before) || !isFromToken(delivery)) return;
    const happening = ofStep(parts, delivery);
    if (happening) feed.add(delivery.source, delivery.nudge, happening);
  });
  signals.onAdd((delivery, signal) => {
    if (signal.text !== null && isFromToken(delivery))
      feed.add(delivery.source, delivery.nudge, ofReply(signal));
  });
}

/** An answer also acknowledges, but is one event. */
function ofRevision(
  { answer, acknowledged, closed }: Nudge,
  before: Nudge,
  now: number,
): Happening | undefined {
  if (answer && !before.answer) return { type: "answer", ...answer };
  if (acknowledged && !before.acknowledged) return { type: "acknowledged", ...acknowledged };
  return closed === "expired" && !before.closed ? { type: "expired", by: null, at: now } : undefined;
}

function isNews({ state, outcome, shown_at }: Delivery, before: Progress): boolean {
  return state === "dropped" ? before.state !== state : shown_at !== null && outcome !== before.outcome;
}

function ofStep({ clock, deliveries, lookup }: Parts, delivery: Delivery): Happening | undefined {
  const { state, outcome, unrated, recipient, reason } = delivery;
  const at = clock();
  if (state !== "dropped") {
    const by = outcome !== unrated && recipient && isUserId(recipient) ? recipient : null;
    return { type: "outcome", by, at, outcome, recipient };
  }
  const { nudge } = deliveries.withNudge(delivery);
  switch (reason.code) {
    case "failed":
    case "never_joined":
      return { type: "failed", by: null, at, recipient, reason: lookup.explain({ nudge, delivery }) };
    case "expired":
    case "expired_in_queue":
      // One that asks for a response expires as a whole, wherever its deliveries are.
      return asksForResponse(nudge) ? undefined : { type: "expired", by: null, at };
    case "acknowledged":
      return undefined;
    default:
      return { type: "outcome", by: null, at, outcome, recipient };
  }
}

function ofReply({ sender, at, text, edits, event_id }: Signal): Happening {
  return { type: "reply", by: sender, at, text, edited: edits !== null, quotes: edits ?? event_id };
}
