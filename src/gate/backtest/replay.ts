import { isRoomId, type Recipient } from "../../base/ids.ts";
import { configSchema } from "../../config/schema.ts";
import { openDatabase } from "../../db/open.ts";
import { type Judgement, ordinaryNudge } from "../candidate.ts";
import { Gate } from "../gate.ts";
import { momentOf } from "../model.ts";
import { Preferences } from "../preferences.ts";
import { HISTORY_LENGTH, Taste } from "../taste.ts";
import { KnownOutcomes } from "./known-outcomes.ts";
import type { Row } from "./rows.ts";

const BASELINE_WINDOW = 50;

/** The model's chance for each row, from earlier rows only. Like all here, it answers in the file's order. */
export function predict(rows: Row[]): number[] {
  const chances = new Array<number>(rows.length);
  for (const group of groupBy(rows, (row) => row.recipient)) {
    const outcomes = new KnownOutcomes(HISTORY_LENGTH);
    let taste = new Taste([]);
    for (const row of group) {
      if (outcomes.advance(row.at)) taste = new Taste(outcomes.known);
      chances[row.index] = taste.chance(row.actionClass, momentOf(row.at, row.zone));
      outcomes.sent(row);
    }
  }
  return chances;
}

/** A baseline: the Laplace rate of the last rows with the same key. */
export function predictByRate(rows: Row[], key: (row: Row) => string): number[] {
  const chances = new Array<number>(rows.length);
  for (const group of groupBy(rows, key)) {
    const outcomes = new KnownOutcomes(BASELINE_WINDOW);
    for (const row of group) {
      outcomes.advance(row.at);
      const accepted = outcomes.known.filter(({ outcome }) => outcome === "accepted").length;
      chances[row.index] = (accepted + 1) / (outcomes.known.length + 2);
      outcomes.sent(row);
    }
  }
  return chances;
}

/** What the bot's own gate does with default settings. A nudge that it holds back teaches it nothing. */
export function replayGate(rows: Row[]): Judgement["decision"][] {
  const decisions = new Array<Judgement["decision"]>(rows.length);
  const db = openDatabase(":memory:");
  const config = { timezone: "UTC", gate: configSchema.shape.gate.parse({}) };
  const preferences = new Preferences({ db, config });
  let outcomes: KnownOutcomes;
  const gate = new Gate({ db, config, preferences, ratings: () => outcomes.known, rules: () => [] });
  for (const group of groupBy(rows, (row) => row.recipient)) {
    outcomes = new KnownOutcomes(HISTORY_LENGTH);
    for (const row of group) {
      const recipient: Recipient = isRoomId(row.recipient) ? row.recipient : `@${row.recipient}`;
      preferences.setZone(recipient, row.zone);
      if (outcomes.advance(row.at)) gate.invalidate(recipient);
      const candidate = ordinaryNudge(recipient, row.actionClass);
      const judgement = gate.judge(candidate, row.at);
      gate.record(candidate, judgement, row.at);
      if (judgement.decision === "send") outcomes.sent(row);
      decisions[row.index] = judgement.decision;
    }
  }
  db.close();
  return decisions;
}

function groupBy(rows: Row[], key: (row: Row) => string): Iterable<Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const group = groups.get(key(row)) ?? [];
    group.push(row);
    groups.set(key(row), group);
  }
  return groups.values();
}
