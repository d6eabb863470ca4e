import { Refusal } from "../base/refusal.ts";
import { count } from "../base/text.ts";
import type { Clock } from "../base/time/clock.ts";
import { escalationsOf } from "../config/follow-up.ts";
import type { Erased, Erasure, Feature } from "../feature.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { JobKind } from "../jobs/scheduler.ts";
import type { Rooms } from "../matrix/rooms/rooms.ts";
import { requireWithinLimits } from "./attachments/attachment.ts";
import type { AttachmentStore } from "./attachments/attachment-store.ts";
import type { Deliveries } from "./deliveries/deliveries.ts";
import { type Destination, type Entry, isAddressed, type Progress } from "./deliveries/delivery.ts";
import type { Router } from "./deliveries/router.ts";
import type { Snoozes } from "./deliveries/snoozes.ts";
import { type DeliveryEvent, step, UNBORN } from "./deliveries/step.ts";
import { destinationOf, laterDestinationOf, type Place } from "./destination.ts";
import type { Draft, NewNudge, Nudge } from "./nudge.ts";
import type { Reason } from "./reason.ts";
import type { Posting } from "./sending/posting.ts";
import type { NudgeStore } from "./store.ts";
import type { Replacements } from "./updates/replacements.ts";

const CANCEL_JOB = "cancel-backlog";
/** No rule, rating or budget has it, as a class holds no control character. */
const NO_CLASS = "\n";
const CANCELLED_AT_ONCE = 500;

/** A sender with this many nudges waiting for the homeserver is asked to come back later. Others are not. */
export const MAX_BACKLOG = 100_000;

/** What a nudge would be, if it were submitted. */
export interface Preview {
  nudge: NewNudge;
  delivery: Destination & Progress;
  dueAt: number | undefined;
}

interface Parts {
  clock: Clock;
  rooms: Rooms;
  jobs: Jobs;
  store: NudgeStore;
  deliveries: Deliveries;
  router: Router;
  posting: Posting;
  snoozes: Snoozes;
  attachments: AttachmentStore;
  replacements: Replacements;
}

/** What senders and recipients do to the bot's own nudges. Call it inside a transaction. */
export class Nudges implements Feature {
  readonly jobs: Record<string, JobKind> = {
    [CANCEL_JOB]: { run: ({ subject }) => this.cancelFrom(subject) },
  };

  constructor(private readonly parts: Parts) {}

  submit(draft: Draft): Entry {
    const { store, deliveries, router, posting, attachments, replacements } = this.parts;
    const { fields, place, scheduled } = this.#read(draft);
    const first = deliveries.entryOf(store.byKey(fields, place));
    if (first) return first;
    const files = draft.attachments ?? [];
    const older = scheduled || files.length > 0 ? undefined : replacements.editableFor(fields, place);
    if (older) return { ...older, nudge: this.revise(older.nudge, draft.text) };
    if (draft.kind !== "reminder" && deliveries.backlogOf(draft.source) >= MAX_BACKLOG) {
      throw new Refusal(
        "unavailable",
        "Too many of this token's nudges are waiting for the homeserver. Try again later.",
      );
    }
    const nudge = attachments.attach(store.insert(fields), files);
    const delivery = deliveries.create(nudge, place, scheduled ?? router.decide(nudge, place));
    const hasMessage = replacements.succeed({ nudge, delivery }, place);
    if (!hasMessage && delivery.state === "queued" && isAddressed(delivery))
      posting.nudge({ nudge, delivery });
    return { nudge, delivery };
  }

  /** Stores and sends nothing. Unless it `seesAll`, a class that the sender has not sent them is judged as a new one. */
  preview(draft: Draft, seesAll: boolean): Preview {
    const { router, deliveries } = this.parts;
    const { fields, place, scheduled } = this.#read(draft);
    const isKnown = seesAll || deliveries.hasSent(draft.source, place.recipient, draft.action_class);
    const judged =
      scheduled ?? router.preview(isKnown ? fields : { ...fields, action_class: NO_CLASS }, place);
    const next = step(UNBORN, judged, fields.created_at);
    return {
      nudge: fields,
      delivery: { ...place, ...UNBORN, ...next?.changes },
      dueAt: next?.wakeAt ?? undefined,
    };
  }

  /** Drops all that a sender has waiting, in batches. */
  cancelFrom(source: string): void {
    const { deliveries, posting, jobs } = this.parts;
    const waiting = deliveries.undeliveredFrom(source, CANCELLED_AT_ONCE);
    const cancelled = waiting.filter((delivery) => posting.withdraw(delivery));
    for (const delivery of cancelled)
      deliveries.apply(delivery, {
        type: "judged",
        decision: "suppress",
        reason: { code: "token_removed" },
        until: null,
      });
    if (cancelled.length > 0) jobs.soon(CANCEL_JOB, source);
  }

  /** Moves a deferred nudge to the digest, as it is no longer worth an interruption. */
  demote(nudge: Nudge, reason: Reason): void {
    const { deliveries, router } = this.parts;
    for (const delivery of deliveries.of(nudge.seq).filter(isAddressed)) {
      if (delivery.state === "deferred") deliveries.apply(delivery, router.toDigest(delivery, reason));
    }
  }

  /** Gives a nudge new text. What waits will show it, and what is in a room is edited. */
  revise(before: Nudge, text: string): Nudge {
    return before.text && before.text !== text ? this.amend(before, { text }) : before;
  }

  /** Makes the next revision, and brings its messages up to date. */
  amend(before: Nudge, changes: Partial<NewNudge>): Nudge {
    const { store, deliveries, posting } = this.parts;
    const nudge = store.revise(before, changes);
    for (const delivery of deliveries.of(nudge.seq).filter(isAddressed)) posting.update({ nudge, delivery });
    return nudge;
  }

  forget({ person, everything, until, limit }: Erasure): Erased {
    const { deliveries, posting, snoozes } = this.parts;
    const undelivered = deliveries.undeliveredTo(person);
    for (const delivery of everything ? undelivered.slice(0, limit) : []) {
      if (deliveries.withNudge(delivery).nudge.created_at > until) continue;
      posting.withdraw(delivery);
      deliveries.apply(delivery, {
        type: "judged",
        decision: "suppress",
        reason: { code: "erased" },
        until: null,
      });
    }
    const snoozed = snoozes.erase(person, everything).map(({ delivery }) => delivery);
    const history = deliveries.historyOf(person, until, snoozed, limit);
    deliveries.delete(history);
    const kept = everything ? 0 : undelivered.length + snoozed.length;
    return {
      nudges: history.length,
      more: history.length === limit,
      kept: kept > 0 ? count(kept, "undelivered nudge") : undefined,
    };
  }

  #read({ to, for: addressee, attachments, ...request }: Draft): {
    fields: NewNudge;
    place: Place;
    scheduled?: DeliveryEvent;
  } {
    const { rooms, clock } = this.parts;
    requireWithinLimits(attachments ?? []);
    const now = clock();
    const until = request.send_at ?? now;
    // A token's defaults can name the very recipient, who is told already.
    const others = escalationsOf(request).filter((each) => addressee || each !== to);
    return {
      // Adding keys after a spread would give each nudge a hidden class of its own on Node.js 20, and slow its readers.
      fields: Object.assign(request, { escalate_to: others.length > 0 ? others : null, created_at: now }),
      place: (until > now ? laterDestinationOf : destinationOf)(rooms, to, addressee),
      scheduled: until > now ? { type: "scheduled", until } : undefined,
    };
  }
}
