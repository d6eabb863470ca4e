import { expect, test } from "vitest";
import { ADMIN, ANA, BEN, CAI, World } from "../support/world.ts";

const idIn = (answer) => /`(\w{5})`/.exec(answer)[1];

test("a rule is added, named by !why, shown with its history, and removed", async () => {
  const world = new World();
  const ask = (text) => world.ask(world.dm(ANA), ANA, text);
  const id = idIn(ask("!directives add Mute Weather"));
  expect((await world.nudge()).decision).toBe("suppress");
  expect(ask("!why weather")).toContain(id);
  expect(ask("!directives")).toContain(`\`${id}\` “mute weather”`);

  expect(ask(`!directives remove ${id.toUpperCase()}`)).toContain("Removed");
  expect((await world.nudge()).decision).toBe("send");
  expect(ask(`!directives show ${id}`)).toMatch(
    /Accepted by @ana:test, Mon 4 Jan 09:00\n- Removed by @ana:test/,
  );
  expect(ask("!directives")).toContain("No rules");
});

test("a mute stops an urgent nudge only if it says so, and a class's new rule replaces its old one", async () => {
  const world = new World();
  const ask = (text) => world.ask(world.dm(ANA), ANA, text);
  const first = idIn(ask("!directives add mute weather"));
  expect((await world.nudge({ urgency: 1 })).decision).toBe("send");
  const answer = ask("!directives add mute weather, even when urgent");
  expect(answer).toContain("urgent ones too");
  expect(answer).toContain(`It replaces \`${first}\``);
  expect((await world.nudge({ urgency: 1 })).decision).toBe("suppress");
});

test("adding a rule twice keeps one", () => {
  const world = new World();
  const add = () => idIn(world.ask(world.dm(ANA), ANA, "!directives add digest news"));
  expect(add()).toBe(add());
});

test("a rule added in a shared room binds only its author, and only their DM hears of it", async () => {
  const world = new World();
  const room = world.room(ANA, BEN);
  world.say(room, BEN, "!directives add mute therapy");
  world.say(room, BEN, "!directives");
  const mentions = world.deliver().filter(({ markdown }) => markdown.includes("therapy"));
  expect(mentions.map((message) => message.room)).toEqual([world.dm(BEN), world.dm(BEN)]);
  expect((await world.nudge({ to: room, for: ANA, action_class: "therapy" })).decision).toBe("send");
  expect((await world.nudge({ to: room, for: BEN, action_class: "therapy" })).decision).toBe("suppress");
});

test("someone else's rule cannot be seen or removed, except by an admin", () => {
  const world = new World();
  const id = idIn(world.ask(world.dm(ANA), ANA, "!directives add mute weather"));
  const unknown = world.ask(world.dm(BEN), BEN, "!directives show zzzzz");
  expect(world.ask(world.dm(BEN), BEN, `!directives show ${id}`)).toBe(unknown);
  expect(world.ask(world.dm(BEN), BEN, `!directives remove ${id}`)).toBe(unknown);
  expect(world.ask(world.dm(ADMIN), ADMIN, `!directives remove ${id}`)).toContain("Removed");
});

test("a room's rules are its moderators' to change, and a member's own rule comes first", async () => {
  const world = new World();
  const room = world.room(ANA, BEN);
  expect(world.ask(room, BEN, "!directives add room mute weather")).toContain("Only a moderator");
  const id = idIn(world.ask(room, ANA, "!directives add room mute weather"));
  expect(world.ask(room, BEN, "!directives")).toContain(id);
  expect(world.ask(room, BEN, `!directives remove ${id}`)).toContain("Only a moderator");

  expect((await world.nudge({ to: room, for: BEN })).decision).toBe("suppress");
  world.ask(room, BEN, "!directives add always send weather");
  expect((await world.nudge({ to: room, for: BEN })).decision).toBe("send");
});

test("only admins write for agents, and their slip in a gate rule reaches no prompt", async () => {
  const world = new World();
  const ask = (person, text) => world.ask(world.dm(person), person, `!directives add ${text}`);
  expect(ask(ANA, "Always run the tests first")).toContain("Only admins");
  expect(ask(ANA, "agents Run the tests first")).toContain("Only an admin");
  expect(ask(ADMIN, "send weather only 9-25")).toContain("can't read");
  expect(ask(ADMIN, "Always run the\nTests first")).toContain("every agent");
  expect((await world.call("GET", "/v1/directives")).body.directives).toMatchObject([
    { status: "accepted", text: "Always run the Tests first" },
  ]);
});

test("a class's name stays text", () => {
  const world = new World();
  expect(world.ask(world.dm(ANA), ANA, "!directives add mute [x](y)<b>")).toContain("\\[x\\](y)\\<b\\>");
});

test.each([
  "no more weather",
  "stop sending me weather",
  "don’t send weather before 9am",
  "weather only in the morning",
  "unmute weather",
])("an admin's “%s” is no rule for agents", (text) => {
  const world = new World();
  expect(world.ask(world.dm(ADMIN), ADMIN, `!directives add ${text}`)).toContain("can't read");
});

test("a rule that may miss its mark says so", async () => {
  const world = new World();
  const add = (text) => world.ask(world.dm(ADMIN), ADMIN, `!directives add ${text}`);
  await world.nudge({ to: ADMIN });
  expect(add("mute wether")).toContain("No nudge has had the class **wether**");
  expect(add("mute weather")).not.toContain("No nudge");
  expect(add("I am sick of the weather")).toContain("holds no nudge back");
  expect(add("agents Be brief")).not.toContain("holds no nudge back");
});

test("a class's name removes its rule: one's own, or with “room” the room's", async () => {
  const world = new World();
  const room = world.room(ANA, BEN);
  const ask = (person, text) => world.ask(room, person, `!directives ${text}`);
  ask(ANA, 'add mute "daily brief"');
  ask(ANA, 'add room mute "daily brief"');
  expect(ask(BEN, "remove daily brief")).toContain("no rule or proposal of yours");
  expect(ask(BEN, "remove room daily brief")).toContain("Only a moderator");
  expect(ask(ANA, 'remove "Daily Brief"')).toContain("Removed");
  expect((await world.nudge({ action_class: "daily brief" })).decision).toBe("send");
  expect((await world.nudge({ to: room, action_class: "daily brief" })).decision).toBe("suppress");
  expect(ask(ANA, "remove room daily brief")).toContain("Removed");
  expect((await world.nudge({ to: room, action_class: "daily brief" })).decision).toBe("send");
});

test("a moderator who has left a room neither sees nor changes its rules", () => {
  const world = new World();
  const room = world.room(ANA, BEN, CAI);
  const id = idIn(world.ask(room, ANA, "!directives add room mute weather"));
  const leave = { type: "m.room.member", state_key: ANA, sender: ANA, content: { membership: "leave" } };
  world.features.rooms.apply(room, leave);
  for (const action of ["show", "remove"]) {
    expect(world.ask(world.dm(ANA), ANA, `!directives ${action} ${id}`)).toContain("no rule or proposal");
  }
});
