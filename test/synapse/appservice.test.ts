import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { freePort } from "../../scripts/synapse/free-port.ts";
import { createAppservice } from "../support/appservice.ts";
import { createBot, startBot, startProxy } from "../support/fixtures.ts";
import { Synapse } from "../support/homeserver.ts";
import { Person } from "../support/person.ts";
import { deliver, expectOutcome, nudgesIn, roomWith, URGENT } from "../support/steps.ts";

const [restarted, forgotten, killed, asSender] = await Promise.all([
  createAppservice(),
  createAppservice(),
  createAppservice(),
  createAppservice({ asSender: true }),
]);
let server;
let ana;
beforeAll(async () => {
  server = await Synapse.start({
    registrations: [restarted, forgotten, killed, asSender].map(({ path }) => path),
  });
  ana = await Person.register(server, "ana");
});
afterAll(() => server.close());

async function isCounted(bot, room, text) {
  const nudge = await deliver(bot, room, text);
  await ana.react(room, nudge.event_id, "👍");
  await expectOutcome(bot, nudge, "accepted");
}

test("no event is lost when a restarted Synapse numbers its transactions from one again", async () => {
  const bot = await startBot(server, { admins: [ana.id], appservice: restarted });
  const room = await roomWith(bot, ana);
  await isCounted(bot, room, "Before");

  await server.restart();

  await isCounted(bot, room, "After");
});

test("a nudge whose answer was lost is not sent again, though Synapse has forgotten its transaction id", async () => {
  const proxy = await startProxy(server);
  const bot = await startBot(proxy, { admins: [ana.id], appservice: forgotten });
  const room = await roomWith(bot, ana);
  await isCounted(bot, room, "Before");
  // On another port no echo reaches the bot, so only the timeline can tell it what was sent.
  const appservice = { registration: forgotten.path, port: await freePort() };
  await bot.stop();
  await bot.configure({ matrix: { homeserver: proxy.url, user_id: bot.id, appservice } });
  proxy.inject(/^PUT .*\/send\/m\.room\./, "lost-answer");
  proxy.inject(/\/messages/, 502, Number.POSITIVE_INFINITY);
  bot.spawn();
  await expect.poll(() => bot.log).toContain("The homeserver cannot reach nudgeloop");
  const nudge = await bot.nudge(room, "Once", URGENT);
  const { event_id } = await ana.waitForMessage(room, "Once");
  await bot.kill();

  await server.restart();
  proxy.heal();
  bot.spawn();

  await expect.poll(async () => (await bot.read(nudge.id)).event_id).toBe(event_id);
  expect(await nudgesIn(room, ana)).toEqual(["Before", "Once"]);
});

test("reactions and an invite from while the appservice was dead are taken up", async () => {
  const bot = await startBot(server, { admins: [ana.id], appservice: killed });
  const room = await roomWith(bot, ana);
  const nudge = await bot.delivered((await bot.nudge(room, "Stretch")).id);
  await bot.kill();

  await ana.react(room, nudge.event_id, "👎");
  const second = await ana.createRoom({ invite: [bot.id] });
  await bot.start();

  await expectOutcome(bot, nudge, "dismissed");
  await ana.waitForMember(second, bot.id);
});

test("the bot can be the registration's own sender", async () => {
  const bot = await startBot(server, { admins: [ana.id], appservice: asSender });

  await isCounted(bot, await roomWith(bot, ana), "Hello");
});

test("the sample registration, and one that the homeserver does not know, each stop the start", async () => {
  const unknown = await createAppservice();
  const sample = { ...unknown, path: fileURLToPath(new URL("../../registration.yaml", import.meta.url)) };

  for (const [appservice, advice] of [
    [sample, "placeholder"],
    [unknown, "app_service_config_files"],
  ]) {
    const { code, stderr } = await (await createBot(server, { admins: [ana.id], appservice })).cli(["run"]);
    expect(code).not.toBe(0);
    expect(stderr).toContain(advice);
  }
});
