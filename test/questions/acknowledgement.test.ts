import { expect, test } from "vitest";
import { MINUTE } from "../../src/base/time/clock.ts";
import { ANA, BEN, CAI, secretOf, World } from "../support/world.ts";

const LEAK = { text: "Water in the cellar", action_class: "leak", urgency: 1 };

const rings = (messages) =>
  messages.filter(({ notify, replaces, markdown }) => notify && !replaces && markdown.includes("cellar"));
const whoRings = (world, minutes) => rings(world.pass(minutes * MINUTE)).map(({ to }) => to);

test.each([
  ["a tap", (world, nudge) => world.react(nudge, ANA, "✅")],
  ["a reply", (world, nudge) => world.reply(nudge, ANA, "Done!")],
  ["a bare word", (world, nudge) => world.say(nudge.room_id, ANA, "ack")],
  ["!ack", (world, nudge) => world.say(nudge.room_id, ANA, "!ack")],
  ["a tap on a repeat", (world) => world.react(world.sent.at(-1), ANA, "✅")],
])("a nudge repeats, across a restart, until %s acknowledges it", async (_how, acknowledge) => {
  const world = new World();
  const nudge = await world.nudge({ ...LEAK, repeat_every: "5m" });
  expect(world.sent[0].tapTargets).toEqual(["✅"]);
  expect(whoRings(world, 4)).toEqual([]);
  world.restart();
  world.react(nudge, ANA, "👍");
  expect(whoRings(world, 1)).toEqual([ANA]);

  acknowledge(world, nudge);
  const edits = world.deliver().filter(({ replaces }) => replaces);
  expect(edits.map(({ markdown }) => markdown.includes(`Acknowledged by ${ANA}`))).toEqual([true, true]);
  expect(whoRings(world, 60)).toEqual([]);
  expect(await world.read(nudge)).toMatchObject({
    acknowledged: { by: ANA },
    answer: null,
    reply_text: null,
  });
  expect((await world.call("GET", "/v1/events")).body.events.at(-1)).toMatchObject({
    type: "acknowledged",
    by: ANA,
  });
});

test("repeats end with an answer, an expiry, a removal or the day", async () => {
  const world = new World();
  const insistent = (fields) => world.nudge({ ...LEAK, repeat_every: "1h", ...fields });
  world.react(await insistent({ choices: ["Pump"] }), ANA, "1️⃣");
  await insistent({ expires_at: "2027-01-04T09:30:00Z" });
  await world.call("DELETE", `/v1/nudges/${(await insistent()).id}`);
  await insistent();
  const counts = Array.from({ length: 30 }, () => whoRings(world, 60).length);
  expect(counts).toEqual([...Array(23).fill(1), ...Array(7).fill(0)]);
});

test("repeats rest for a snooze, do not pile up in an outage, and are taken back if acknowledged meanwhile", async () => {
  const world = new World();
  const nudge = await world.nudge({ ...LEAK, repeat_every: "1m" });
  world.reply(nudge, ANA, "!snooze 30m");
  expect(Array.from({ length: 29 }, () => whoRings(world, 1)).flat()).toEqual([]);
  expect(whoRings(world, 1)).toEqual([ANA]);
  for (let minute = 0; minute < 5; minute++) {
    world.now += MINUTE;
    world.features.scheduler.runDue();
  }
  expect(world.features.outbox.depth()).toBe(1);
  world.react(nudge, ANA, "✅");
  expect(rings(world.deliver())).toEqual([]);
});

test("an acknowledgement edits a few of many repeats, and not all", async () => {
  const world = new World();
  const nudge = await world.nudge({ ...LEAK, repeat_every: "1m" });
  for (let minute = 0; minute < 20; minute++) world.pass(MINUTE);
  const newest = world.sent.at(-1).id;
  world.react(nudge, ANA, "✅");
  const edited = [...world.deliver(), ...world.deliver()].map(({ replaces }) => replaces);
  expect(edited).toEqual([nudge.event_id, ...Array(3).fill(expect.any(String)), newest]);
});

test("an escalation tells one after another, and all of them see who took it", async () => {
  const world = new World();
  const nudge = await world.nudge({ ...LEAK, escalate_after: "10m", escalate_to: [BEN, CAI, "@dee:test"] });
  expect([9, 1, 9, 1].map((minutes) => whoRings(world, minutes))).toEqual([[], [BEN], [], [CAI]]);
  world.react(world.sent[1], BEN, "✅");
  const edits = world.deliver().filter(({ markdown }) => markdown.includes(`Acknowledged by ${BEN}`));
  expect(edits.map(({ replaces }) => replaces)).toEqual(world.sent.slice(0, 3).map(({ id }) => id));
  expect(whoRings(world, 60)).toEqual([]);
  expect(await world.read(nudge)).toMatchObject({ recipient: ANA, acknowledged: { by: BEN } });
});

test("an escalation goes on if the first message fails, and waits while that is scheduled", async () => {
  const world = new World();
  await world.post({ ...LEAK, escalate_after: "10m", escalate_to: BEN });
  world.fail("the bot may not post in that room");
  await world.post({ ...LEAK, escalate_after: "10m", escalate_to: CAI, send_at: "2027-01-04T10:00:00Z" });
  expect([10, 50, 10].map((minutes) => whoRings(world, minutes))).toEqual([[BEN], [ANA], [CAI]]);
});

test("no bystander acknowledges, and no token escalates beyond its `to`", async () => {
  const world = new World();
  const room = world.room(ANA, BEN);
  const nudge = await world.nudge({ ...LEAK, to: room, for: ANA, repeat_every: "5m" });
  world.react(nudge, BEN, "✅");
  for (const text of ["done", "!ack"]) world.reply(nudge, BEN, text);
  for (const text of ["ack", "!ack", "!ack all"]) world.say(room, BEN, text);
  world.say(room, ANA, "done");
  expect((await world.read(nudge)).acknowledged).toBeNull();

  const beyond = { ...LEAK, to: ANA, escalate_after: "1m", escalate_to: [ANA, BEN] };
  const { status, body } = await world.call("POST", "/v1/nudges", beyond, "narrow");
  expect([status, body.error.message]).toEqual([403, `escalate_to: this token may not nudge ${BEN}`]);
  const token = {
    name: "t",
    token: secretOf("t"),
    to: [ANA],
    urgent: { escalate_after: "1m", escalate_to: BEN },
  };
  expect(() => new World({ http: { tokens: [token] } })).toThrow("urgent.escalate_to");
});

test("removing a token ends its repeats", async () => {
  const world = new World();
  const { token } = (await world.call("POST", "/v1/tokens", { name: "noisy", to: [ANA] }, "root")).body;
  const headers = { authorization: `Bearer ${token}` };
  await world.interfaces.server.inject({
    method: "POST",
    url: "/v1/nudges",
    headers,
    payload: { ...LEAK, repeat_every: "1m" },
  });
  expect([0, 1].map((minutes) => whoRings(world, minutes))).toEqual([[ANA], [ANA]]);
  await world.call("POST", "/v1/tokens/noisy/remove", {}, "root");
  expect(whoRings(world, 1)).toEqual([]);
});

test("an escalation skips its own recipient, and can go from one person to their whole room", async () => {
  const world = new World();
  const room = world.room(ANA, BEN);
  await world.nudge({ ...LEAK, escalate_after: "1m", escalate_to: [ANA, CAI] });
  const nudge = await world.nudge({ ...LEAK, to: room, for: ANA, escalate_after: "1m", escalate_to: room });
  world.pass(MINUTE);
  expect(world.sent.map(({ to, markdown }) => [to, markdown.includes("Passed on")])).toEqual([
    [ANA, false],
    [room, false],
    [CAI, true],
    [room, true],
  ]);
  world.say(room, BEN, "!ack");
  expect((await world.read(nudge)).acknowledged).toMatchObject({ by: BEN });
});

test("the key of a nudge that escalated to someone does not swallow a new nudge to them", async () => {
  const world = new World();
  const first = await world.nudge({ key: "disk", escalate_after: "10m", escalate_to: BEN });
  expect(world.pass(10 * MINUTE)).toMatchObject([{ to: BEN }]);
  expect((await world.post({ key: "disk", to: BEN })).id).not.toBe(first.id);
});
