import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "./client.ts";

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Each side's median. The sides take turns, each round in another order, so that a noisy moment costs them alike.
 * A first tenth of the rounds warms them up.
 */
export async function sideBySide<Side extends string>(
  rounds: number,
  sides: Record<Side, () => Promise<number>>,
): Promise<Record<Side, number>> {
  const turns = (Object.keys(sides) as Side[]).map((name) => ({ name, results: [] as number[] }));
  for (let round = -Math.ceil(rounds / 10); round < rounds; round++) {
    for (const { name, results } of turns) {
      const result = await sides[name]();
      if (round >= 0) results.push(result);
    }
    turns.push(...turns.splice(0, 1));
  }
  return Object.fromEntries(turns.map(({ name, results }) => [name, median(results)])) as Record<
    Side,
    number
  >;
}

/** The longest that the bot leaves /healthz unanswered during `work`. Chat would wait as long. */
export async function longestStall(url: string, work: () => Promise<unknown>): Promise<number> {
  const client = new Client(url);
  let longest = 0;
  let working = true;
  const probe = async (): Promise<void> => {
    for (; working; await sleep(2)) {
      longest = Math.max(longest, await millisecondsOf(() => client.send("GET", "/healthz")));
    }
  };
  const stop = (): void => {
    working = false;
  };
  await Promise.all([probe(), work().finally(stop)]);
  return longest;
}

export function figure(value: number, unit = ""): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 }) + unit;
}

export function inMilliseconds(times: Record<string, number>): Record<string, string> {
  return Object.fromEntries(Object.entries(times).map(([name, time]) => [name, figure(time, " ms")]));
}

/** Prints one line: the work, then each figure by its name. */
export function report(work: string, figures: Record<string, string>): void {
  const named = Object.entries(figures).map(([name, value]) => `${name} ${value}`);
  console.log(`  ${work}: ${named.join(" · ")}`);
}
