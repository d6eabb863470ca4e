import type { Db } from "../../db/db.ts";
import { dropped, type Nudge, SNOOZE, TEXT_LIFETIME } from "../../nudges/nudge.ts";
import type { NewNudge, NudgeStore } from "../../nudges/store.ts";
import type { ItemOf } from "../export/format.ts";
import type { Summary } from "./summary.ts";

type Item = ItemOf<"nudge">;
/** A state, and the columns that go with it. */
type Standing = Pick<Nudge, "state"> & Partial<Nudge>;

interface Parts {
  db: Db;
  store: NudgeStore;
  summary: Summary;
  now: number;
  historyOnly: boolean;
}

/** Stores nudges as history: closed, so that silence settles none of them, and erased if they are old. */
export class NudgeImporter {
  constructor(private readonly parts: Parts) {}

  add(item: Item): void {
    const { store, summary } = this.parts;
    const known = store.byId(item.id) ?? (item.event_id && store.byEvent(item.event_id));
    if (known) this.#complete(known, item);
    else {
      const nudge = store.insert({
        ...columnsOf(item),
        digest: this.#digestOf(item),
        ...this.#stateOf(item),
      });
      this.#addSignals(nudge, item);
      summary.added.add("nudge");
      if (nudge.outcome === "pending" && nudge.due_at === null && nudge.source !== SNOOZE)
        summary.remark("pending");
    }
    if (isSettled(item) && !(known?.recipient ?? item.recipient)) summary.remark("without_person");
  }

  /** What is here stands. A later copy of the file can only supply what an earlier one lacked. */
  #complete(known: Nudge, item: Item): void {
    const { store, summary } = this.parts;
    const isOver = known.state === "closed" || known.state === "erased";
    const isUnrated = known.outcome === "pending" || (known.digest !== null && !isSettled(known));
    const settles = isOver && isUnrated && isSettled(item);
    const names = known.recipient === null && item.recipient !== null;
    if (names) store.update(known, { recipient: item.recipient });
    if (settles) {
      const { outcome, response_kind, responded_at, reply_text, settled_at, shown_at } = columnsOf(item);
      const closed = this.#closed(item);
      store.update(known, {
        outcome,
        response_kind,
        responded_at,
        reply_text,
        settled_at,
        shown_at,
        ...closed,
      });
      this.#addSignals({ ...known, ...closed }, item);
    }
    (names || settles ? summary.completed : summary.unchanged).add("nudge");
  }

  /**
   * The exporting bot may have run on, so only a nudge whose time is still to come is known to be unsent.
   * A held one is not: its person can ask for their digest at any time.
   */
  #stateOf(item: Item): Standing {
    const { now, historyOnly, summary } = this.parts;
    const { waiting, due_at } = item;
    if (!waiting) return this.#closed(item);
    const isSendable = item.kind !== "logged" && item.to && item.recipient && item.text;
    const isEarly = (waiting === "scheduled" || waiting === "deferred") && due_at !== null && due_at > now;
    const waits = isSendable && isEarly && !historyOnly;
    summary.remark(waits ? "will_send" : "not_sending");
    if (waits) return { state: waiting, due_at };
    return dropped(
      now,
      "It was waiting when it was exported. It is not sent from here, as it may have gone out since.",
    );
  }

  #closed({ settled_at, created_at }: Item): Standing {
    const eraseAt = (settled_at ?? created_at) + TEXT_LIFETIME;
    if (eraseAt > this.parts.now) return { state: "closed", review_at: eraseAt };
    return { state: "erased", review_at: null, text: null, note: null, reply_text: null };
  }

  #digestOf({ digest, room_id }: Item): number | null {
    if (!digest) return null;
    const upsert = this.parts.db.sql<number>(
      `INSERT INTO digests (room_id, event_id) VALUES (?, ?)
       ON CONFLICT DO UPDATE SET event_id = excluded.event_id RETURNING id`,
    );
    return upsert.pluck().get(room_id, digest.event_id) ?? null;
  }

  /** Their positions are negative, so that any signal which this bot sees is newer. */
  #addSignals({ seq, state }: Nudge, { signals }: Item): void {
    const insert = this.parts.db.sql(
      `INSERT OR REPLACE INTO signals (nudge, event_id, edits, sender, position, at, kind, verdict, text)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    );
    for (const [index, { event_id, edits, sender, at, kind, verdict, text }] of signals.entries()) {
      const position = index - signals.length;
      insert.run(seq, event_id, edits, sender, position, at, kind, verdict, state === "erased" ? null : text);
    }
  }
}

function isSettled({ outcome }: Item | Nudge): boolean {
  return outcome !== "pending" && outcome !== "not_sent";
}

function columnsOf(item: Item): Omit<NewNudge, "state"> {
  return {
    id: item.id,
    source: item.source,
    kind: item.kind,
    key: item.key,
    target: item.to,
    addressee: item.for,
    recipient: item.recipient,
    room_id: item.room_id,
    action_class: item.action_class,
    skill: item.skill,
    benefit_band: item.benefit_band,
    urgency: item.urgency,
    cost_tokens: item.cost_tokens,
    created_at: item.created_at,
    send_at: item.send_at,
    expires_at: item.expires_at,
    decision: item.decision,
    rule_id: item.rule_id,
    digest_item: item.digest?.item ?? null,
    event_id: item.event_id,
    author: item.author,
    sent_at: item.sent_at,
    shown_at: item.shown || isSettled(item) ? item.at : null,
    snoozed: Number(item.snoozed),
    outcome: item.outcome,
    response_kind: item.response_kind,
    responded_at: item.responded_at,
    settled_at: item.settled_at,
    reason: item.reason,
    note: item.note,
    reply_text: item.reply_text,
    text: item.text,
  };
}
