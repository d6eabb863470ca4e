import { isRoomId, type UserId } from "../base/ids.ts";
import { escapeMarkdown } from "../base/text.ts";
import { type Clock, DAY, MINUTE } from "../base/time/clock.ts";
import type { Db } from "../db/db.ts";
import type { Rooms } from "../matrix/rooms/rooms.ts";
import type { Outbox } from "../matrix/send/outbox.ts";
import type { Notices } from "../messages/notices.ts";
import type { Deliveries } from "../nudges/deliveries/deliveries.ts";
import { isAddressed, wasErased } from "../nudges/deliveries/delivery.ts";
import { placeOf } from "../nudges/destination.ts";
import type { Lookup } from "../nudges/lookup.ts";
import type { Nudge } from "../nudges/nudge.ts";
import type { NudgeStore } from "../nudges/store.ts";
import type { NudgeEvent } from "./event.ts";
import type { Feed } from "./feed.ts";
import type { CallbackRequest } from "./request.ts";
import type { Callback, CallbackSender } from "./sender.ts";

/** A late "open the door" is worse than none. */
const ANSWER_LIFETIME = 15 * MINUTE;

interface Parts {
  db: Db;
  clock: Clock;
  store: NudgeStore;
  deliveries: Deliveries;
  feed: Feed;
  callbackSender: CallbackSender;
}

/** Decides which requests an event calls for: one to its nudge's `callback_url`, and that of the picked choice. */
export class Callbacks {
  constructor(private readonly parts: Parts) {
    parts.feed.onEvent((seq, type, read) => {
      const nudge = (type === "answer" || parts.store.hasCallback(seq)) && parts.store.bySeq(seq);
      if (nudge) this.#callBack(nudge, read());
    });
    parts.store.onWrite(({ seq, closed }) => closed && this.#dropChoices(seq));
    parts.deliveries.onStep(
      (delivery, before) => wasErased(delivery, before) && this.#dropChoices(delivery.nudge),
    );
  }

  /** Picking this choice will make this request. Check its URL with `refuseUnlessAllowed` first. */
  attach({ seq }: Nudge, label: string, request: CallbackRequest): void {
    const insert = this.parts.db.sql("INSERT OR IGNORE INTO choice_requests VALUES (?, ?, ?)");
    insert.run(seq, label, JSON.stringify(request));
  }

  #callBack(nudge: Nudge, event: NudgeEvent): void {
    const { db, clock, callbackSender } = this.parts;
    const isAnswer = event.type === "answer";
    const deadline = isAnswer
      ? Math.min(Date.parse(event.at) + ANSWER_LIFETIME, nudge.expires_at ?? Number.POSITIVE_INFINITY)
      : clock() + DAY;
    const shared = { person: event.by as UserId | null, isAnswer, deadline };
    if (nudge.callback_url) {
      const headers = { "content-type": "application/json" };
      const request = {
        url: nudge.callback_url,
        method: "POST",
        headers,
        body: JSON.stringify(event),
      } as const;
      callbackSender.add(nudge, { ...shared, id: idOf(event), request });
    }
    if (!isAnswer) return;
    const select = db.sql<string>("SELECT request FROM choice_requests WHERE nudge = ? AND label = ?");
    const chosen = select.pluck().get(nudge.seq, event.choice);
    if (chosen)
      callbackSender.add(nudge, { ...shared, id: `${nudge.id}-choice`, request: JSON.parse(chosen) });
    this.#dropChoices(nudge.seq);
  }

  /** Their headers can hold secrets, which are kept no longer than they can be needed. */
  #dropChoices(seq: number): void {
    this.parts.db.sql("DELETE FROM choice_requests WHERE nudge = ?").run(seq);
  }
}

/** What happens once to a nudge keeps its id even if a bot that was restored from a backup hears of it again. */
function idOf({ type, nudge_id, cursor }: NudgeEvent): string {
  return `${nudge_id}-${type === "answer" || type === "acknowledged" || type === "expired" ? type : cursor}`;
}

interface Tellers {
  rooms: Rooms;
  outbox: Outbox;
  notices: Notices;
  deliveries: Deliveries;
  lookup: Lookup;
}

/** Whoever answered believes that their answer took effect, so they are told. Any other loss goes to the admins. */
export function tellOfLoss(
  parts: Tellers,
  nudge: Nudge,
  { isAnswer, person }: Callback,
  cause: string,
): void {
  const { rooms, outbox, notices, deliveries, lookup } = parts;
  const sender = `**${escapeMarkdown(nudge.source)}**`;
  if (!isAnswer || !person) {
    notices.tellAdmins(`A callback to ${sender} for the nudge \`${nudge.id}\` was given up: ${cause}.`);
    return;
  }
  const told = deliveries.of(nudge.seq).filter(isAddressed);
  const delivery =
    told.find(({ recipient }) => recipient === person) ?? told.find(({ recipient }) => isRoomId(recipient));
  outbox.enqueue({
    to: delivery ? placeOf(rooms, delivery) : person,
    priority: "answer",
    markdown: `I could not pass your answer on to ${sender}: ${cause}. It may not have taken effect, and I have stopped trying.`,
    notify: true,
    mentions: [person],
    replyTo: delivery && lookup.messageOf(delivery)?.event_id,
  });
}
