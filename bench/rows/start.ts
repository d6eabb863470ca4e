import { strictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import type { Bot } from "../../test/support/bot.ts";
import { inventHistory, storeHistory } from "../support/history.ts";
import { figure, inMilliseconds, median, millisecondsOf, report, sideBySide } from "../support/measure.ts";
import type { Stage } from "../support/stage.ts";

export function residentMegabytes(bot: Bot): number {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(bot.pid)], { encoding: "utf8" })) / 1024;
}

/** Milliseconds until it listens and until it is healthy, which takes the first sync, and its memory then. */
export async function restart(bot: Bot, times: number): Promise<Record<string, string>> {
  const runs: Record<"listens" | "healthy" | "memory", number[]> = { listens: [], healthy: [], memory: [] };
  for (let run = 0; run < times; run++) {
    await bot.stop();
    const start = performance.now();
    const child = bot.spawn();
    const signal = AbortSignal.timeout(60_000);
    while (!child.output.includes("Listening")) {
      await Promise.race(
        [child.process.stdout, child.process.stderr].map((stream) => once(stream, "data", { signal })),
      );
    }
    runs.listens.push(performance.now() - start);
    await child.answers(`${bot.url}/healthz`);
    runs.healthy.push(performance.now() - start);
    runs.memory.push(residentMegabytes(bot));
  }
  return {
    listens: figure(median(runs.listens), " ms"),
    healthy: figure(median(runs.healthy), " ms"),
    resident: figure(median(runs.memory), " MB"),
  };
}

export async function start(stage: Stage): Promise<void> {
  const bot = await stage.bot();
  const history = inventHistory(await stage.seat(bot), stage.size(100_000));
  await bot.stop();
  storeHistory(bot.dataDir, history);
  report(
    `run, as a bot with encryption, 11 rooms and ${figure(history.length)} nudges`,
    await restart(bot, 7),
  );

  const subcommand =
    (...args: string[]) =>
    () =>
      millisecondsOf(async () => strictEqual((await bot.cli(args)).code, 0, args.join(" ")));
  const times = await sideBySide(7, {
    "node alone": () => millisecondsOf(() => execFileSync(process.execPath, ["--eval", ""])),
    "--help": subcommand("--help"),
    health: subcommand("health"),
    send: subcommand("send", "--dry-run", "Hello"),
    stats: subcommand("stats"),
    "skills list": subcommand("skills", "list"),
    doctor: subcommand("doctor"),
  });
  report("Subcommands, from launch to exit", inMilliseconds(times));
}
