import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { violationsAt } from "../../src/skills/validate.ts";
import { nudgeloop as run } from "../cli/terminal.ts";
import { PROJECT, scratch, skillFile } from "./shelf.ts";

async function nudgeloop(...args) {
  const { code, stdout } = await run(["skills", ...args]);
  return { code, out: stdout };
}

test("a skill's words cannot steer the terminal", async () => {
  const { add, write, folder, path } = scratch();
  add("mine", "notes", { description: '"Notes\\e[2J"', body: "Write\u001b[2J" });
  const matrix = { homeserver: "http://127.0.0.1:1", user_id: "@bot:test", password: "x" };
  const skills = { dirs: [folder], activate: ["notes"] };
  write("config.yaml", JSON.stringify({ matrix, admins: ["@ana:test"], skills }));
  expect((await nudgeloop("list", "--dir", folder)).out).toContain("Notes [2J");
  expect((await nudgeloop("prompt", "-c", path("config.yaml"))).out).toContain("Write [2J");
});

test("list --dir reads only that folder, and names what it skipped", async () => {
  const { add, write, path, folder } = scratch();
  add(".", "notes");
  write("bad/SKILL.md", "# Notes");
  expect(JSON.parse((await nudgeloop("list", "--dir", folder, "--json")).out)).toMatchObject({
    skills: [{ name: "notes", description: "About notes.", location: path("notes/SKILL.md") }],
    problems: [{ path: path("bad/SKILL.md"), message: expect.stringContaining("no frontmatter") }],
  });
  await expect(nudgeloop("list", "--dir", path("typo"))).rejects.toThrow("is not a folder");
});

test("list with a configuration says why a skill is not offered", async () => {
  const { add, write, path } = scratch();
  add("data/skills", "notes");
  add(PROJECT, "deploy");
  const matrix = { homeserver: "http://127.0.0.1:1", user_id: "@bot:example.org", password: "secret" };
  const skills = { project: "project", disabled: ["morning-plan"] };
  write("config.yaml", JSON.stringify({ matrix, admins: ["@ana:example.org"], skills }));
  const { out } = await nudgeloop("list", "-c", path("config.yaml"));
  expect(out).toMatch(/^notes +About notes/m);
  expect(out).toMatch(/deploy\/SKILL.md\n {2}It is withheld/);
  expect(out).toMatch(/morning-plan\/SKILL.md\n {2}It is disabled/);
});

test("list never writes to the bot's database", async () => {
  const { write, path } = scratch();
  const matrix = { homeserver: "http://127.0.0.1:1", user_id: "@bot:example.org", password: "secret" };
  write("config.yaml", JSON.stringify({ matrix, admins: ["@ana:example.org"] }));
  write("data/nudgeloop.db", "");
  expect((await nudgeloop("list", "-c", path("config.yaml"))).out).toContain("9 skills");
  expect(statSync(path("data/nudgeloop.db")).size).toBe(0);
});

test("prompt prints nothing for no skills, and the catalog and reminders otherwise", async () => {
  const { add, folder } = scratch();
  expect((await nudgeloop("prompt", "--dir", folder)).out).toBe("");
  add(".", "notes");
  const { out } = await nudgeloop(
    "prompt",
    "--dir",
    folder,
    "--task",
    "sort all mail",
    "--context-used",
    "50%",
  );
  expect(out).toMatch(/<name>notes<\/name>.*Start a ledger.*50% full/s);
});

test("the bundled skills meet the specification", async () => {
  expect(await nudgeloop("validate", "skills")).toEqual({
    code: 0,
    out: "9 skills checked: 9 valid, 0 not.\n",
  });
});

test("validate fails with what, why and how to fix, and never passes an empty folder", async () => {
  const { add, path, folder } = scratch();
  await expect(nudgeloop("validate", "--dir", folder)).rejects.toThrow("holds no SKILL.md");
  add(".", "My_Notes");
  const { code, out } = await nudgeloop("validate", path("My_Notes/SKILL.md"));
  expect(code).toBe(1);
  expect(out).toMatch(/My_Notes is not allowed.\n +Why: .*lowercase.*\n +Fix: .* my-notes\./);
});

test.each([
  [
    "заметки",
    skillFile("заметки", { description: "🌱".repeat(1024), extra: "metadata:\n  version: 1.0\n" }),
    [],
  ],
  ["a", skillFile("b"), ["The name b differs from its folder's, a."]],
  ["a--b", skillFile("a--b"), ["The name a--b is not allowed."]],
  ["a-", skillFile("a-"), ["The name a- is not allowed."]],
  ["a".repeat(65), skillFile("a".repeat(65)), ["name has 65 characters."]],
  ["a", "---\nlicense: MIT\n---\n", ["name is missing.", "description is missing."]],
  ["a", skillFile("a", { description: '""' }), ["description is empty."]],
  ["a", skillFile("a", { description: "x".repeat(1025) }), ["description has 1025 characters."]],
  ["a", skillFile("a", { description: "When: now" }), ["The value of description is not valid YAML."]],
  [
    "a",
    skillFile("a", { extra: `compatibility: ${"x".repeat(501)}\n` }),
    ["compatibility has 501 characters."],
  ],
  ["a", skillFile("a", { extra: "allowed-tools: [Read]\n" }), ["allowed-tools is not text."]],
  ["a", skillFile("a", { extra: "version: 1\n" }), ["version is not a known field."]],
  ["a", skillFile("a", { extra: "metadata:\n  x:\n    y: z\n" }), ["metadata.x is not a string."]],
  ["a", `\n${skillFile("a")}`, ["Something comes before the frontmatter."]],
  ["a", skillFile("a").replaceAll(" ", "\u00a0"), ["The frontmatter has no-break spaces."]],
  ["a", "# Notes", ["It cannot be read as a skill."]],
])("strict validation, case %#", (name, source, expected) => {
  const { write, path } = scratch();
  write(`${name}/SKILL.md`, source);
  const violations = violationsAt({ folder: path(name), location: path(`${name}/SKILL.md`) });
  expect(violations.map(({ what }) => what)).toEqual(expected);
});
