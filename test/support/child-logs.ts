import { readFileSync } from "node:fs";
import { join } from "node:path";
import { aroundAll, aroundEach, type RunnerTask } from "vitest";
import { children } from "../../scripts/synapse/child.ts";
import { LOG_FILE } from "../../scripts/synapse/synapse.ts";

const LINES = 30;

function printTail(title: string, log: string): void {
  console.error([`--- ${title} ---`, ...log.trimEnd().split("\n").slice(-LINES)].join("\n"));
}

function printLogs(): void {
  console.error(`The logs at ${new Date().toISOString()} (${Date.now()}):`);
  const sharedLog = join(String(process.env.NUDGELOOP_TEST_FOLDER), LOG_FILE);
  printTail("the shared Synapse", readFileSync(sharedLog, "utf8"));
  for (const { process: child, output } of children) {
    const state = child.signalCode ?? child.exitCode ?? "running";
    printTail(`${child.spawnargs.slice(-4).join(" ")} (${state})`, output);
  }
}

function hasFailedHook(task: RunnerTask): boolean {
  return task.type === "suite" && (task.result?.errors !== undefined || task.tasks.some(hasFailedHook));
}

aroundEach(async (runTest, { task }) => {
  const earlier = new Set(children);
  await runTest();
  if (task.result?.state === "fail") printLogs();
  for (const child of children) if (child.hasEnded && !earlier.has(child)) children.delete(child);
});

// biome-ignore lint/correctness/noEmptyPattern: Vitest reads from this pattern which fixtures to set up.
aroundAll(async (runFile, {}, file) => {
  await runFile();
  if (hasFailedHook(file)) printLogs();
  // A failed hook leaves its processes behind, and a worker is ended without an exit event.
  await Promise.all([...children].map((child) => child.end("SIGKILL")));
});
