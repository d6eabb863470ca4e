import { execFileSync } from "node:child_process";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createAppservice } from "../support/appservice.ts";
import { EncryptedPerson } from "../support/encrypted-person.ts";
import { forThisTest, startBot, startProxy } from "../support/fixtures.ts";
import { callMatrix, register, Synapse, unique } from "../support/homeserver.ts";
import { expectOutcome, roomWith, silence, URGENT } from "../support/steps.ts";
import { until } from "../support/until.ts";

/** In every text that a person or a sender writes here. */
const PRIVATE = "zanzibar";
const registered = await createAppservice();
let server;
beforeAll(async () => {
  server = await Synapse.start({ registrations: [registered.path] });
});
afterAll(() => server.close());

/** What the bot has stored of its session: its own token is among it. */
function storedTokens(bot) {
  const db = new Sqlite(join(bot.dataDir, "nudgeloop.db"), { readonly: true });
  const tokens = db.prepare("SELECT value FROM matrix_session WHERE key LIKE '%token%'").pluck().all();
  db.close();
  return tokens;
}

async function converseThroughFaults(bot, proxy, ana, room) {
  for (const fault of [429, 502, "reset", "lost-answer"]) {
    for (const path of [/\/send\//, /\/sync/, /\/keys\//]) proxy.inject(path, fault);
    const nudge = await bot.nudge(room, `Fly to ${PRIVATE}`, { ...URGENT, note: PRIVATE });
    const reply = await ana.reply(room, (await bot.delivered(nudge.id)).event_id, `Not ${PRIVATE}`);
    await ana.edit(room, reply, "-");
    await expectOutcome(bot, nudge, "dismissed");
  }
  for (const text of [PRIVATE, `!${PRIVATE}`, `!timezone ${PRIVATE}`, `!remind in 2 seconds ${PRIVATE}`])
    await ana.say(room, text);
  await ana.waitForMessage(room, `⏰ ${PRIVATE}`);
}

async function sendBadRequests(bot, appservice) {
  const halfJson = `{"events": [], "text": ${PRIVATE}`;
  const requests = [
    ["POST", `${bot.url}/v1/nudges`, bot.token],
    ["POST", `${bot.url}/v1/nudges`, `wrong-${PRIVATE}`],
    ["POST", `${bot.url}/mcp`, bot.token],
    ["POST", `${bot.url}/hooks/slack/${bot.token}`, bot.token],
    ["POST", `${bot.url}/hooks/nothing/${bot.token}/%zz`, bot.token],
  ];
  if (appservice) {
    const url = `${appservice.url}/_matrix/app/v1/transactions/1?access_token=${appservice.hsToken}`;
    requests.push(["PUT", url, appservice.hsToken], ["PUT", url, `wrong-${PRIVATE}`]);
  }
  for (const [method, url, token] of requests) {
    const { ok } = await fetch(url, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: halfJson,
    });
    expect(ok).toBe(false);
  }
}

test.for([
  { mode: "a bot user", appservice: undefined },
  { mode: "an appservice", appservice: registered },
])("as $mode, no token, password or chat is in the log of a run full of failures", async ({ appservice }) => {
  const ana = forThisTest(await EncryptedPerson.register(server, "ana"));
  const account = await register(server, unique("nudgeloop"));
  const proxy = await startProxy(server);
  proxy.inject(/\/login/, "lost-answer");
  const bot = await startBot(proxy, {
    admins: [ana.id],
    appservice,
    account,
    config: { log_level: "trace" },
  });
  const secrets = [PRIVATE, bot.token, account.password, registered.asToken, registered.hsToken];
  const room = await roomWith(bot, ana);

  await converseThroughFaults(bot, proxy, ana, room);
  await ana.switchOnEncryption(room);
  await converseThroughFaults(bot, proxy, ana, room);
  await sendBadRequests(bot, appservice);

  execFileSync("prlimit", ["--pid", String(bot.pid), "--fsize=0:"]);
  await bot.call(`/hooks/generic/${bot.token}`, { text: PRIVATE });
  await ana.say(room, `!remind tomorrow ${PRIVATE}`);
  await until("the full disk to be logged", () => /SQLITE_IOERR.*\n.*SQLITE_IOERR/s.test(bot.log));
  execFileSync("prlimit", ["--pid", String(bot.pid), "--fsize=unlimited:"]);

  secrets.push(...storedTokens(bot));
  if (!appservice) await callMatrix(server, account.accessToken, "POST", "/logout/all", {});
  await silence(room, ana);
  await bot.nudge(room, `Unsendable ${PRIVATE}`, URGENT);
  await until("the failure to be logged", () => bot.log.includes("will not be sent"));
  await bot.stop();

  expect(bot.log).toContain("will be tried again");
  // Every token that Synapse issues begins with `syt_`.
  for (const secret of [...secrets, ...storedTokens(bot), "syt_"]) expect(bot.log).not.toContain(secret);
});
