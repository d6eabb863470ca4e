import { readFileSync, writeFileSync } from "node:fs";
import type { Sent } from "../support/history.ts";

/** One JSON file of records, with the fields that the OpenClaw feedback-loop plugin keeps. */
export function writeJsonLog(path: string, history: Sent[]): void {
  const records = history.map(({ seat, event, actionClass, at, outcome }, index) => ({
    id: `record-${index}`,
    action_class: actionClass,
    sent_at: new Date(at).toISOString(),
    sent: true,
    benefit_band: 0.4,
    cost_tokens: null,
    urgency_at_send: 0.5,
    note: null,
    outcome: outcome === "pending" ? null : outcome,
    responded_at: null,
    response_kind: null,
    message_id: event,
    session_key: null,
    sender_id: seat.person,
  }));
  writeFileSync(path, JSON.stringify({ records }));
}

/** Reads the file, and counts each class's 👍 among its newest 50 outcomes. */
export function acceptedInJsonLog(path: string): Record<string, number> {
  const outcomes: Record<string, string[]> = {};
  for (const { action_class, outcome } of JSON.parse(readFileSync(path, "utf8")).records) {
    outcomes[action_class] ??= [];
    if (outcome) outcomes[action_class].push(outcome);
  }
  const accepted = (all: string[]): number => all.slice(-50).filter((each) => each === "accepted").length;
  return Object.fromEntries(Object.entries(outcomes).map(([name, all]) => [name, accepted(all)]));
}
