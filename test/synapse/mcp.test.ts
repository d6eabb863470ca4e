import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { startConversation } from "../support/fixtures.ts";

let ana, bot, room;
beforeAll(async () => {
  ({ ana, bot, room } = await startConversation());
  return () => bot.close();
});

const TRANSPORTS = {
  http: () =>
    new StreamableHTTPClientTransport(new URL(`${bot.url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${bot.token}` } },
    }),
  stdio: () =>
    new StdioClientTransport({
      command: process.execPath,
      args: [String(process.env.NUDGELOOP_TEST_MAIN), "mcp", "-c", bot.configPath],
    }),
};

/** Once it has listed the tools, the SDK's client checks every result against its tool's schema. */
async function connect(transport: keyof typeof TRANSPORTS) {
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(TRANSPORTS[transport]());
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const use = async (name: string, input: Record<string, unknown> = {}) => {
    const { isError, content } = await client.callTool({ name, arguments: input });
    const [{ text }] = content as [{ text: string }];
    if (isError) throw new Error(text);
    return JSON.parse(text);
  };
  return { client, tools, use };
}

test.each(["http", "stdio"] as const)("an agent's whole loop runs over %s", async (transport) => {
  const { client, use } = await connect(transport);

  const { messages } = await client.getPrompt({ name: "nudgeloop" });
  expect(JSON.stringify(messages)).toContain("morning-plan");
  const skill = await use("activate_skill", { name: "morning-plan" });
  expect(skill.body).not.toBe("");

  const text = `Shall I move your run, asks ${transport}`;
  const { id } = await use("send_nudge", { to: ana.id, text, action_class: transport, skill: skill.name });
  const answer = use("get_nudge", { id, wait: 50 });
  const message = await ana.waitForMessage(room, text);
  await ana.reply(room, message.event_id, "Yes, to Friday");
  expect(await answer).toMatchObject({ reply_text: "Yes, to Friday" });

  await ana.react(room, message.event_id, "👍");
  await expect
    .poll(async () => (await use("get_proactive_feedback_stats")).stats)
    .toContainEqual(expect.objectContaining({ action_class: transport, accepted: 1 }));
});

test("an agent of the OpenClaw plugin logs as it always did, and is pointed to send_nudge", async () => {
  const { use } = await connect("http");
  const logged = await use("log_proactive_action", {
    action_class: "weather",
    sent: true,
    benefit_band: 0.4,
    cost_tokens: 120,
    urgency_at_send: 0.2,
    note: "Rain at five",
  });
  expect(JSON.stringify(logged)).toContain("send_nudge");
});

test("the tools for rules and skills answer as their schemas say", async () => {
  const { use } = await connect("http");
  await use("record_tool_sequence", { actor: "coder", tools: ["edit", "test"] });
  expect(await use("list_directives")).toMatchObject({ directives: [] });
  const { skills } = await use("list_skills", { query: "morning" });
  const file = await use("read_skill_file", { name: skills[0].name, path: "SKILL.md" });
  expect(file.content).toContain(`name: ${skills[0].name}`);
});

test("an agent on stdio hears that the bot is down, and carries on once it is back", async () => {
  const { use } = await connect("stdio");
  await bot.stop();
  await expect(use("list_skills")).rejects.toThrow("Start it with `nudgeloop run`");
  await bot.start();
  expect((await use("list_skills")).total).toBeGreaterThan(0);
});
