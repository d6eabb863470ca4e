import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { createAppservice } from "../support/appservice.ts";
import { EncryptedPerson } from "../support/encrypted-person.ts";
import { createBot, forThisTest } from "../support/fixtures.ts";
import { callMatrix, register, Synapse, sharedHomeserver, unique, userIdOf } from "../support/homeserver.ts";

const server = sharedHomeserver();
const admins = [userIdOf("ana")];

const configured = (options) => createBot(server, { admins, ...options });

function init(bot, ...args) {
  const where = ["--homeserver", server.url, "--port", new URL(bot.url).port];
  return bot.cli(["init", "--force", "--user", bot.id, "--admin", admins[0], ...where, ...args]);
}

async function doctor(bot) {
  const { code, stdout } = await bot.cli(["doctor", "--json"]);
  const { checks } = JSON.parse(stdout);
  return {
    code,
    ...Object.fromEntries(checks.map((check) => [check.name, `${check.status}: ${check.message}`])),
  };
}

async function devicesOf({ accessToken }) {
  const { devices } = await callMatrix(server, accessToken, "GET", "/devices");
  return devices.map(({ device_id }) => device_id).sort();
}

it("init refuses a wrong password, and neither it nor doctor leaves a device behind", async () => {
  const account = await register(server, unique("nudgeloop"));
  const bot = await configured({ account });
  expect(await init(bot, "--password", "wrong")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("refused that password"),
  });
  // Synapse lets this spelling log in, but the bot would not know its own messages.
  const shouted = ["--user", bot.id.replace("nudgeloop", "Nudgeloop"), "--password", account.password];
  expect((await init(bot, ...shouted)).stderr).toContain(`belong to ${bot.id}`);
  expect(readFileSync(bot.configPath, "utf8")).toContain(bot.token);

  expect(await init(bot, "--password", account.password)).toMatchObject({ code: 0 });
  expect(await doctor(bot)).toMatchObject({
    code: 0,
    login: expect.stringContaining("accepts the password"),
    encryption: "ok: The next start sets it up.",
    bot: expect.stringContaining("not running"),
  });
  expect(await bot.cli(["health"])).toMatchObject({ code: 1 });
  expect(await devicesOf(account)).toEqual([account.deviceId]);
});

it.each(["password", "access_token"])("doctor does not disturb a bot that runs by %s", async (login) => {
  const account = await register(server, unique("nudgeloop"));
  const ana = forThisTest(await EncryptedPerson.register(server, "ana"));
  const bot = await configured({ account, login, admins: [ana.id] });
  await bot.start();
  const devices = await devicesOf(account);
  const well = { code: 0, encryption: "ok: The bot's device is cross-signed." };

  expect(await doctor(bot)).toMatchObject({ ...well, bot: expect.stringContaining("is healthy") });
  expect(await bot.cli(["health"])).toMatchObject({ code: 0, stdout: "healthy\n" });
  await bot.nudge(ana.id, "Still here");
  expect(await ana.waitForMessage(await ana.acceptInvite(), "Still here")).toMatchObject({ encrypted: true });
  expect(bot.log).not.toMatch(/"level":[45]0/);

  await bot.kill();
  expect(await doctor(bot)).toMatchObject(well);
  expect(await devicesOf(account)).toEqual(devices);
});

it("doctor tries the password once the session has ended, and notices another account's data", async () => {
  const account = await register(server, unique("nudgeloop"));
  const bot = await configured({ account });
  await bot.start();
  await bot.stop();
  await callMatrix(server, account.accessToken, "POST", "/logout/all", {});
  expect(await doctor(bot)).toMatchObject({
    code: 0,
    login: expect.stringContaining("accepts the password"),
  });

  const { matrix } = loadConfig(bot.configPath);
  await bot.configure({ matrix: { ...matrix, password: "wrong" } });
  expect(await doctor(bot)).toMatchObject({ code: 1, login: expect.stringContaining("matrix.password") });
  await bot.configure({ matrix: { ...matrix, user_id: userIdOf("other") } });
  expect((await doctor(bot)).login).toContain(`The data folder belongs to ${bot.id}`);
});

it("with an identity from elsewhere, init and doctor name the reset, which mends it", async () => {
  const account = await register(server, unique("nudgeloop"));
  const bot = await configured({ account, login: "access_token" });
  await bot.start();
  await bot.stop();
  expect(await init(bot, "--access-token", account.accessToken)).toMatchObject({ code: 0 });
  rmSync(bot.dataDir, { recursive: true });

  expect((await doctor(bot)).encryption).toMatch(/^problem: .*token of a new login/);
  expect((await init(bot, "--access-token", account.accessToken)).stderr).toContain("token of a new login");

  expect((await init(bot, "--password", account.password)).stdout).toContain("encryption reset");
  expect((await doctor(bot)).encryption).toMatch(/^problem: .*nudgeloop encryption reset/);
  expect(await bot.cli(["encryption", "reset"])).toMatchObject({ code: 0 });
  expect(await doctor(bot)).toMatchObject({ code: 0, encryption: "ok: The bot's device is cross-signed." });
});

it("Synapse takes the registration that init writes, and doctor says until then what is missing", async () => {
  const appservice = await createAppservice();
  const bot = await configured({ appservice });
  expect(await init(bot, "--appservice", appservice.url)).toMatchObject({ code: 0 });
  expect((await doctor(bot)).login).toMatch(/^problem: .*app_service_config_files/);

  const synapse = forThisTest(
    await Synapse.start({ registrations: [join(bot.folder, "registration.yaml")] }),
  );
  writeFileSync(bot.configPath, readFileSync(bot.configPath, "utf8").replace(server.url, synapse.url));
  expect(await doctor(bot)).toMatchObject({ code: 0, encryption: "ok: The next start sets it up." });

  await bot.start();
  expect(await doctor(bot)).toMatchObject({
    code: 0,
    encryption: "ok: The bot's device is cross-signed.",
    bot: expect.stringContaining("is healthy"),
  });
});
