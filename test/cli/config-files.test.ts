import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { configJsonSchema } from "../../scripts/schema-document.ts";
import { loadConfig, parseConfig } from "../../src/config/load.ts";
import { scratchFolder } from "./terminal.ts";

const ENV = { NUDGELOOP_PASSWORD: "hunter2", NUDGELOOP_TOKEN: "t".repeat(24) };

const read = (file) => readFileSync(file, "utf8");
const sample = read("config.sample.yaml");
const schema = configJsonSchema();
const validate = new AjvJsonSchemaValidator().getValidator(schema);
const editorAccepts = (settings) => validate(settings).valid;

/** The sample with every `# key:` line switched on. */
const uncommented = parse(sample.replace(/^( *)# ( *([a-z_]+:|# ))(?=\s|\w)/gm, "$1$2"));

/** Each setting that holds a value, as `[path, its schema]`. */
function settingsOf(node, path = []) {
  const properties = (node.items ?? node).properties;
  if (!properties) return [[path, node]];
  return Object.entries(properties).flatMap(([key, child]) => settingsOf(child, [...path, key]));
}

const settings = settingsOf(schema);
const lookUp = (root, path) =>
  path.reduce((node, key) => (Array.isArray(node) ? node[0] : node)?.[key], root);

it("config.schema.json is what `npm run schema` writes", () => {
  expect(JSON.parse(read("config.schema.json"))).toEqual(schema);
});

it("the sample shows every setting, each at its default", () => {
  expect(settings.filter(([path]) => lookUp(uncommented, path) === undefined)).toEqual([]);
  const config = loadConfig("config.sample.yaml", ENV);
  const { matrix, admins, http } = config;
  const least = { matrix, admins, http: { tokens: http.tokens } };
  expect(config).toEqual(parseConfig(least, resolve("config.sample.yaml")));
});

it("the sample's commented settings are valid too, with any one of the logins", () => {
  const { password, access_token, appservice, ...account } = uncommented.matrix;
  for (const login of [{ password }, { access_token }, { appservice }]) {
    expect(editorAccepts({ ...uncommented, matrix: { ...account, ...login } })).toBe(true);
  }
});

it("the JSON Schema refuses what the bot refuses", () => {
  const valid = parse(sample);
  expect(editorAccepts(valid)).toBe(true);
  const slips = [
    { gate: { budget: 3 } },
    { admins: ["ana"] },
    { http: { tokens: [{ name: "home", token: "short" }] } },
    { matrix: { ...valid.matrix, access_token: "too" } },
  ];
  expect(slips.filter((slip) => editorAccepts({ ...valid, ...slip }))).toEqual([]);
});

it("docs/configuration.md has a row for every setting and no other, with its default", () => {
  const rows = read("docs/configuration.md").matchAll(/^\| `([a-z_.]+)` +\| (.*?) *\|/gm);
  const documented = new Map([...rows].map(([, key, shown]) => [key, shown]));
  expect([...documented.keys()].sort()).toEqual(settings.map(([path]) => path.join(".")).sort());
  for (const [path, node] of settings.filter(([, node]) => "default" in node)) {
    expect(parse(documented.get(path.join(".")).replaceAll("`", "")), path.join(".")).toEqual(node.default);
  }
});

it("NUDGELOOP_HTTP_HOST changes where the bot listens, unless the file says", () => {
  const env = { ...ENV, NUDGELOOP_HTTP_HOST: "0.0.0.0" };
  expect(loadConfig("config.sample.yaml", env).http.host).toBe("0.0.0.0");
  const path = join(scratchFolder(), "config.yaml");
  writeFileSync(path, sample.replace("# host: 127.0.0.1", "host: 127.0.0.1"));
  expect(loadConfig(path, env).http.host).toBe("127.0.0.1");
});
