import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import jju from "jju";
import { beforeEach, expect, test, vi } from "vitest";
import { Client } from "../../src/client/client.ts";
import { BEN, secretOf, World } from "../support/world.ts";
import { nudgeloop, scratchHome } from "./terminal.ts";

let world: World;
let home: string;
beforeEach(async () => {
  world = new World();
  home = scratchHome();
  vi.stubEnv("NUDGELOOP_URL", await world.interfaces.server.listen({ host: "127.0.0.1", port: 0 }));
  vi.stubEnv("NUDGELOOP_TOKEN", secretOf("root"));
  return () => world.interfaces.server.close();
});

const read = (file) => readFileSync(join(home, file), "utf8");
const settings = (file) => jju.parse(read(file));
const connect = (agent, ...args) => nudgeloop(["connect", agent, "--yes", ...args]);
const firstConnect = (agent, ...args) => connect(agent, "--to", BEN, ...args);

function write(file, text) {
  mkdirSync(dirname(join(home, file)), { recursive: true });
  writeFileSync(join(home, file), text);
}

const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`;
const theirHook = { hooks: [{ type: "command", command: "say done" }] };

const LIVED_IN = {
  claude: {
    ".claude/settings.json": pretty({ hooks: { Stop: [theirHook] }, model: "opus" }),
    ".claude.json": pretty({ mcpServers: { other: { command: "other" } }, numStartups: 3 }),
  },
  codex: {
    ".codex/hooks.json": pretty({ hooks: { Stop: [theirHook] } }),
    ".codex/config.toml": '# mine\nmodel = "gpt"\n\n[mcp_servers.other]\ncommand = "other"\n',
  },
  gemini: { ".gemini/settings.json": '{\n  // mine\n  "ui": { "theme": "dark" }\n}\n' },
  openclaw: {
    ".openclaw/openclaw.json":
      "{\n  // mine\n  plugins: {\n    allow: ['matrix'],\n  },\n  key: 'their-secret',\n}\n",
  },
};

test.each(Object.entries(LIVED_IN))(
  "%s: connecting twice changes nothing more, and undoing restores every byte",
  async (agent, files) => {
    for (const [file, text] of Object.entries(files)) write(file, text);
    const snapshot = () => Object.fromEntries(Object.keys(files).map((file) => [file, read(file)]));

    const { stderr } = await firstConnect(agent);
    const credentials = `.config/nudgeloop/${agent}.json`;
    const bot = new Client(settings(credentials));
    expect(await bot.send({ text: "Hello", action_class: "test" })).toMatchObject({ recipient: BEN });
    expect(statSync(join(home, credentials)).mode & 0o777).toBe(0o600);
    const connected = snapshot();
    for (const text of Object.values(connected)) expect(text).toContain(join(home, credentials));
    expect(stderr + JSON.stringify(connected)).not.toContain(settings(credentials).token);
    expect(stderr).not.toContain("their-secret");

    expect((await connect(agent)).stdout).toContain("Nothing had to change");
    expect(snapshot()).toEqual(connected);

    await connect(agent, "--undo");
    expect(snapshot()).toEqual(files);
    expect(existsSync(join(home, credentials))).toBe(false);
    await expect(bot.stats()).rejects.toMatchObject({ code: "unauthorized" });
  },
);

test("it shows the change first, and without a yes writes nothing", async () => {
  await expect(nudgeloop(["connect", "claude"])).rejects.toThrow("--yes");
  await expect(nudgeloop(["connect", "claude"], ["n\r"])).rejects.toThrow("Nothing was written");
  expect(readdirSync(home)).toEqual([]);
  const { stderr } = await nudgeloop(["connect", "claude", "--to", BEN], ["y\r"]);
  expect(stderr).toMatch(/\+ +"UserPromptSubmit".*Add the token claude.*Make these changes/s);
});

test("permission requests are hooked only on request, with time for the answer", async () => {
  await firstConnect("claude", "--ask", "120", "--long-turn", "300");
  const { hooks } = settings(".claude/settings.json");
  expect(hooks.PermissionRequest).toMatchObject([
    { hooks: [{ command: expect.stringMatching(/ --ask 120$/), timeout: 130 }] },
  ]);
  expect(hooks.Stop[0].hooks[0].command).toMatch(/ --long-turn 300$/);
  await connect("claude");
  expect(settings(".claude/settings.json").hooks).not.toHaveProperty("PermissionRequest");
});

test("the user's own hook in our group, own MCP server and link to the file all stay", async () => {
  const theirs = pretty({ mcpServers: { nudgeloop: { type: "http", url: "http://127.0.0.1:8440/mcp" } } });
  write(".claude.json", theirs);
  write("dotfiles/claude.json", "{}");
  mkdirSync(join(home, ".claude"));
  symlinkSync(join(home, "dotfiles/claude.json"), join(home, ".claude/settings.json"));
  await firstConnect("claude");
  const edited = settings("dotfiles/claude.json");
  edited.hooks.Stop[0].hooks.push(...theirHook.hooks);
  write("dotfiles/claude.json", pretty(edited));

  await connect("claude", "--undo");
  expect(settings("dotfiles/claude.json")).toEqual({ hooks: { Stop: [theirHook] } });
  expect(lstatSync(join(home, ".claude/settings.json")).isSymbolicLink()).toBe(true);
  expect(read(".claude.json")).toBe(theirs);
});

test("undoing removes what Codex added to our server, and keeps the next table's comment", async () => {
  await firstConnect("codex");
  const rest = '\n# trusted\n[projects."/app"]\ntrust_level = "trusted"\n';
  const added = 'enabled = true\n\n[mcp_servers.nudgeloop.tools.send_nudge]\napproval_mode = "approve"\n';
  write(".codex/config.toml", read(".codex/config.toml") + added + rest);
  expect((await connect("codex")).stdout).toContain("Nothing had to change");
  await connect("codex", "--undo");
  expect(read(".codex/config.toml")).toBe(rest);
});

test.each([
  ['{ "key": "their-secret" oops }', /settings\.json is not JSON in line 1\. Nothing was written\.$/],
  ["[]", /needs an object as its content/],
  ['{ "hooks": { "Stop": 3 } }', /needs a list as hooks\.Stop/],
])("settings such as %s are left alone", async (text, message) => {
  write(".claude/settings.json", text);
  await expect(firstConnect("claude")).rejects.toThrow(message);
  expect(read(".claude/settings.json")).toBe(text);
  expect(existsSync(join(home, ".config"))).toBe(false);
});

test.each([
  ["claude", ".claude/settings.json", pretty({ model: "opus" })],
  ["codex", ".codex/config.toml", 'model = "o3"\n'],
])("%s's file keeps its CRLF line ends", async (agent, file, text) => {
  write(file, text.replaceAll("\n", "\r\n"));
  await firstConnect(agent);
  expect(read(file)).toContain("nudgeloop");
  expect(read(file)).not.toMatch(/[^\r]\n/);
});

test("a file that is not UTF-8 is refused, and keeps its bytes", async () => {
  const bytes = Buffer.from(pretty({ greeting: "Grüß dich" }), "latin1");
  write(".claude/settings.json", bytes);
  await expect(firstConnect("claude")).rejects.toThrow("is not UTF-8");
  expect(readFileSync(join(home, ".claude/settings.json"))).toEqual(bytes);
});
