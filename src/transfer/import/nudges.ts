import { isUserId } from "../../base/ids.ts";
import type { Signals } from "../../feedback/signals.ts";
import { hashesToKeep } from "../../gate/words.ts";
import type { Messages } from "../../messages/messages.ts";
import type { AttachmentStore } from "../../nudges/attachments/attachment-store.ts";
import type { Deliveries } from "../../nudges/deliveries/deliveries.ts";
import { type Delivery, type Entry, isRated } from "../../nudges/deliveries/delivery.ts";
import type { Snooze, Snoozes } from "../../nudges/deliveries/snoozes.ts";
import type { DeliveryEvent } from "../../nudges/deliveries/step.ts";
import type { Lookup } from "../../nudges/lookup.ts";
import { type Nudge, TEXT_LIFETIME } from "../../nudges/nudge.ts";
import type { Reason } from "../../nudges/reason.ts";
import type { NudgeStore } from "../../nudges/store.ts";
import type { Tags } from "../../nudges/updates/tags.ts";
import type { ItemOf } from "../export/format.ts";
import type { Summary } from "./summary.ts";

type Item = ItemOf<"nudge">;

/** Release 0.1.0 exported a snooze as a copy of its nudge, with this source and the original's id as its key. */
const SNOOZED_COPY = "chat:snooze";

export interface NudgeTargets {
  store: NudgeStore;
  deliveries: Deliveries;
  messages: Messages;
  snoozes: Snoozes;
  signals: Signals;
  lookup: Lookup;
  attachments: AttachmentStore;
  tags: Tags;
}

/** Stores nudges as history: closed, so that silence settles none of them, and erased if they are old. */
export class NudgeImporter {
  constructor(
    private readonly parts: NudgeTargets & { summary: Summary; now: number; historyOnly: boolean },
  ) {}

  add(item: Item): void {
    const { lookup, summary } = this.parts;
    const known = lookup.byId(item.id) ?? lookup.byEvent(item.event_id ?? undefined)?.items.get(1);
    if (item.source === SNOOZED_COPY) this.#addCopy(item, known);
    else if (known) this.#complete(known, item);
    else this.#insert(item);
    if (isSettled(item) && !(known?.delivery.recipient ?? item.recipient)) summary.remark("without_person");
  }

  #insert(item: Item): void {
    const { store, summary, now } = this.parts;
    const event = this.#eventOf(item);
    const isOld = event.type === "recorded" && event.since + TEXT_LIFETIME <= now;
    if (isOld) Object.assign(item, { text: null, note: null, labels: null, word_hashes: hashesOf(item) });
    const nudge = store.insert(item);
    if (isOld && item.answer) store.eraseText(nudge.seq, false);
    if (event.type !== "recorded")
      this.parts.tags.hold(this.parts.attachments.attach(nudge, item.attachments ?? []));
    this.#addDelivery(nudge, item, event);
    for (const escalation of item.escalations ?? []) {
      const further = { ...item, ...escalation };
      this.#addDelivery(nudge, further, this.#eventOf(further));
    }
    summary.added.add("nudge");
    if (!item.waiting && item.outcome === "pending") summary.remark("pending");
  }

  #addDelivery(nudge: Nudge, item: Item, event: DeliveryEvent): void {
    const { to: target, for: addressee, recipient, room_id } = item;
    const delivery = this.parts.deliveries.create(nudge, { target, addressee, recipient, room_id }, event);
    this.#addAnswers(delivery, item, this.#addMessage(delivery, item));
    for (const snooze of item.snoozes) this.#addSnooze({ delivery: delivery.id, ...snooze });
    if (item.snoozed && item.snoozes.length === 0 && recipient && isUserId(recipient))
      this.#addSnooze({ delivery: delivery.id, person: recipient, until: item.at });
  }

  /** What is here stands. A later copy of the file can only supply what an earlier one lacked. */
  #complete({ delivery: known }: Entry, item: Item): void {
    const { deliveries, summary } = this.parts;
    const isOver = known.state === "closed" || known.state === "erased";
    const isUnrated = known.outcome === "pending" || (known.decision === "digest" && !isSettled(known));
    const settles = isOver && isUnrated && isSettled(item);
    const names = known.recipient === null && item.recipient;
    const delivery = names ? deliveries.readdress(known, { recipient: names }) : known;
    if (settles) {
      const settled = deliveries.apply(delivery, historyOf(item));
      if (settled.state === "erased") this.parts.store.eraseText(known.nudge, isRated(settled));
      this.#addAnswers(settled, item, item.digest ? this.#addMessage(settled, item) : undefined);
    }
    (names || settles ? summary.completed : summary.unchanged).add("nudge");
  }

  #addCopy(item: Item, known: Entry | undefined): void {
    const { lookup, messages, summary } = this.parts;
    const { recipient: person, event_id, room_id, sent_at } = item;
    const delivery = lookup.byId(item.key ?? "")?.delivery;
    if (!delivery && !known && item.waiting) this.#insert({ ...item, source: "chat:reminder", key: null });
    if (!delivery || !person || !isUserId(person)) return;
    const until = item.send_at ?? item.at;
    const isKnown = this.parts.snoozes
      .of(delivery)
      .some((each) => each.person === person && each.until >= until);
    if (!isKnown) this.#addSnooze({ delivery: delivery.id, person, until });
    if (event_id && !known)
      messages.record({ kind: "repeat", addressee: person, room_id, event_id, sent_at }, [
        { number: 1, delivery: delivery.id, revision: 0 },
      ]);
    (isKnown ? summary.unchanged : summary.added).add("nudge");
  }

  /**
   * The exporting bot may have run on, so only a nudge whose time is still to come is known to be unsent.
   * A held one is not: its person can ask for their digest at any time.
   */
  #eventOf(item: Item): DeliveryEvent {
    const { now, historyOnly, summary } = this.parts;
    const { waiting, due_at, decision } = item;
    if (!waiting) return historyOf(item);
    const isSendable = item.kind !== "logged" && item.to && item.recipient && item.text;
    const isEarly = (waiting === "scheduled" || waiting === "deferred") && due_at !== null && due_at > now;
    const waits = isSendable && isEarly && !historyOnly;
    summary.remark(waits ? "will_send" : "not_sending");
    if (!waits) {
      const progress = {
        decision,
        outcome: "not_sent",
        reason: { code: "exported_while_waiting" },
        settled_at: now,
      } as const;
      return { type: "recorded", progress, since: now };
    }
    return waiting === "scheduled"
      ? { type: "scheduled", until: due_at }
      : { type: "judged", decision: "defer", reason: reasonOf(item), until: due_at };
  }

  /** Returns the id of its digest, if it came in one. */
  #addMessage(
    { id: delivery }: Delivery,
    { digest, event_id, kind, to, room_id, sent_at, author }: Item,
  ): number | undefined {
    const { messages } = this.parts;
    const items = [{ number: digest?.item ?? 1, delivery, revision: 0 }];
    if (event_id)
      messages.record(
        { kind: kind === "logged" ? kind : "nudge", recipient: to, room_id, event_id, sent_at, author },
        items,
      );
    if (!digest) return undefined;
    const id =
      messages.byEvent(digest.event_id)?.id ??
      messages.record({ kind: "digest", room_id, event_id: digest.event_id });
    messages.addItems(id, items);
    return id;
  }

  #addSnooze(snooze: Snooze): void {
    const { snoozes, summary, now, historyOnly } = this.parts;
    if (snooze.until > now) summary.remark(historyOnly ? "not_sending" : "will_send");
    snoozes.record(snooze, snooze.until > now && !historyOnly);
  }

  /** Their positions are negative, so that any signal which this bot sees is newer. */
  #addAnswers(delivery: Delivery, item: Item, digest: number | undefined): void {
    const { signals } = this.parts;
    for (const [index, signal] of item.signals.entries()) {
      const text = delivery.state === "erased" ? null : signal.text;
      signals.store(delivery, { ...signal, position: index - item.signals.length, text });
      if (digest) signals.noteListReply(signal.edits ?? signal.event_id, signal.sender, digest);
    }
  }
}

function isSettled({ outcome }: Item | Delivery): boolean {
  return outcome !== "pending" && outcome !== "not_sent";
}

function hashesOf(item: Item): number[] | null {
  const hashes = isRated(item) ? hashesToKeep(item) : [];
  return hashes.length > 0 ? hashes : null;
}

function reasonOf({ reason: text, rule_id }: Item): Reason {
  return { code: "recorded", text, rule: rule_id ? { id: rule_id } : undefined };
}

function historyOf(item: Item): DeliveryEvent {
  const { decision, outcome, sent_at, settled_at, response_kind, responded_at, reply_text } = item;
  const shown_at = item.shown || isSettled(item) ? item.at : null;
  return {
    type: "recorded",
    progress: {
      decision,
      reason: reasonOf(item),
      outcome,
      sent_at,
      shown_at,
      settled_at,
      response_kind,
      responded_at,
      reply_text,
    },
    since: settled_at ?? item.created_at,
  };
}
