import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { parse } from "yaml";
import { configText } from "../../src/cli/init/templates.ts";
import { loadConfig } from "../../src/config/load.ts";
import { loadRegistration } from "../../src/config/registration.ts";
import { nudgeloop, scratchFolder } from "./terminal.ts";

const WHO = ["--user", "@bot:example.test", "--admin", "@ana:example.test"];
const WHERE = ["--homeserver", "https://matrix.example.test"];
const COMPLETE = [...WHO, ...WHERE, "--password", "hunter2"];

let folder;
let path;
beforeEach(() => {
  folder = scratchFolder();
  path = join(folder, "config.yaml");
  vi.stubEnv("NUDGELOOP_PASSWORD", undefined);
  vi.stubEnv("NUDGELOOP_ACCESS_TOKEN", undefined);
});
afterEach(() => vi.unstubAllEnvs());

const init = (args, typed?) => nudgeloop(["init", "-c", path, "--no-check", ...args], typed);
const mode = (file) => statSync(file).mode & 0o777;

it("writes a private file with a fresh token for the admin, and prints a curl line with it", async () => {
  const { stdout } = await init([...COMPLETE, "--timezone", "Asia/Tokyo", "--port", "9000"]);
  const config = loadConfig(path, {});
  expect(config).toMatchObject({
    matrix: { homeserver: "https://matrix.example.test", user_id: "@bot:example.test", password: "hunter2" },
    admins: ["@ana:example.test"],
    timezone: "Asia/Tokyo",
    http: { host: "127.0.0.1", port: 9000, tokens: [{ default_to: "@ana:example.test" }] },
  });
  expect(mode(path)).toBe(0o600);
  expect(stdout).toContain(
    `curl http://127.0.0.1:9000/v1/nudges -H 'Authorization: Bearer ${config.http.tokens[0].token}'`,
  );
  expect(stdout).not.toContain("hunter2");
});

it("asks on a terminal, asks again after a slip, and does not show the password", async () => {
  const typed = ["bot\r", " @bot:example.test \r", "@bot:example.test\r", "@ana:example.test\r"];
  const { stderr } = await init([], [...typed, "https://matrix.example.test\r", "hunter3\x7f2\r"]);
  expect(stderr).toContain("expected a user id such as");
  expect(stderr).toContain("The admin cannot be the bot itself");
  expect(stderr).not.toContain("hunter");
  expect(loadConfig(path).matrix).toMatchObject({ user_id: "@bot:example.test", password: "hunter2" });
});

it("asks for an access token after an empty password", async () => {
  const { stderr } = await init([...WHO, ...WHERE], ["\r", "syt_secret\r"]);
  expect(stderr).not.toContain("syt_secret");
  expect(loadConfig(path).matrix.access_token).toBe("syt_secret");
});

it.each(["\x03", "\x04"])("writes nothing after the key %j", async (key) => {
  await expect(init([...WHO, ...WHERE], [key])).rejects.toThrow("Stopped. Nothing was written.");
  expect(readdirSync(folder)).toEqual([]);
});

it("takes the password from the environment", async () => {
  vi.stubEnv("NUDGELOOP_PASSWORD", "12345");
  await init([...WHO, ...WHERE]);
  expect(loadConfig(path, {}).matrix.password).toBe("12345");
});

it.each([
  [[], /no terminal.*--user/],
  [WHO.slice(0, 2), /no terminal.*--admin/],
  [WHO, /no terminal.*--homeserver/],
  [[...WHO, ...WHERE], /no terminal.*NUDGELOOP_PASSWORD/],
  [[...COMPLETE, "--homeserver", "matrix.example.test"], /The homeserver: expected a URL/],
  [[...COMPLETE, "--timezone", "Berlin"], /--timezone: expected a time zone/],
  [[...COMPLETE, "--port", "http"], /--port: expected a number/],
  [[...WHO, ...WHERE, "--appservice", "8441"], /--appservice: expected a URL/],
])("refuses %j by name, and writes nothing", async (args, message) => {
  await expect(init(args)).rejects.toThrow(message);
  expect(readdirSync(folder)).toEqual([]);
});

it("replaces a file only with --force, and then makes it private and the token new", async () => {
  const first = JSON.parse((await init([...COMPLETE, "--json"])).stdout);
  chmodSync(path, 0o644);
  await expect(init(COMPLETE)).rejects.toThrow(/exists already.*--force/);
  expect(readFileSync(path, "utf8")).toContain(first.token);

  await init([...COMPLETE, "--force"]);
  expect(readFileSync(path, "utf8")).not.toContain(first.token);
  expect(mode(path)).toBe(0o600);
  expect(readdirSync(folder)).toEqual(["config.yaml"]);
});

it("says so when the file cannot be written", async () => {
  writeFileSync(path, "");
  path = join(path, "config.yaml");
  await expect(init(COMPLETE)).rejects.toThrow(/Cannot write .*config\.yaml/);
});

it("writes a registration that claims the bot's name and no other", async () => {
  const { stdout } = await init([...WHO, ...WHERE, "--appservice"]);
  const { appservice, user_id } = loadConfig(path).matrix;
  const registration = loadRegistration(appservice, user_id);
  expect(registration).toMatchObject({ isSender: false, host: "127.0.0.1", port: 8441 });
  expect(registration.asToken).not.toBe(registration.hsToken);
  expect(mode(appservice.registration)).toBe(0o600);
  expect(stdout).toContain(`app_service_config_files: ["${appservice.registration}"]`);

  const written = parse(readFileSync(appservice.registration, "utf8"));
  const claims = (user) => new RegExp(written.namespaces.users[0].regex).test(user);
  expect([user_id, "@bot:example-test", "@bot:example.test.org"].map(claims)).toEqual([true, false, false]);
  expect(Object.keys(written)).toEqual(Object.keys(parse(readFileSync("registration.yaml", "utf8"))));
});

it("keeps a registration that exists", async () => {
  writeFileSync(join(folder, "registration.yaml"), "id: bridge");
  await expect(init([...WHO, ...WHERE, "--appservice"])).rejects.toThrow("registration.yaml exists already");
});

it("writes any password so that it reads back the same", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.string({ unit: "binary" })), (password) => {
      const answers = { homeserver: "", user: "@b:x", admin: "@a:x", timezone: "UTC", port: 1 };
      expect(parse(configText({ ...answers, login: { password } }, "")).matrix.password).toBe(password);
    }),
  );
});
