import { SECOND } from "../../src/base/time/clock.ts";
import type { Client } from "../../src/client/client.ts";
import type { Host, TurnContext } from "./host.ts";
import type { Memory } from "./memory.ts";
import type { Turns } from "./turns.ts";

/** The bot's own constant would bring zod into the plugin. */
export const MAX_CLASS_LENGTH = 64;

export interface Parts {
  host: Host;
  bot: Client;
  memory: Memory;
  turns: Turns;
}

/** OpenClaw gives a hook 15 seconds, and then goes on without it. */
export function promptly(seconds = 3): { signal: AbortSignal } {
  return { signal: AbortSignal.timeout(seconds * SECOND) };
}

/** The name under which an agent's habits and rules are kept. */
export function actorOf({ agentId = "main" }: TurnContext): string {
  return agentId;
}
