#!/usr/bin/env node
import { Refusal } from "./base/refusal.ts";
import { createProgram } from "./cli/program.ts";

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

/** Never the whole error: an HTTP client's carries its token. The system's own name their cause and path. */
function describe(error: unknown): string | undefined {
  if (!(error instanceof Error)) return "failed without saying why";
  return error instanceof Refusal || "syscall" in error ? error.message : error.stack;
}

try {
  await createProgram().parseAsync();
} catch (error) {
  process.stderr.write(`nudgeloop: ${describe(error)}\n`);
  process.exitCode = 1;
}
