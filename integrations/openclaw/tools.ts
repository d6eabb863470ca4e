import type { Client } from "../../src/client/client.ts";
import type { Tool, TurnContext } from "./host.ts";
import { actorOf, MAX_CLASS_LENGTH, type Parts } from "./parts.ts";
import { expectReply } from "./replies.ts";
import { DEFINITIONS } from "./tool-definitions.ts";
import type { Estimates } from "./turns.ts";

type Input = Record<string, unknown>;

interface McpAnswer {
  result?: { structuredContent?: Input; content: { text: string }[] };
  error?: { message: string };
}

/** Offers our tools directly. Through MCP, OpenClaw would hide them behind its tool search. */
export function addTools(parts: Parts): void {
  const toolsFor = (context: TurnContext): Tool[] =>
    Object.entries(DEFINITIONS).map(([name, { description, properties, required }]) => ({
      name,
      label: name,
      description,
      parameters: { type: "object", properties, required },
      catalogMode: "direct-only",
      async execute(_id, input, signal) {
        const details = await run(name, input, context, parts, signal);
        return { content: [{ type: "text", text: JSON.stringify(details) }], details };
      },
    }));
  parts.host.registerTool(toolsFor, { names: Object.keys(DEFINITIONS) });
}

async function run(
  name: string,
  input: Input,
  context: TurnContext,
  { bot, memory, turns }: Parts,
  signal?: AbortSignal,
): Promise<Input> {
  const turn = turns.of(context);
  if (name === "log_proactive_action" && input.sent === true && turn?.isProactive) {
    // The message becomes a nudge, so a record of it here would count it twice.
    turn.estimates = estimatesOf(input);
    return { logged: true, action_class: turn.estimates.action_class };
  }
  const result = await callTool(bot, name, input, signal);
  if (name === "send_nudge" && typeof result.id === "string" && context.sessionKey) {
    const agentId = actorOf(context);
    const sessionKey = context.sessionKey.includes(":cron:") ? `agent:${agentId}:main` : context.sessionKey;
    expectReply(memory, result.id, { agentId, sessionKey });
  }
  return result;
}

/** The feedback-loop plugin takes any number and any length, and a refused message would bypass the gate. */
function estimatesOf({ action_class, benefit_band, urgency_at_send, cost_tokens, note }: Input): Estimates {
  const within = (value: unknown, most: number): number | undefined =>
    typeof value === "number" ? Math.min(Math.max(value, 0), most) : undefined;
  const cost = within(cost_tokens, 1e9);
  const name = typeof action_class === "string" && action_class.trim().slice(0, MAX_CLASS_LENGTH);
  return {
    ...(name && { action_class: name }),
    benefit_band: within(benefit_band, 1),
    urgency: within(urgency_at_send, 1),
    cost_tokens: cost && Math.round(cost),
    note: typeof note === "string" ? note.slice(0, 300) : undefined,
  };
}

async function callTool(bot: Client, name: string, input: Input, signal?: AbortSignal): Promise<Input> {
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
  const { result, error } = await bot.call<McpAnswer>("/mcp", request, { signal });
  if (result?.structuredContent) return result.structuredContent;
  throw new Error(result?.content[0]?.text ?? error?.message);
}
