// npm run bench [-- [--quick] ROW...]. docs/performance.md explains each row.
import { availableParallelism, cpus, loadavg } from "node:os";
import { Argument, program } from "commander";
import { api } from "./rows/api.ts";
import { chat } from "./rows/chat.ts";
import { doors } from "./rows/doors.ts";
import { files } from "./rows/files.ts";
import { memory } from "./rows/memory.ts";
import { reactions } from "./rows/reactions.ts";
import { stalls } from "./rows/stalls.ts";
import { start } from "./rows/start.ts";
import { figure } from "./support/measure.ts";
import { Stage } from "./support/stage.ts";

const ROWS: Record<string, (stage: Stage) => Promise<void>> = {
  reactions,
  api,
  doors,
  chat,
  start,
  memory,
  files,
  stalls,
};

await program
  .name("npm run bench --")
  .addArgument(new Argument("[rows...]").choices(Object.keys(ROWS)).default(Object.keys(ROWS), "all"))
  .option("--quick", "a tenth of the sizes and rounds")
  .action(async (names: string[], { quick }) => {
    console.log(`Node.js ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}`);
    for (const name of names) {
      console.log(`${name} (load ${figure(loadavg()[0])})`);
      await Stage.run(quick ? 0.1 : 1, ROWS[name]);
    }
  })
  .parseAsync();
