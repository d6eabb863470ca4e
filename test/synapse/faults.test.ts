import { execFileSync, spawn } from "node:child_process";
import { openSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Child } from "../../scripts/synapse/child.ts";
import { freePort } from "../../scripts/synapse/free-port.ts";
import { createAppservice } from "../support/appservice.ts";
import { EncryptedPerson } from "../support/encrypted-person.ts";
import { createBot, startBot, startProxy } from "../support/fixtures.ts";
import { Synapse } from "../support/homeserver.ts";
import { Person } from "../support/person.ts";
import { deliver, expectBothWays, expectOutcome, nudgesIn, roomWith, URGENT } from "../support/steps.ts";
import { until } from "../support/until.ts";

const [registered, frozen, relayed] = await Promise.all([1, 2, 3].map(() => createAppservice()));
let server;
let ana;
beforeAll(async () => {
  server = await Synapse.start({ registrations: [registered.path, frozen.path, relayed.path] });
  ana = await EncryptedPerson.register(server, "ana");
});
afterAll(() => Promise.all([ana.close(), server.close()]));

/** With a limit of 0 the kernel fails every write of this one process to a file, as a full disk would. */
function limitFileSize(pid, limit) {
  execFileSync("prlimit", ["--pid", String(pid), `--fsize=${limit}:`]);
}

test.for([
  { mode: "a bot user", appservice: undefined },
  { mode: "an appservice", appservice: registered },
])("as $mode, a full disk acknowledges nothing, and loses nothing", async ({ appservice }) => {
  const proxy = await startProxy(server);
  const bot = await startBot(proxy, { admins: [ana.id], appservice });
  const room = await roomWith(bot, ana, { encrypted: true });
  const rated = await deliver(bot, room, "Rated");
  proxy.inject(/\/send\/m.room.encrypted/, 502, Number.POSITIVE_INFINITY);
  await bot.nudge(room, "Waiting", URGENT);
  await bot.nudge(room, "Scheduled", { ...URGENT, send_at: new Date(Date.now() + 2000).toISOString() });

  limitFileSize(bot.pid, 0);
  proxy.heal();
  const [requestsBefore, logBefore] = [proxy.requests.length, bot.log.length];
  const refused = { to: room, text: "Refused", action_class: "test", key: "once", ...URGENT };
  expect(await bot.call("/v1/nudges", refused)).toMatchObject({ status: 503 });
  expect(await bot.call("/hooks/generic", { text: "Hook" })).toMatchObject({ status: 503 });
  // A new room key, which the homeserver forgets as soon as the bot's next sync acknowledges it.
  await ana.discardSession(room);
  await ana.reply(room, rated.event_id, "+");
  await ana.say(room, "!remind list");
  if (appservice) {
    const events = (await ana.call("GET", `/rooms/${room}/messages?dir=b&limit=1`)).chunk;
    const { status } = await fetch(`${appservice.url}/_matrix/app/v1/transactions/1`, {
      method: "PUT",
      headers: { authorization: `Bearer ${appservice.hsToken}` },
      body: JSON.stringify({ events }),
    });
    expect(status).toBe(503);
  }
  const syncs = () => proxy.requests.slice(requestsBefore).filter(({ line }) => line.includes("/sync"));
  await until("the bot to have tried for a while", () => syncs().length >= 5);

  expect(await bot.read(rated.id)).toMatchObject({ outcome: "pending" });
  expect(await bot.call("/healthz")).toMatchObject({
    status: 503,
    body: { problem: expect.stringContaining("disk") },
  });
  expect(proxy.requests.length - requestsBefore).toBeLessThan(60);
  expect(bot.log.slice(logBefore).split("\n").length).toBeLessThan(20);

  limitFileSize(bot.pid, "unlimited");
  await expectOutcome(bot, rated, "accepted");
  await expect.poll(async () => (await bot.call("/healthz")).status).toBe(200);
  await bot.delivered((await bot.call("/v1/nudges", refused)).body.id);
  await bot.kill();
  await bot.start();
  await expectBothWays(bot, ana, room);
  expect((await nudgesIn(room, ana)).slice(0, -1).sort()).toEqual([
    "Rated",
    "Refused",
    "Scheduled",
    "Waiting",
  ]);
  const answers = (await ana.messages(room)).filter(({ content }) => content.body.includes("no reminders"));
  expect(answers).toHaveLength(1);
});

test("a log file on the full disk stops nothing, and goes on when there is room", async () => {
  const bot = await createBot(server, { admins: [ana.id] });
  const log = join(bot.folder, "log");
  const run = spawn(process.execPath, [process.env.NUDGELOOP_TEST_MAIN, "run", "-c", bot.configPath], {
    stdio: ["ignore", openSync(log, "a"), "ignore"],
  });
  onTestFinished(() => run.kill("SIGKILL"));
  const record = async () => (await bot.call("/v1/nudges/log", { action_class: "test", sent: false })).status;
  await expect.poll(record).toBe(201);

  limitFileSize(run.pid, 0);
  expect([await record(), await record()]).toEqual([503, 503]);
  limitFileSize(run.pid, "unlimited");
  expect(await record()).toBe(201);
  await expect.poll(() => readFileSync(log, "utf8")).toContain("can be written again");
});

test("a start on a full disk is refused in one sentence", async () => {
  const bot = await createBot(server, { admins: [ana.id] });
  const command = [process.execPath, process.env.NUDGELOOP_TEST_MAIN, "run", "-c", bot.configPath];
  const run = new Child("prlimit", ["--fsize=0", ...command], { cwd: bot.folder });
  expect(await run.exited).toBe(1);
  expect(run.output).toMatch(/^nudgeloop: Cannot write to .*disk full.*\n$/);
});

test("what Synapse drops from an appservice's queue when it restarts still counts, in its order", async () => {
  const ben = await Person.register(server, "ben");
  const bot = await startBot(server, { admins: [ben.id], appservice: frozen });
  const [busy, quiet] = [await roomWith(bot, ben), await roomWith(bot, ben)];
  const [first, second] = [await deliver(bot, busy, "First"), await deliver(bot, quiet, "Second")];

  process.kill(bot.pid, "SIGSTOP");
  await ben.say(busy, "This transaction hangs, and what follows waits in Synapse's memory");
  const reply = await ben.reply(busy, first.event_id, "-");
  await ben.react(quiet, second.event_id, "🤷");
  await server.restart();
  process.kill(bot.pid, "SIGCONT");
  await ben.edit(busy, reply, "+");

  await expectOutcome(bot, first, "accepted");
  await expectOutcome(bot, second, "irrelevant");
});

test("an event that Synapse keeps back as its backlog ends still counts", async () => {
  const port = await freePort();
  // A ping makes Synapse try again at once, so one refusal would not be sure to make the event late.
  const isTooFresh = ({ content, unsigned }) => content.body === "Held up" && unsigned.age < 1500;
  // The race inside Synapse cannot be brought about at will, so a relay causes the backlog and keeps a reply back.
  const relay = createServer(async (request, response) => {
    const [{ method, url, headers }, body] = [request, await text(request)];
    if (JSON.parse(body).events?.some(isTooFresh)) {
      response.statusCode = 503;
    } else if (!body.includes("Not relevant")) {
      const forwarded = { method, body, headers: { authorization: headers.authorization } };
      response.statusCode =
        (await fetch(`http://127.0.0.1:${port}${url}`, forwarded).catch(() => null))?.status ?? 502;
    }
    response.end("{}");
  }).listen(Number(new URL(relayed.url).port), "127.0.0.1");
  onTestFinished(() => relay.close().closeAllConnections());
  const ben = await Person.register(server, "ben");
  const matrix = {
    homeserver: server.url,
    user_id: relayed.userId,
    appservice: { registration: relayed.path, port },
  };
  const bot = await startBot(server, { admins: [ben.id], appservice: relayed, config: { matrix } });
  const room = await roomWith(bot, ben);
  const nudge = await deliver(bot, room, "Stretch");

  await ben.reply(room, nudge.event_id, "Held up");
  await expect.poll(async () => (await bot.read(nudge.id)).reply_text).toBe("Held up");
  await ben.reply(room, nudge.event_id, "Not relevant");

  await expectOutcome(bot, nudge, "irrelevant");
});

function overwriteTable(file, table) {
  const db = new Sqlite(file);
  const size = db.pragma("page_size", { simple: true });
  const page = db.prepare("SELECT rootpage FROM sqlite_schema WHERE name = ?").pluck().get(table);
  db.close();
  writeFileSync(file, readFileSync(file).fill("?", (page - 1) * size, page * size));
}

test("a damaged or newer database is refused untouched, and an intact copy starts again", async () => {
  const bot = await startBot(server, { admins: [ana.id] });
  const room = await roomWith(bot, ana);
  await bot.stop();
  const file = join(bot.dataDir, "nudgeloop.db");
  const intact = readFileSync(file);
  const damaged = /^nudgeloop: .*is damaged.*nudgeloop restore.*\n$/m;

  for (const [spoil, complaint] of [
    [() => writeFileSync(file, Buffer.from(intact).fill("?", 0, 100)), damaged],
    [() => writeFileSync(file, intact.subarray(0, intact.length / 2)), damaged],
    [() => overwriteTable(file, "seen_events"), damaged],
    [() => overwriteTable(file, "nudges"), damaged],
    [() => new Sqlite(file).exec("PRAGMA user_version = 999").close(), /newer nudgeloop/],
  ]) {
    spoil();
    const spoilt = readFileSync(file);
    const run = bot.spawn();
    await until(
      "the bot to end or to start",
      () => run.process.exitCode !== null || run.output.includes("Listening"),
    );
    expect(run.output).toMatch(complaint);
    expect(await run.exited).toBe(1);
    expect(readFileSync(file).equals(spoilt)).toBe(true);
    writeFileSync(file, intact);
  }
  await bot.start();
  await expectBothWays(bot, ana, room);
});

test("with its clock a year ahead, a year behind and right again, the bot sends once and is understood", async () => {
  vi.stubEnv("NODE_OPTIONS", `--import=${new URL("../faults/jumping-clock.mjs", import.meta.url)}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const proxy = await startProxy(server);
  const bot = await startBot(proxy, { admins: [ana.id] });
  const room = await roomWith(bot, ana, { encrypted: true });
  const yearsOff = async () => {
    const { created_at } = await bot.nudge(room, "Only asking", { dry_run: true });
    return Math.round((Date.parse(created_at) - Date.now()) / (365 * 24 * 3600 * 1000)) + 0;
  };

  for (const years of [1, -1, 0]) {
    proxy.inject(/\/send\/m.room.encrypted/, "lost-answer");
    const nudge = await bot.nudge(room, `Before ${years}`, URGENT);
    process.kill(bot.pid, "SIGUSR2");
    await expect.poll(yearsOff).toBe(years);
    await ana.reply(room, (await bot.delivered(nudge.id)).event_id, "+");
    await expectOutcome(bot, nudge, "accepted");
  }
  const firstLines = (await nudgesIn(room, ana)).map((body) => body.split("\n")[0]);
  expect(firstLines).toEqual(["Before 1", "Before -1", "Before 0"]);
});
