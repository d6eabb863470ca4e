import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { loadConfig } from "../../src/config/load.ts";

const folder = mkdtempSync(join(tmpdir(), "nudgeloop-config-"));
afterAll(() => rmSync(folder, { recursive: true }));

const MINIMAL = `matrix:
  homeserver: http://127.0.0.1:8008
  user_id: "@bot:test"
  password: hunter2
admins: ["@ana:test"]
`;

function load(text, env = {}) {
  const path = join(folder, "config.yaml");
  writeFileSync(path, text);
  return loadConfig(path, env);
}

it("fills in safe defaults, with paths from the file's folder", () => {
  expect(load(MINIMAL)).toMatchObject({
    allow: [],
    data_dir: join(folder, "data"),
    http: { host: "127.0.0.1", port: 8440, tokens: [] },
    feedback: { ignore_after: 86_400_000 },
    gate: { daily_budget: 20, digest_at: 18 * 60 },
    skills: { dirs: [join(folder, "data", "skills")] },
  });
});

it("reads the same with a BOM, CRLF and blank lines", () => {
  expect(load(`\uFEFF\r\n${MINIMAL.replaceAll("\n", "\r\n\r\n")}`)).toEqual(load(MINIMAL));
});

it("reads the same with a lone CR for each line end", () => {
  expect(load(MINIMAL.replaceAll("\n", "\r"))).toEqual(load(MINIMAL));
});

it.each(["", "Nowhere/Land"])("asks for a time zone when TZ is %j", (zone) => {
  vi.stubEnv("TZ", zone);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => load(MINIMAL)).toThrow(/Set timezone in .*config\.yaml/);
  expect(load(`${MINIMAL}timezone: Europe/Berlin`).timezone).toBe("Europe/Berlin");
});

it("takes a secret from the environment, and names a variable that is not set", () => {
  const text = MINIMAL.replace("hunter2", ["$", "{BOT_PASSWORD}"].join(""));
  expect(load(text, { BOT_PASSWORD: "12345" }).matrix.password).toBe("12345");
  expect(() => load(text)).toThrow(/line 4: .*BOT_PASSWORD is not set/);
});

it.each([
  ["gate: { daily_budgett: 5 }", /gate\.daily_budgett: unknown key/],
  ["gate: { digest_at: 25:00 }", /gate\.digest_at: expected a time of day/],
  ["feedback: { ignore_after: 24 }", /feedback\.ignore_after: expected a duration/],
  ["feedback: { ignore_after: 2 fortnights }", /feedback\.ignore_after/],
  ["feedback: { ignore_after: 5w }", /feedback\.ignore_after: must be at most 30 days/],
  ["timezone: Berlin", /timezone: expected a time zone/],
  ["http: { tokens: [{ name: a, token: short }] }", /http\.tokens\.0\.token/],
  ["allow: [*:example.org]", /line 6: .*needs quotes/],
  ["allow: [@ben:test]", /line 6: .*needs quotes/],
  ["data_dir:\u00a0./data", /line 6: .*no-break spaces/],
  ["http:\n  tokens:\n    - default_to: #home:test\n      name: a", /line 8: .*starts with # needs quotes/],
  ["http:\n  tokens:\n    - to:\n        - #home:test\n", /line 9: .*starts with # needs quotes/],
  ["feedback: { words: { accepted: [+1] } }", /accepted\.0: .*put it in quotes/],
  ['data_dir: ""', /data_dir: must not be empty/],
  ['allow: ["@*:test"]', /allow\.0: expected @user:server, \*:server/],
  ['allow: ["*:*.test"]', /allow\.0: expected/],
  ["http: { tokens: [{ name: a, token: $NUDGELOOP_HOMEASSISTANT_TOKEN }] }", /token: is a variable's name/],
  ["admins: []", /line 6: .*duplicate key/],
])("refuses %j by name", (line, message) => {
  expect(() => load(MINIMAL + line)).toThrow(message);
});

it("says what to do with a file that is not UTF-8", () => {
  expect(() => load(Buffer.from(`\uFEFF${MINIMAL}`, "utf16le"))).toThrow("Save it as UTF-8");
});

it("quotes no secret in an error", () => {
  expect(() => load(MINIMAL.replace("hunter2", '"hunter2'))).toThrow(/^(?!.*hunter2).*not valid YAML/s);
});
