import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createAppservice } from "../support/appservice.ts";
import { EncryptedPerson } from "../support/encrypted-person.ts";
import { forThisTest, startBot } from "../support/fixtures.ts";
import { Synapse } from "../support/homeserver.ts";
import { keysOf, roomWith } from "../support/steps.ts";
import { until } from "../support/until.ts";

const KILLS = 20;
const registered = await createAppservice();
let server: Synapse;

// Without the MSC options: an appservice that may sync needs none.
beforeAll(async () => {
  server = await Synapse.start({ registrations: [registered.path] });
});
afterAll(() => server.close());

test.for([
  { mode: "a bot user", appservice: undefined },
  { mode: "an appservice", appservice: registered },
])(
  `as $mode, ${KILLS} kills in mid-conversation leave nothing unreadable`,
  { timeout: 400_000 },
  async ({ appservice }) => {
    const ana = forThisTest(await EncryptedPerson.register(server, "ana"));
    const bot = await startBot(server, { admins: [ana.id], appservice });
    const room = await roomWith(bot, ana, { encrypted: true });
    // Each side starts a new room key for every message, so that kills land in key exchanges.
    await ana.setState(room, "m.room.encryption", {
      algorithm: "m.megolm.v1.aes-sha2",
      rotation_period_msgs: 1,
    });
    const keys = await keysOf(bot.id, ana);

    const nudges = [];
    const answered = new Set();
    const received = async () =>
      (await ana.messages(room)).filter(({ content }) => content.body?.startsWith("Nudge"));
    const answerNewNudges = async () => {
      for (const { event_id } of await received()) {
        if (answered.has(event_id)) continue;
        await ana.discardSession(room);
        await ana.reply(room, event_id, "+");
        answered.add(event_id);
      }
    };

    for (const moment of fc.sample(fc.noBias(fc.nat(500)), KILLS)) {
      nudges.push(await bot.nudge(room, `Nudge ${nudges.length}`, { urgency: 1 }));
      await Promise.all([answerNewNudges(), sleep(moment).then(() => bot.kill())]);
      await bot.start();
    }

    await until("every nudge to be read", () => answerNewNudges().then(() => answered.size >= nudges.length));
    expect((await received()).map(({ content }) => content.body)).toEqual(nudges.map((_, n) => `Nudge ${n}`));
    expect((await ana.timeline(room)).filter(({ type }) => type === "m.room.encrypted")).toEqual([]);
    const outcomes = () => Promise.all(nudges.map(async ({ id }) => (await bot.read(id)).outcome));
    await expect.poll(outcomes, { timeout: 90_000, interval: 500 }).toEqual(nudges.map(() => "accepted"));
    expect(await keysOf(bot.id, ana)).toEqual(keys);
  },
);
