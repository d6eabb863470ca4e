import { equal } from "node:assert";
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Bot } from "../../test/support/bot.ts";
import { inventHistory, storeHistory } from "../support/history.ts";
import { figure, longestStall, report } from "../support/measure.ts";
import { countOf, databaseOf, type Stage } from "../support/stage.ts";

/** Loaded before the subcommand. Linux starts a child's `maxRSS` at its parent's, so the peak comes from /proc. */
const TELL_USAGE = `
  import { readFileSync } from "node:fs";
  process.on("exit", () => {
    const peak = /VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
    console.error(JSON.stringify({ ...process.resourceUsage(), peak }));
  });`;

/** Runs a subcommand, and returns what it cost. */
async function costOf(bot: Bot, args: string[]): Promise<Record<string, string>> {
  const env = { NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(TELL_USAGE)}` };
  const start = performance.now();
  const { code, stderr } = await bot.cli(args, env);
  const seconds = (performance.now() - start) / 1000;
  equal(code, 0, stderr);
  const { userCPUTime, systemCPUTime, peak } = JSON.parse(stderr.slice(stderr.lastIndexOf("{")));
  return {
    time: figure(seconds, " s"),
    processor: figure((userCPUTime + systemCPUTime) / 1e6, " s"),
    peak: figure(peak / 1024, " MB"),
  };
}

/** The same while the bot runs, and writes. */
async function costBeside(bot: Bot, to: string, args: string[]): Promise<Record<string, string>> {
  let cost = {};
  const writer = setInterval(
    () => bot.call("/v1/nudges/log", { action_class: "x", sent: false, for: to }),
    100,
  );
  const stall = await longestStall(bot.url, async () => {
    cost = await costOf(bot, args).finally(() => clearInterval(writer));
  });
  const { size } = await stat(join(bot.folder, args[1]));
  return { ...cost, file: figure(size / 2 ** 20, " MB"), "longest stall": figure(stall, " ms") };
}

export async function transfer(stage: Stage): Promise<void> {
  for (const size of [stage.size(100_000), stage.size(1_000_000)]) {
    const bot = await stage.bot();
    const seats = await stage.seat(bot);
    await bot.stop();
    storeHistory(bot.dataDir, inventHistory(seats, size));
    await bot.start();
    const of = `of ${figure(size)} nudges`;
    const atRest = await longestStall(bot.url, () => sleep(10_000));
    report(`at rest, with ${figure(size)} nudges`, { "longest stall": figure(atRest, " ms") });
    report(`export ${of}`, await costBeside(bot, seats[0].person, ["export", "export.jsonl"]));
    report(`backup ${of}`, await costBeside(bot, seats[0].person, ["backup", "backup.db"]));
    await bot.stop();
    for (const args of [
      ["import", "export.jsonl"],
      ["restore", "backup.db"],
    ]) {
      await rm(bot.dataDir, { recursive: true });
      report(`${args[0]} ${of}`, await costOf(bot, args));
      equal(countOf(databaseOf(bot), "nudges WHERE kind = 'nudge'"), size);
    }
    await bot.close();
  }
}
