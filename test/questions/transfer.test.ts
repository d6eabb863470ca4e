import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../src/base/time/clock.ts";
import { ANA, BEN, World } from "../support/world.ts";
import { exportOf, fileOf, importInto } from "../transfer/files.ts";

test("an export keeps answers and acknowledgements, and its import pages nobody about the past", async () => {
  const world = new World();
  const escalating = { escalate_after: "10m", escalate_to: BEN };
  const [question, taken] = [await world.nudge({ choices: ["Yes", "No"] }), await world.nudge(escalating)];
  world.react(question, ANA, "2️⃣");
  world.react(taken, ANA, "✅");
  await world.nudge({ ...escalating, repeat_every: "5m" });
  await world.post(escalating);

  const to = new World();
  importInto(to, fileOf(exportOf(world)));
  expect((await to.read(question)).answer).toEqual((await world.read(question)).answer);
  expect((await to.read(taken)).acknowledged).toMatchObject({ by: ANA });
  expect(to.pass(HOUR)).toEqual([]);
});

test("a question follows its room through an upgrade", async () => {
  const world = new World();
  const [before, after] = [world.room(ANA, BEN), world.room(ANA, BEN)];
  const question = await world.nudge({ to: before, text: "Lunch?", choices: ["Yes"], repeat_every: "5m" });
  world.upgrade(before, after);
  expect(world.ask(after, ANA, "!open")).toContain("Lunch?");
  world.pass(0);
  const [repeat] = world.pass(5 * MINUTE);
  expect(repeat.room).toBe(after);
  world.react(repeat, BEN, "1️⃣");
  expect((await world.read(question)).answer).toMatchObject({ by: BEN });
});

test("an export keeps the ratings of those to whom a nudge escalated", async () => {
  const world = new World();
  await world.nudge({ escalate_after: "10m", escalate_to: BEN });
  const [escalated] = world.pass(10 * MINUTE);
  world.react(escalated, BEN, "👎");

  const to = new World();
  importInto(to, fileOf(exportOf(world)));
  expect(to.features.history.verdicts(BEN, 10)).toMatchObject([{ outcome: "dismissed" }]);
  expect(to.pass(HOUR)).toEqual([]);
});
