import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createAppservice } from "../support/appservice.ts";
import { Bot } from "../support/bot.ts";
import { Synapse } from "../support/homeserver.ts";
import { Person } from "../support/person.ts";
import { FaultProxy } from "../support/proxy.ts";
import { deliver, expectOutcome, nudgesIn, roomWith, silence, URGENT } from "../support/steps.ts";

const appservice = await createAppservice();
let server;
beforeAll(async () => {
  server = await Synapse.start({ registrations: [appservice.path] });
});
afterAll(() => server.close());

describe.each(["bot", "appservice"])("as %s", (mode) => {
  let ana;
  let bot;
  let proxy;
  beforeAll(async () => {
    ana = await Person.register(server, "ana");
    proxy = await FaultProxy.start(server);
    const options = { admins: [ana.id], appservice: mode === "appservice" ? appservice : undefined };
    bot = await Bot.start(proxy, options);
  });
  afterAll(async () => {
    await bot.close();
    await proxy.close();
  });

  const membership = async (room, viewer = ana) =>
    (await viewer.call("GET", `/rooms/${room}/state/m.room.member/${bot.id}`)).membership;
  const causeOf = async (nudge) => {
    await expectOutcome(bot, nudge, "not_sent");
    return JSON.stringify(await bot.read(nudge.id));
  };
  /** Once it has counted this reaction, the bot has heard of all that came before. */
  const caughtUp = async () => {
    const room = await roomWith(bot, ana);
    const nudge = await deliver(bot, room, "Ping");
    await ana.react(room, nudge.event_id, "👍");
    await expectOutcome(bot, nudge, "accepted");
  };

  test("a stranger's invite is declined, and they are told why", async () => {
    const stranger = await Person.register(server, "stranger");
    const room = await stranger.createRoom({ invite: [bot.id] });

    await expect.poll(() => membership(room, stranger)).toBe("leave");
    expect((await stranger.timeline(room)).at(-1).content.reason).toContain("“allow”");
  });

  test("a command from before the bot joined is not run", async () => {
    const room = await ana.createRoom();
    await ana.say(room, "!help why");
    await ana.invite(room, bot.id);
    await ana.waitForMember(room, bot.id);
    await ana.say(room, "!help stats");

    await ana.waitForMessage(room, /^!stats:/);
    expect(JSON.stringify(await ana.messages(room))).not.toContain("!why:");
  });

  test.each(["10", "11", "12"])(
    "in room version %s, redacting a reaction takes it back",
    async (room_version) => {
      const room = await roomWith(bot, ana, { room_version });
      const nudge = await deliver(bot, room, "Stretch");
      const reaction = await ana.react(room, nudge.event_id, "👎");
      await expectOutcome(bot, nudge, "dismissed");

      await ana.redact(room, reaction);

      await expectOutcome(bot, nudge, "pending");
    },
  );

  test("a nudge that waits during an upgrade, and any sent to the old id, go to the new room", async () => {
    const old = await roomWith(bot, ana, { room_version: "10" });
    const { replacement_room: next } = await ana.call("POST", `/rooms/${old}/upgrade`, { new_version: "12" });
    const waiting = await bot.nudge(old, "Waiting", URGENT);

    await ana.invite(next, bot.id);

    await bot.delivered(waiting.id);
    await deliver(bot, old, "Later");
    expect(await nudgesIn(next, ana)).toEqual(["Waiting", "Later"]);
  });

  test("a tombstone that points at an unrelated room moves nothing there", async () => {
    const room = await roomWith(bot, ana);
    const unrelated = await ana.createRoom({ preset: "public_chat" });

    await ana.setState(room, "m.room.tombstone", { body: "Moved", replacement_room: unrelated });

    await expect.poll(() => membership(unrelated)).toBe("leave");
    expect(await ana.messages(unrelated)).toEqual([]);
  });

  test("a nudge fails with its cause where the bot may not post", async () => {
    const room = await roomWith(bot, ana);
    await silence(room, ana);

    expect(await causeOf(await bot.nudge(room, "Hello", URGENT))).toContain("may not post");
  });

  test.each(["kick", "ban"])("after a %s, nudges to that room are refused", async (action) => {
    const room = await roomWith(bot, ana);
    await ana.call("POST", `/rooms/${room}/${action}`, { user_id: bot.id });
    await caughtUp();

    const { body } = await bot.call("/v1/nudges", { to: room, text: "Hello", action_class: "test" });

    expect(body.error.message).toContain("not in");
  });

  test("a DM is opened once, encrypted, even if the answer to its making is lost", async () => {
    const ben = await Person.register(server, "ben");
    proxy.inject(/createRoom/, "lost-answer");

    const nudges = await Promise.all(["One", "Two"].map((text) => bot.nudge(ben.id, text, URGENT)));

    const [first, second] = [await bot.delivered(nudges[0].id), await bot.delivered(nudges[1].id)];
    expect(second.room_id).toBe(first.room_id);
    expect(await ben.invites()).toEqual([first.room_id]);
    await ben.join(first.room_id);
    expect(await ben.messages(first.room_id)).toEqual([]);
    expect((await ben.timeline(first.room_id)).map(({ type }) => type)).toContain("m.room.encrypted");
  });

  test("someone who declines the DM is not invited again", async () => {
    const ben = await Person.register(server, "ben");
    await ben.leave((await deliver(bot, ben.id, "One")).room_id);
    await caughtUp();

    expect(await causeOf(await bot.nudge(ben.id, "Two", URGENT))).toContain("declined");
    expect(await ben.invites()).toEqual([]);
  });

  test("a DM that gains a third member gets no more personal nudges", async () => {
    const ben = await Person.register(server, "ben");
    const first = await deliver(bot, ben.id, "One");
    await ben.join(first.room_id);
    await ben.invite(first.room_id, ana.id);
    await caughtUp();

    const second = await deliver(bot, ben.id, "Two");

    expect(second.room_id).not.toBe(first.room_id);
  });
});
