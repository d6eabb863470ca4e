import type { Clock } from "../base/clock.ts";
import type { UserId } from "../base/ids.ts";
import { Refusal } from "../base/refusal.ts";
import type { Config } from "../config/schema.ts";
import type { Outbox } from "../matrix/outbox.ts";
import type { Rooms } from "../matrix/rooms.ts";
import { columnsOf, destinationOf, laterDestinationOf, placeOf } from "./draft.ts";
import { editOf, markdownOf, meantFor, refOf } from "./message.ts";
import { type Draft, dropped, type Nudge, originalId, SNOOZE, type Waiting } from "./nudge.ts";
import type { Routable, Router } from "./router.ts";
import type { NewNudge, NudgeStore } from "./store.ts";

/** Past this many unsent messages, senders are asked to come back later. */
export const MAX_BACKLOG = 100_000;

type Fields = Routable & Pick<Waiting, "source" | "text" | "created_at">;

interface Parts {
  clock: Clock;
  config: Config;
  store: NudgeStore;
  router: Router;
  rooms: Rooms;
  outbox: Outbox;
}

/** What senders and recipients do to the bot's own nudges. Call it inside a transaction. */
export class Nudges {
  constructor(private readonly parts: Parts) {}

  submit(draft: Draft): Nudge {
    const { store, outbox } = this.parts;
    const fields = this.#fieldsOf(draft);
    const first = draft.key && store.byKey(draft.source, draft.key, fields.target, draft.for);
    if (first) return first;
    if (draft.kind !== "reminder" && outbox.depth() >= MAX_BACKLOG) {
      throw new Refusal("unavailable", "Too many messages are waiting for the homeserver. Try again later.");
    }
    return this.#admit(fields);
  }

  /** What `submit` would store, without storing or sending anything. */
  preview(draft: Draft): NewNudge {
    const fields = this.#fieldsOf(draft);
    return { ...fields, ...this.parts.router.preview(fields) };
  }

  /** Moves a deferred nudge to the digest, as it is no longer worth an interruption. */
  demote(nudge: Nudge, reason: string): void {
    if (nudge.state !== "deferred") return;
    this.parts.store.update(nudge, this.parts.router.toDigest(nudge as Waiting, reason));
  }

  /** Replaces a nudge's text wherever it is: held, snoozed, in the outbox, or in its room. */
  revise(nudge: Nudge, text: string): void {
    const { store, outbox, rooms } = this.parts;
    const onTheWay = nudge.state === "queued" && !outbox.revise(refOf(nudge), markdownOf(nudge, text));
    if (nudge.state !== "erased") store.update(nudge, { text, stale: Number(onTheWay) });
    const edit = editOf(rooms, nudge, text);
    if (edit) outbox.enqueue(edit);
    for (const copy of store.copiesOf(nudge.id)) this.revise(copy, text);
  }

  /** Brings a delivered nudge back for `person`, once, at the time they named last. They asked, so it is a reminder. */
  snooze(nudge: Nudge, person: UserId, until: number): void {
    const { store, rooms } = this.parts;
    const { text, target, recipient, addressee } = nudge;
    const own = recipient === person;
    if (!own && recipient !== nudge.room_id) {
      throw new Refusal("forbidden", "That nudge is someone else's. Try !remind.");
    }
    if (text === null || target === null) {
      throw new Refusal("invalid", "I don't have that nudge's text, so I can't bring it back. Try !remind.");
    }
    const key = originalId(nudge);
    if (own) store.update(nudge, { snoozed: 1 });
    const earlier = store
      .copiesOf(key)
      .find((copy) => copy.state === "scheduled" && copy.recipient === person);
    if (earlier) store.update(earlier, { send_at: until, due_at: until });
    else {
      this.#admit(
        this.#fieldsOf({
          source: SNOOZE,
          key,
          kind: "reminder",
          to: own ? placeOf(rooms, { target, addressee, recipient }) : target,
          for: own ? (addressee ?? undefined) : person,
          text,
          actionClass: nudge.action_class,
          sendAt: until,
        }),
      );
    }
    this.#awaitAnswer(key);
  }

  /** Drops an undelivered nudge at its recipient's wish, unless it is already on its way. */
  withdraw(nudge: Nudge): void {
    const { store, outbox, clock } = this.parts;
    if (nudge.due_at === null && !outbox.cancel(refOf(nudge))) return;
    store.update(nudge, { ...dropped(clock(), "Its recipient erased it."), decision: "suppress" });
  }

  #admit(fields: Fields): Nudge {
    const { store, router } = this.parts;
    const nudge = store.insert({ ...fields, ...router.decide(fields) });
    if (nudge.state === "queued") router.send(nudge as Waiting);
    return nudge;
  }

  /** Silence on a snoozed nudge counts from when it is back for everyone who snoozed it. */
  #awaitAnswer(id: string): void {
    const { store, config } = this.parts;
    const nudge = store.byId(id);
    const review_at = Math.max(...store.copiesOf(id).map(meantFor)) + config.feedback.ignore_after;
    if (nudge?.outcome === "pending" || nudge?.outcome === "ignored") {
      store.update(nudge, { state: "open", outcome: "pending", settled_at: null, review_at });
    } else if (nudge?.state === "open") store.update(nudge, { review_at });
  }

  #fieldsOf(draft: Draft): Fields {
    const { rooms, clock } = this.parts;
    const now = clock();
    const isForLater = draft.kind !== "reminder" && (draft.sendAt ?? now) > now;
    return {
      ...columnsOf(draft),
      ...(isForLater ? laterDestinationOf : destinationOf)(rooms, draft.to, draft.for),
      kind: draft.kind,
      text: draft.text,
      created_at: now,
      send_at: draft.sendAt ?? null,
      expires_at: draft.expiresAt ?? null,
    };
  }
}
