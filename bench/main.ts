// npm run bench [-- [--quick] ROW...]. bench/README.md explains each row.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, program } from "commander";
import { api } from "./rows/api.ts";
import { chat } from "./rows/chat.ts";
import { classes } from "./rows/classes.ts";
import { directives } from "./rows/directives.ts";
import { features } from "./rows/features.ts";
import { files } from "./rows/files.ts";
import { interfaces } from "./rows/interfaces.ts";
import { keys } from "./rows/keys.ts";
import { latency } from "./rows/latency.ts";
import { launch } from "./rows/launch.ts";
import { memory } from "./rows/memory.ts";
import { migration } from "./rows/migration.ts";
import { ntfy } from "./rows/ntfy.ts";
import { reactions } from "./rows/reactions.ts";
import { skills } from "./rows/skills.ts";
import { stalls } from "./rows/stalls.ts";
import { start } from "./rows/start.ts";
import { transfer } from "./rows/transfer.ts";
import { figure } from "./support/measure.ts";
import { Stage } from "./support/stage.ts";

interface Options {
  quick?: boolean;
  sequences?: string;
}

const ROWS: Record<string, (stage: Stage, options: Options) => Promise<void>> = {
  ntfy,
  latency,
  reactions,
  api,
  classes,
  interfaces,
  features,
  chat,
  start,
  launch,
  memory,
  keys,
  files,
  transfer,
  migration,
  stalls,
  skills,
  directives,
};

// The databases are large, so even an interrupted run takes them with it.
const folder = mkdtempSync(join(tmpdir(), "nudgeloop-bench-"));
process.env.TMPDIR = folder;
process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143));

await program
  .name("npm run bench --")
  .addArgument(new Argument("[rows...]").choices(Object.keys(ROWS)).default(Object.keys(ROWS), "all"))
  .option("--quick", "a tenth of the sizes and rounds")
  .option("--sequences <file>", "directives: score the miner on this file, in place of the simulations")
  .action(async (names: string[], options: Options) => {
    console.log(`Node.js ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}`);
    for (const name of names) {
      console.log(`${name} (load ${figure(loadavg()[0])})`);
      await Stage.run(options.quick ? 0.1 : 1, (stage) => ROWS[name](stage, options));
    }
  })
  .parseAsync();
