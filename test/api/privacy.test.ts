import { expect, it } from "vitest";
import { HOUR } from "../../src/base/time/clock.ts";
import { ANA, BEN, secretOf, World } from "../support/world.ts";

const dryRun = async (world, token, action_class) =>
  (await world.call("POST", "/v1/nudges", { to: ANA, text: "Hi", action_class, dry_run: true }, token)).body;

it("a token without the admin scope gets the kind of reason only", async () => {
  const world = new World();
  for (const text of ["!timezone Asia/Tokyo", "!quiet 17:00-19:00"]) world.ask(world.dm(ANA), ANA, text);
  const nudge = await world.post();
  expect(nudge).toMatchObject({ reason_code: "quiet_hours", reason: expect.not.stringMatching(/\d|Tokyo/) });
  expect((await world.read(nudge)).reason).toMatch(/19:00/);
});

it("a dry run reveals nothing about a class that the token has not sent to that person", async () => {
  const world = new World();
  await world.nudge({ action_class: "health" });
  world.ask(world.dm(ANA), ANA, "!mute health");
  const [muted, unknown] = [await dryRun(world, "other", "health"), await dryRun(world, "other", "nothing")];
  expect([muted.decision, muted.reason]).toEqual([unknown.decision, unknown.reason]);
  for (const token of ["home", "root"])
    expect((await dryRun(world, token, "health")).decision).toBe("suppress");
});

it.each([
  [[BEN], "The code is 1234"],
  [[], null],
])("with authors %j, a reply to a logged message is kept as %j", async (authors, kept) => {
  const world = new World({ http: { tokens: [{ name: "home", token: secretOf("home"), authors }] } });
  const room = world.room(ANA, BEN);
  const message = world.say(room, BEN, "What is the code?");
  const { body } = await world.call("POST", "/v1/nudges/log", {
    action_class: "chat",
    room_id: room,
    event_id: message.id,
    for: ANA,
    sent: true,
  });
  world.reply(message, ANA, "The code is 1234");
  expect((await world.call("GET", `/v1/nudges/${body.id}`)).body.reply_text).toBe(kept);
});

it("the sender of a nudge that goes out learns nothing of the ratings", async () => {
  const world = new World();
  for (let day = 0; day < 5; day++) world.react(await world.nudge(), ANA, "👍");
  expect(await world.post()).toMatchObject({ decision: "send", reason_code: "allowed" });
});

it("no table names someone who has had everything erased, apart from the rooms and the erasure", async () => {
  const world = new World();
  const room = world.room(ANA, BEN);
  world.react(await world.nudge({ to: room }), ANA, "👍");
  world.reply(await world.nudge(), ANA, "Thanks, I will");
  world.say(room, ANA, "Hello");
  world.ask(world.dm(ANA), ANA, "!forget everything confirm");
  world.pass(HOUR);
  const tables = world.db.sql("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  const naming = tables.filter((table) =>
    JSON.stringify(world.db.sql(`SELECT * FROM ${table}`).all()).includes(ANA),
  );
  expect(naming.toSorted()).toEqual(["direct_rooms", "erasures", "room_members", "room_state"]);
});
