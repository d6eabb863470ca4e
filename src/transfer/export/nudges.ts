import { type Clock, DAY, MINUTE } from "../../base/time/clock.ts";
import { localTime } from "../../base/time/local-time.ts";
import { iso } from "../../base/time/timestamp.ts";
import type { Db } from "../../db/db.ts";
import type { Signal } from "../../feedback/settle.ts";
import type { Signals } from "../../feedback/signals.ts";
import type { FileInfo } from "../../matrix/send/outgoing.ts";
import { isList, isSent, type Messages } from "../../messages/messages.ts";
import type { AttachmentStore } from "../../nudges/attachments/attachment-store.ts";
import type { Deliveries } from "../../nudges/deliveries/deliveries.ts";
import { type Entry, UNDELIVERED, WAITING } from "../../nudges/deliveries/delivery.ts";
import type { Snoozes } from "../../nudges/deliveries/snoozes.ts";
import type { Lookup } from "../../nudges/lookup.ts";
import type { Nudge } from "../../nudges/nudge.ts";
import { withIsoTime } from "../../nudges/response.ts";
import type { NudgeStore } from "../../nudges/store.ts";
import type { Written, WrittenDelivery } from "./format.ts";

type Line = Written<"nudge">;

export interface NudgeSources {
  db: Db;
  clock: Clock;
  store: NudgeStore;
  deliveries: Deliveries;
  messages: Messages;
  snoozes: Snoozes;
  signals: Signals;
  lookup: Lookup;
  attachments: AttachmentStore;
}

/** Each nudge with its deliveries, their messages and their signals, in the order of their making. */
export function* exportNudges(parts: NudgeSources): Generator<Line> {
  for (const nudge of parts.store.all()) {
    const [first, ...further] = parts.deliveries
      .of(nudge.seq)
      .map((delivery) => deliveryOf(parts, { nudge, delivery }));
    if (first) yield lineOf(parts, nudge, first, further);
  }
}

function lineOf(
  { attachments }: NudgeSources,
  nudge: Nudge,
  first: WrittenDelivery,
  further: WrittenDelivery[],
): Line {
  const { seq: _seq, revision: _revision, files, ...fields } = nudge;
  const withBytes = ({ name }: FileInfo, at: number) => ({
    name,
    data: attachments.read(nudge, at)?.toString("base64"),
  });
  return {
    nudgeloop: "nudge",
    ...fields,
    created_at: iso(nudge.created_at),
    send_at: iso(nudge.send_at),
    expires_at: iso(nudge.expires_at),
    answer: withIsoTime(nudge.answer),
    acknowledged: withIsoTime(nudge.acknowledged),
    attachments: first.waiting ? files?.map(withBytes) : undefined,
    ...first,
    escalations: further.length > 0 ? further : undefined,
  };
}

function deliveryOf(parts: NudgeSources, entry: Entry): WrittenDelivery {
  const { deliveries, signals, lookup } = parts;
  const { nudge, delivery } = entry;
  const { state, reason } = delivery;
  const at = delivery.shown_at ?? delivery.sent_at ?? nudge.created_at;
  const { day, minute } = localTime(at, lookup.zoneOf(delivery));
  const given = signals.of(delivery);
  return {
    at: iso(at),
    recipient: delivery.recipient ?? undefined,
    outcome: delivery.outcome,
    utc_offset_minutes: delivery.recipient
      ? (day * DAY) / MINUTE + minute - Math.floor(at / MINUTE)
      : undefined,
    to: delivery.target ?? undefined,
    for: delivery.addressee ?? undefined,
    room_id: delivery.room_id ?? undefined,
    sent_at: iso(delivery.sent_at),
    shown: delivery.shown_at !== null || undefined,
    waiting: UNDELIVERED.includes(state) ? (state as Line["waiting"]) : undefined,
    due_at: WAITING.includes(state) ? iso(deliveries.dueAt(delivery)) : undefined,
    decision: delivery.decision,
    // An import keeps this sentence for good, so it must quote no word of the text.
    reason: lookup.explain({ nudge: { action_class: nudge.action_class }, delivery }),
    rule_id: "rule" in reason ? reason.rule?.id : undefined,
    ...messagesOf(parts, entry),
    response_kind: delivery.response_kind ?? undefined,
    responded_at: iso(delivery.responded_at),
    settled_at: iso(delivery.settled_at),
    reply_text: delivery.reply_text ?? undefined,
    signals: given.length > 0 ? given.map(signalOf) : undefined,
  };
}

function messagesOf({ messages, snoozes }: NudgeSources, { delivery }: Entry): Partial<WrittenDelivery> {
  const [first] = messages.showing(delivery.id).flatMap((message) => (isSent(message) ? message : []));
  const snoozed = snoozes.of(delivery);
  return {
    ...(first && isList(first)
      ? { digest: { event_id: first.event_id, item: first.number } }
      : { event_id: first?.event_id, author: first?.author ?? undefined }),
    snoozed: snoozed.some(({ person }) => person === delivery.recipient) || undefined,
    snoozes:
      snoozed.length > 0 ? snoozed.map(({ person, until }) => ({ person, until: iso(until) })) : undefined,
  };
}

function signalOf(signal: Signal): NonNullable<Line["signals"]>[number] {
  return {
    event_id: signal.event_id,
    edits: signal.edits ?? undefined,
    sender: signal.sender,
    at: iso(signal.at),
    kind: signal.kind,
    verdict: signal.verdict ?? undefined,
    text: signal.text ?? undefined,
  };
}
