import { type Logger, pino } from "pino";

export type Log = Logger;

export const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "silent"] as const;

/** JSON lines for a collector, or readable lines on a terminal. */
export async function createLog(level: (typeof LOG_LEVELS)[number]): Promise<Log> {
  const options = { level, base: undefined, serializers: { err: describeError } };
  // Pino's own destination hangs the process once the disk of its file is full.
  if (!process.stdout.isTTY) return pino(options, process.stdout);
  const { default: pretty } = await import("pino-pretty");
  return pino(options, pretty({ translateTime: "SYS:HH:MM:ss", singleLine: true, sync: true }));
}

/** Errors from HTTP clients carry their request, with its token and body. Only these fields are safe. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return { type: error.name, code: "code" in error ? error.code : undefined, stack: error.stack };
}
