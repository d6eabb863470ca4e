// The figures in docs/skills.md: npm run build && npx tsx bench/skills.ts [PROGRAM]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { pino } from "pino";
import { skillsConfig } from "../src/config/skills.ts";
import { openDatabase } from "../src/db/open.ts";
import { buildPrompt } from "../src/skills/prompt.ts";
import { Skills } from "../src/skills/skills.ts";

const PROGRAM = process.argv[2] ?? "dist/main.js";
const RUNS = 5;
const BODY = "Read the input, check each field against the list, and report what differs.\n".repeat(60);

function writeSkill(root: string, name: string): void {
  const description = `Checks the records of ${name}. ${"Use it when someone asks about such records. ".repeat(4)}`;
  const metadata = 'metadata: {"openclaw": {"requires": {"bins": ["jq"]}}}';
  mkdirSync(join(root, name));
  writeFileSync(
    join(root, name, "SKILL.md"),
    `---\nname: ${name}\ndescription: ${description}\n${metadata}\n---\n${BODY}`,
  );
}

async function medianMs(work: (run: number) => unknown): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[Math.floor(RUNS / 2)] ?? Number.NaN);
}

/** A new process each time, from its launch to its exit. */
function listCold(root: string, size: number): void {
  const args = [PROGRAM, "skills", "list", "--dir", root, "--json"];
  const { skills } = JSON.parse(
    execFileSync(process.execPath, args, { encoding: "utf8", maxBuffer: 2 ** 28 }),
  );
  if (skills.length !== size) throw new Error(`${skills.length} of ${size} skills were listed`);
}

async function whileRunning(root: string): Promise<Record<string, number>> {
  const config = { data_dir: root, skills: { ...skillsConfig.parse({}), dirs: [root] } };
  const notices = { tellAdmins: console.error };
  const skills = new Skills({
    db: openDatabase(":memory:"),
    config,
    log: pino({ level: "silent" }),
    notices,
  });
  await skills.start();
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const reload = await medianMs(async (run) => {
    writeSkill(root, `added-${run}`);
    const deadline = performance.now() + 30_000;
    while (!skills.catalog.find(`added-${run}`)) {
      if (performance.now() > deadline) throw new Error("A new skill was not noticed");
      await setTimeout(5);
    }
  });
  delay.disable();
  const task = "check the records of all suppliers and report what differs";
  const prompt = await medianMs(() => buildPrompt(skills.catalog, config.skills, { task }));
  await skills.stop();
  return { "add to served": reload, "longest stall": Math.round(delay.max / 1e6), prompt };
}

const results: Record<string, object> = {};
for (const size of [1000, 10_000]) {
  const root = mkdtempSync(join(tmpdir(), "nudgeloop-bench-"));
  try {
    for (let index = 0; index < size; index++) writeSkill(root, `skill-${index}`);
    const cold = await medianMs(() => listCold(root, size));
    results[`${size} skills (ms)`] = { "cold list": cold, ...(await whileRunning(root)) };
  } finally {
    rmSync(root, { recursive: true });
  }
}
console.table(results);
