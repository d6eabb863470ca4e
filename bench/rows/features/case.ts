import { match, ok } from "node:assert";
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { MINUTE } from "../../../src/base/time/clock.ts";
import type { BareBot } from "../../support/bare-bot.ts";

const PROGRAM = fileURLToPath(new URL("../../../dist/bin.cjs", import.meta.url));

/** What is timed, by the name of the interface. Each can be run again and again. */
export type Ways = Record<string, () => unknown>;

export interface Case {
  name: string;
  /** The smaller of the two. */
  size: number;
  unit: string;
  prepare(bot: BareBot, size: number): Ways | Promise<Ways>;
}

export function times<Item>(amount: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: amount }, (_, index) => make(index));
}

export function sendByHttp(bot: BareBot, nudge: object): Promise<string> {
  return bot.client.send("POST", "/v1/nudges", JSON.stringify(nudge));
}

export function toolCall(name: string, input: object): string {
  return JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } });
}

export async function callTool<Result>(bot: BareBot, name: string, input: object): Promise<Result> {
  const answer = await bot.client.send("POST", "/mcp", toolCall(name, input));
  const { result } = JSON.parse(answer);
  ok(result?.structuredContent, answer);
  return result.structuredContent;
}

/** Runs the built program, and returns what it printed. */
export async function runCommand({ url, token }: BareBot, args: string[]): Promise<string> {
  const env = { ...process.env, NUDGELOOP_URL: url, NUDGELOOP_TOKEN: token };
  return (await promisify(execFile)(process.execPath, [PROGRAM, ...args], { env })).stdout;
}

/** Makes each way last until its messages are rendered, and checks them. A minute passes, so none makes a flood. */
export function untilShown(bot: BareBot, expected: RegExp, ways: Ways): Ways {
  const finish = (work: () => unknown) => async (): Promise<void> => {
    await work();
    const bodies = bot.deliver(MINUTE).map(({ body }) => body);
    match(bodies.join("\n"), expected);
  };
  return Object.fromEntries(Object.entries(ways).map(([name, work]) => [name, finish(work)]));
}
