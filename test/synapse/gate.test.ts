import { afterAll, beforeAll, expect, test } from "vitest";
import { Bot } from "../support/bot.ts";
import { morningZone } from "../support/fixtures.ts";
import { sharedHomeserver } from "../support/homeserver.ts";
import { Person } from "../support/person.ts";
import { expectOutcome, roomWith } from "../support/steps.ts";

let ana;
let ben;
let bot;
let dm;

beforeAll(async () => {
  const server = sharedHomeserver();
  [ana, ben] = await Promise.all([Person.register(server, "ana"), Person.register(server, "ben")]);
  bot = await Bot.start(server, { admins: [ana.id, ben.id], config: { timezone: morningZone() } });
  dm = await roomWith(bot, ana, { is_direct: true });
});

afterAll(() => bot?.close());

async function rate(nudge, key, outcome) {
  await ana.react(dm, (await bot.delivered(nudge.id)).event_id, key);
  await expectOutcome(bot, nudge, outcome);
}

const nudge = (person, action_class, fields = {}) =>
  bot.nudge(person.id, `Some ${action_class}`, { action_class, ...fields });

test("at most four 👎 move a class to the digest, and nothing else with it", async () => {
  for (let round = 0; round < 4; round++) {
    await rate(await nudge(ana, "calendar"), "👍", "accepted");
    const weather = await nudge(ana, "weather");
    if (weather.decision === "send") await rate(weather, "👎", "dismissed");
  }
  expect(await nudge(ana, "weather")).toMatchObject({ decision: "digest", outcome: "not_sent" });

  const others = [
    await nudge(ana, "calendar"),
    await nudge(ana, "parcels"),
    await nudge(ben, "weather"),
    await nudge(ana, "weather", { urgency: 0.9 }),
  ];
  expect(others.map(({ decision }) => decision)).toEqual(["send", "send", "send", "send"]);
  await Promise.all(others.map(({ id }) => bot.delivered(id)));

  await ana.say(dm, "!why weather");
  await ana.waitForMessage(dm, "would go in the digest");
  await ana.say(dm, "!directives add always send weather");
  await expect.poll(async () => (await nudge(ana, "weather")).decision).toBe("send");
});

test("a reminder outlives kill -9 and arrives once", async () => {
  await ana.say(dm, "!remind in 5 seconds take the tea out");
  await ana.waitForMessage(dm, "I will remind you");
  await bot.kill();
  await bot.start();
  await ana.waitForMessage(dm, "⏰ take the tea out");
  await ana.say(dm, "!remind list");
  await ana.waitForMessage(dm, "You have no reminders");
  expect((await ana.messages(dm)).filter(({ content }) => content.body.includes("⏰"))).toHaveLength(1);
});
