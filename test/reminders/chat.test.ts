import { beforeEach, describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time/clock.ts";
import { mentionsIn } from "../../src/matrix/receive/mentions.ts";
import { ANA, BEN, CAI, World } from "../support/world.ts";
import { exportOf, fileOf, importInto } from "../transfer/files.ts";

let world;
let room;
const inDm = (text, more) => world.ask(world.dm(ANA), ANA, text, more);
const texts = (time) => world.pass(time).map(({ markdown }) => markdown);
beforeEach(() => {
  world = new World();
  room = world.room(ANA, BEN);
});

describe("a reminder with two readings", () => {
  it("is a question, and the answer sets it", () => {
    expect(inDm("!remind on 5/4 pay")).toMatch(
      /Mon 5 Apr 09:00: pay\n.*Tue 4 May 09:00: pay\n.*None of these/,
    );
    expect(world.features.reminders.list(ANA)).toEqual([]);
    world.restart();
    inDm("2");
    expect(world.sent.map(({ markdown }) => markdown).join()).toContain(
      "I will remind you on Tue 4 May 09:00",
    );
    expect(world.features.reminders.list(ANA)).toMatchObject([{ at: Date.parse("2027-05-04T09:00Z") }]);
  });

  it("sets nothing if it is declined, replaced or left for an hour", () => {
    inDm("!remind on 5/4 pay");
    const replaced = world.sent.at(-1);
    inDm("!remind on 6/4 pay");
    world.react(replaced, ANA, "1️⃣");
    inDm("3");
    inDm("!remind on 7/4 pay");
    world.pass(HOUR);
    inDm("1");
    expect(world.features.reminders.list(ANA)).toEqual([]);
    expect(world.db.sql("SELECT * FROM reminder_offers").all()).toEqual([]);
  });
});

describe("a reminder for others", () => {
  it("reaches the room", () => {
    expect(world.ask(room, ANA, "!remind us at 10am retro")).toContain("I will remind this room");
    expect(world.pass(HOUR)).toMatchObject([{ room, markdown: `⏰ retro\n*From ${ANA}*` }]);
  });

  it.each([
    ["@ben", []],
    [BEN, []],
    ["ben", []],
    [`[Ben B](https://matrix.to/#/${BEN})`, []],
    [
      "Benjamin B:",
      mentionsIn(`!remind <a href="https://matrix.to/#/%40ben%3Atest">Benjamin B</a>: to cook`),
    ],
  ])("reaches the member called %s", (name, mentions) => {
    expect(world.ask(room, ANA, `!remind ${name} to cook at 10am`, { mentions })).toContain(
      `remind ${BEN} on`,
    );
    expect(world.pass(HOUR)).toMatchObject([
      { room, mentions: [BEN], markdown: expect.stringContaining("⏰ cook") },
    ]);
  });

  it.each([
    [`${CAI} to cook at 6pm`, "someone who is in this room"],
    ["#team to cook every Monday", "write !remind us there"],
    ["ben to cook at 6pm", "Is this for you?"],
  ])("“%s” is never quietly set for the writer", (request, question) => {
    expect(inDm(`!remind ${request}`)).toContain(question);
    expect(world.features.reminders.list(ANA)).toEqual([]);
  });

  it("ends when its writer leaves the room", () => {
    world.ask(room, BEN, "!remind us every day at 10am stand up");
    world.features.rooms.apply(room, {
      type: "m.room.member",
      state_key: BEN,
      sender: BEN,
      content: { membership: "leave" },
    });
    expect([world.pass(HOUR), world.features.reminders.list(BEN)]).toEqual([[], []]);
  });
});

it("“until done” comes again until it is ticked off", () => {
  inDm("!remind at 10am bins until done");
  const [first] = world.pass(HOUR);
  expect(texts(10 * MINUTE)).toEqual([expect.stringContaining("⏰ bins")]);
  world.react(first, ANA, "✅");
  world.deliver();
  expect(texts(HOUR)).toEqual([]);
});

it("a count ends a repeating reminder", () => {
  expect(inDm("!remind every day at 10am 2 times pills")).toContain(
    "until Tue 5 Jan, next on Mon 4 Jan 10:00",
  );
  expect([HOUR, DAY, DAY].map((time) => texts(time).length)).toEqual([1, 1, 0]);
  expect(world.features.reminders.list(ANA)).toEqual([]);
});

it("a cron line that names every minute is refused", () => {
  expect(inDm("!remind cron * 9 * * mon-fri; stand up")).toContain("every 5 minutes at most");
});

it("every kind of reminder, and a digest's time, survive an export", () => {
  for (const request of [
    "us first monday of the month 3pm Berlin time 3 times retro",
    "@ben at 6pm cook until done",
    "cron 0 12 28 * *; rent",
  ])
    world.ask(room, ANA, `!remind ${request}`);
  inDm("!digest 8am");
  const other = new World();
  importInto(other, fileOf(exportOf(world)));
  expect(other.features.reminders.list(ANA)).toEqual(world.features.reminders.list(ANA));
  expect([other.features.reminders.list(ANA).length, other.features.preferences.digestTime(ANA)]).toEqual([
    3,
    8 * 60,
  ]);
});

it("a reminder for a room follows it through an upgrade", () => {
  world.ask(room, ANA, "!remind us at 10am retro");
  const successor = world.room(ANA, BEN);
  world.upgrade(room, successor);
  expect(world.pass(HOUR)).toMatchObject([{ room: successor }]);
});

it.each([
  ["every day 9am starting 1 March", "America/New_York", "2027-03-01T14:00Z"],
  ["every day 9am starting 1 March", "Asia/Tokyo", "2027-03-01T00:00Z"],
  ["every monday 9am starting 1 March", "Pacific/Auckland", "2027-02-28T20:00Z"],
  ["every 2 hours at 9am starting 1 March", "Asia/Tokyo", "2027-03-01T09:00Z"],
])("“%s” still starts on that day after a move to %s", (when, zone, first) => {
  inDm(`!remind ${when}; pills`);
  inDm(`!timezone ${zone}`);
  expect(world.features.reminders.list(ANA)).toMatchObject([{ at: Date.parse(first) }]);
});
