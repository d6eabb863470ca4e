#!/usr/bin/env node
import { Refusal } from "./base/refusal.ts";
import { createProgram } from "./cli/program.ts";

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  await createProgram().parseAsync();
} catch (error) {
  // Only the stack: printed whole, an HTTP client's error would show its token.
  const unexpected = error instanceof Error ? error.stack : "failed without saying why";
  process.stderr.write(`nudgeloop: ${error instanceof Refusal ? error.message : unexpected}\n`);
  process.exitCode = 1;
}
