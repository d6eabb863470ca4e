import { LRUCache } from "lru-cache";
import { DAY, MINUTE } from "../../base/clock.ts";
import type { EventId } from "../../base/ids.ts";
import { localTime } from "../../base/local-time.ts";
import type { Db } from "../../db/db.ts";
import type { Signal } from "../../feedback/settle.ts";
import type { Preferences } from "../../gate/preferences.ts";
import type { Nudge, State } from "../../nudges/nudge.ts";
import { iso, type Written } from "./format.ts";

type Row = Nudge & { digest_event: EventId | null };

const WAITING: Partial<Record<State, Written<"nudge">["waiting"]>> = {
  scheduled: "scheduled",
  deferred: "deferred",
  held: "held",
  queued: "queued",
  digesting: "queued",
};

/** Each nudge with its signals, in the order of their making. The fields that `backtest` reads come first. */
export function* exportNudges(db: Db, preferences: Preferences): Generator<Written<"nudge">> {
  const rows = db.sql<Row>(
    `SELECT nudges.*, digests.event_id AS digest_event
     FROM nudges LEFT JOIN digests ON digests.id = nudges.digest ORDER BY seq`,
  );
  const signalsOf = db.sql<Signal>("SELECT * FROM signals WHERE nudge = ? ORDER BY position");
  const zones = new LRUCache<string, string>({ max: 10_000 });
  const offsetOf = ({ recipient, room_id }: Row, at: number): number | undefined => {
    if (!recipient) return undefined;
    const zone = zones.get(recipient + room_id) ?? preferences.zone(recipient, room_id ?? undefined);
    zones.set(recipient + room_id, zone);
    const { day, minute } = localTime(at, zone);
    return (day * DAY) / MINUTE + minute - Math.floor(at / MINUTE);
  };
  for (const row of rows.iterate()) {
    const at = row.shown_at ?? row.sent_at ?? row.created_at;
    const signals = signalsOf.all(row.seq);
    yield {
      nudgeloop: "nudge",
      at: iso(at),
      recipient: row.recipient ?? undefined,
      action_class: row.action_class,
      outcome: row.outcome,
      utc_offset_minutes: offsetOf(row, at),
      ...detailsOf(row),
      signals: signals.length > 0 ? signals.map(signalOf) : undefined,
    };
  }
}

function detailsOf(row: Row): Omit<Written<"nudge">, "nudgeloop" | "at" | "action_class" | "outcome"> {
  return {
    id: row.id,
    source: row.source,
    kind: row.kind,
    key: row.key ?? undefined,
    to: row.target ?? undefined,
    for: row.addressee ?? undefined,
    room_id: row.room_id ?? undefined,
    event_id: row.event_id ?? undefined,
    author: row.author ?? undefined,
    skill: row.skill ?? undefined,
    benefit_band: row.benefit_band ?? undefined,
    urgency: row.urgency ?? undefined,
    cost_tokens: row.cost_tokens ?? undefined,
    created_at: iso(row.created_at),
    send_at: iso(row.send_at),
    expires_at: iso(row.expires_at),
    sent_at: iso(row.sent_at),
    shown: row.shown_at !== null || undefined,
    waiting: WAITING[row.state],
    due_at: iso(row.due_at),
    decision: row.decision,
    reason: row.reason,
    rule_id: row.rule_id ?? undefined,
    digest:
      row.digest_event && row.digest_item ? { event_id: row.digest_event, item: row.digest_item } : undefined,
    snoozed: row.snoozed === 1 || undefined,
    response_kind: row.response_kind ?? undefined,
    responded_at: iso(row.responded_at),
    settled_at: iso(row.settled_at),
    text: row.text ?? undefined,
    note: row.note ?? undefined,
    reply_text: row.reply_text ?? undefined,
  };
}

function signalOf(signal: Signal): NonNullable<Written<"nudge">["signals"]>[number] {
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
