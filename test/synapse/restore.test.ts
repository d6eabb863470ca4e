import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createAppservice } from "../support/appservice.ts";
import { EncryptedPerson } from "../support/encrypted-person.ts";
import { forThisTest, morningZone, startBot, startProxy } from "../support/fixtures.ts";
import { Synapse } from "../support/homeserver.ts";
import { Person } from "../support/person.ts";
import { deliver, expectBothWays, expectOutcome, keysOf, roomWith } from "../support/steps.ts";
import { fixture } from "../transfer/files.ts";

const registered = await createAppservice();
let server: Synapse;

beforeAll(async () => {
  server = await Synapse.start({ registrations: [registered.path] });
});
afterAll(() => server.close());

async function succeed(bot, ...args) {
  const { code, stdout, stderr } = await bot.cli(args);
  expect(code, stderr).toBe(0);
  return stdout;
}

/** The disk dies, and the backup goes on a new one. */
async function loseDiskAndRestore(bot) {
  await bot.kill();
  await rm(bot.dataDir, { recursive: true });
  await succeed(bot, "restore", "backup.db");
  await bot.start();
}

const bodiesIn = async (person, room) => (await person.messages(room)).map(({ content }) => content.body);

test.for([
  { mode: "with a password", options: {} },
  { mode: "with an access token", options: { login: "access_token" } },
  { mode: "as an appservice", options: { appservice: registered } },
])(
  "$mode, a backup taken 100 encrypted messages earlier sends nothing twice, and both sides read on",
  { timeout: 400_000 },
  async ({ options }) => {
    const ana = forThisTest(await EncryptedPerson.register(server, "ana"));
    const bot = await startBot(server, { admins: [ana.id], config: { timezone: morningZone() }, ...options });
    const room = await roomWith(bot, ana, { encrypted: true });
    await expectBothWays(bot, ana, room);
    const { identity } = await keysOf(bot.id, ana);

    await ana.say(room, "!directives add digest news");
    await ana.waitForMessage(room, "digest news");
    const held = await bot.nudge(room, "Held", { action_class: "news" });
    const unrated = await deliver(bot, room, "Unrated");
    await ana.say(room, "!remind in 25 seconds feed the cat");
    await ana.waitForMessage(room, "I will remind you");
    const scheduled = await bot.nudge(room, "Scheduled", {
      send_at: new Date(Date.now() + 25_000).toISOString(),
    });
    await succeed(bot, "backup", "backup.db");
    expect(await bodiesIn(ana, room), "they still wait in the backup").not.toContainEqual(
      expect.stringMatching(/⏰|Scheduled/),
    );

    await ana.react(room, unrated.event_id, "👎");
    await ana.say(room, "!held send");
    const digest = await ana.waitForMessage(room, "Digest");
    await ana.reply(room, digest.event_id, "1 +");
    for (let sent = 0; sent < 50; sent++) {
      await Promise.all([
        deliver(bot, room, `Later ${sent}`),
        ana.say(room, sent === 25 ? "!stats" : "Noted"),
      ]);
    }
    await ana.waitForMessage(room, "⏰ feed the cat");
    const { event_id } = await bot.delivered(scheduled.id);
    await ana.react(room, event_id, "👍");
    await expectOutcome(bot, scheduled, "accepted");
    const before = await bodiesIn(ana, room);

    await loseDiskAndRestore(bot);
    await expectOutcome(bot, unrated, "dismissed");
    await expectOutcome(bot, held, "accepted");
    await expectOutcome(bot, scheduled, "accepted");
    const keys = await keysOf(bot.id, ana);
    expect(keys.identity).toBe(identity);
    for (const device of Object.keys(keys.devices)) await ana.waitForDevice(bot.id, device);
    await expectBothWays(bot, ana, room);
    // Timed work has had its turn once this one is out.
    await bot.nudge(room, "Last", { send_at: new Date(Date.now() + 1000).toISOString() });
    await ana.waitForMessage(room, "Last");
    expect(await bodiesIn(ana, room)).toEqual([...before, expect.stringContaining("Stretch"), "Last"]);
    expect((await ana.timeline(room)).filter(({ type }) => type === "m.room.encrypted")).toEqual([]);
  },
);

test("of the messages that waited in the backup's outbox, only the unsent go out", async () => {
  const [ana, ben] = await Promise.all([Person.register(server, "ana"), Person.register(server, "ben")]);
  const proxy = await startProxy(server);
  const bot = await startBot(proxy, { admins: [ana.id, ben.id] });
  const [hers, his] = [await roomWith(bot, ana), await roomWith(bot, ben)];
  const block = (room) => proxy.inject(new RegExp(`PUT .*${room.slice(1, 12)}.*/send/`), 502, Infinity);
  block(hers);
  block(his);
  const nudges = [await bot.nudge(hers, "For Ana"), await bot.nudge(his, "For Ben")];
  await succeed(bot, "backup", "backup.db");
  proxy.heal();
  block(his);
  await bot.delivered(nudges[0].id);
  await bot.kill();
  proxy.heal();

  await loseDiskAndRestore(bot);
  for (const { id } of nudges) await bot.delivered(id);
  const all = [...(await bodiesIn(ana, hers)), ...(await bodiesIn(ben, his))];
  expect(all.filter((body) => body.startsWith("For "))).toEqual(["For Ana", "For Ben"]);
});

test("export runs beside the bot and feeds backtest; import and restore wait for it to stop", async () => {
  const ana = await Person.register(server, "ana");
  const bot = await startBot(server, { admins: [ana.id] });
  await expectBothWays(bot, ana, await roomWith(bot, ana));
  const history = fixture("proactive-feedback.json");
  await succeed(bot, "backup", "backup.db");
  for (const refused of [await bot.cli(["import", history]), await bot.cli(["restore", "backup.db"])]) {
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("Stop it first") });
  }

  await bot.stop();
  expect(await succeed(bot, "import", history, "--recipient", ana.id)).toContain("Imported 6 nudges");
  await bot.start();
  expect((await bot.call("/v1/stats")).body.stats.map((row) => row.total_all_time)).toEqual([2, 1, 4]);

  expect(JSON.parse(await succeed(bot, "export", "all.jsonl", "--json")).exported).toEqual({ nudge: 7 });
  expect((await stat(join(bot.folder, "all.jsonl"))).mode & 0o777).toBe(0o600);
  expect((await succeed(bot, "export")).trim().split("\n")).toHaveLength(9);
  expect(JSON.parse(await succeed(bot, "backtest", "all.jsonl", "--json"))).toMatchObject({
    rows: 7,
    accepted: 2,
  });
  expect(await succeed(bot, "mine", "all.jsonl")).toContain("0 rules from 0 sequences");
});
