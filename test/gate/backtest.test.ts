import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time/clock.ts";
import { timestamp } from "../../src/base/time/timestamp.ts";
import { predict } from "../../src/gate/backtest/replay.ts";
import { backtest } from "../../src/gate/backtest/report.ts";
import { readRows } from "../../src/gate/backtest/rows.ts";
import { score } from "../../src/gate/backtest/scores.ts";
import { MONDAY_NOON } from "./setup.ts";

const folder = mkdtempSync(join(tmpdir(), "nudgeloop-backtest-"));
afterAll(() => rmSync(folder, { recursive: true }));

function line(after, outcome, fields = {}) {
  const at = new Date(MONDAY_NOON + after).toISOString();
  return JSON.stringify({ at, recipient: "ana", action_class: "weather", outcome, ...fields });
}

function read(...lines) {
  writeFileSync(join(folder, "history.jsonl"), lines.join("\n"));
  return readRows(join(folder, "history.jsonl"));
}

function chances(rows) {
  return predict(rows).map(({ p }) => p);
}

test.each([
  ["dismissed", 30 * MINUTE],
  ["ignored", DAY],
])("%s is known after %i ms, and no sooner", (outcome, delay) => {
  const [first, early, onTime] = chances(
    read(line(0, outcome), line(delay - 1, "accepted"), line(delay, "accepted")),
  );
  expect([first, early]).toEqual([0.5, 0.5]);
  expect(onTime).toBeLessThan(0.5);
});

test("predictions keep the file's order, and nobody's rows affect another's", () => {
  const rows = read(line(HOUR, "pending"), line(HOUR, "accepted", { recipient: "ben" }), line(0, "accepted"));
  expect(chances(rows).map((p) => Math.sign(p - 0.5))).toEqual([1, 0, 0]);
});

test("the hour is the local one", () => {
  const at = (offset) =>
    chances(read(line(0, "accepted"), line(DAY, "accepted", { utc_offset_minutes: offset })))[1];
  expect(at(30)).toBe(at(0));
  expect(at(-210)).toBeLessThan(at(0));
});

test("the whole gate learns nothing from what it held", () => {
  const days = Array.from({ length: 9 }, (_, day) => line(day * DAY, day < 5 ? "dismissed" : "accepted"));
  const { gate, accepted } = backtest(read(...days));
  expect(accepted).toBe(4);
  expect(gate.accepted_sent).toBe(0);
  expect(gate.others_held).toBeGreaterThan(0);
});

test("it reads text and labels, and each prediction has the gate's decision", () => {
  const kinds = [
    ["dismissed", { text: "A pull request", labels: ["sender=dependabot"] }],
    ["accepted", { text: "A pull request", labels: ["sender=ben"] }],
    ["dismissed", { text: "Your weekly newsletter" }],
    ["accepted", { text: "Your review is wanted" }],
  ];
  const lines = Array.from({ length: 40 }, (_, hour) => line(hour * HOUR, ...kinds[hour % 4]));
  const predictions = predict(read(...lines));
  const sent = kinds.map(
    (_, kind) => predictions.filter(({ decision }, row) => row % 4 === kind && decision === "send").length,
  );
  expect([sent[1], sent[3]]).toEqual([10, 10]);
  expect(Math.max(sent[0], sent[2])).toBeLessThanOrEqual(4);
  expect(predictions.slice(-4).map(({ p }) => p > 0.5)).toEqual([false, true, false, true]);
});

test("the scores agree with a case worked by hand", () => {
  const { w90, auc, log_loss } = score([0.1, ...Array(9).fill(0.5)], [0.2, 0.5]);
  expect([w90, auc]).toEqual([0.5, (9 + 4.5) / 20]);
  expect(log_loss).toBeCloseTo(-(Math.log(0.1) + Math.log(0.8) + 10 * Math.log(0.5)) / 12);
  expect(score([], [0.5])).toMatchObject({ w90: null, auc: null });
});

test("a file from Windows reads the same, and a bad line is named", () => {
  const plain = read(line(0, "accepted"));
  expect(read(`\uFEFF${line(0, "Accepted ", { action_class: "Weather" })}\r`, "\r")).toEqual(plain);
  expect(() => read(line(0, "accepted"), "", line(0, "liked"))).toThrow("line 3: outcome");
  expect(() => read("{")).toThrow("line 1: not valid JSON");
  expect(() => read("")).toThrow("no rows");
});

test.each([
  "2027-01-04T12:00:00.000Z",
  "2027-01-04 13:00+01",
  "2027-01-04t07:00:00-0500",
  "2027-01-04 12:00:00 UTC",
  "Mon, 04 Jan 2027 12:00:00 GMT",
  MONDAY_NOON,
  String(MONDAY_NOON / 1000),
])("%s is noon on 4 January", (spelling) => {
  expect(timestamp.parse(spelling)).toBe(MONDAY_NOON);
});

test.each([
  "04/01/2027 12:00",
  "2027-01-04T12:00:00",
  "2027-01-04",
  "2027-02-30T12:00Z",
  "30 Feb 2027 12:00 GMT",
  20270104,
  null,
])("%s is refused", (spelling) => {
  expect(timestamp.safeParse(spelling).success).toBe(false);
});
