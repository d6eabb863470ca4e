import { randomBytes } from "node:crypto";
import {
  closeSync,
  fsyncSync,
  lstatSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Refusal } from "../base/refusal.ts";
import { isStorageFailure } from "../db/db.ts";
import { DATABASE_FILE, FILE_SUFFIXES } from "../db/open.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface Destination {
  path: string;
  /** Replaces a file that is there. */
  force?: boolean;
}

/** Writes a file that a person named. It never takes the place of the bot's own files. */
export async function saveAs(
  { path, force }: Destination,
  dataFolder: string,
  write: (draft: string) => unknown,
): Promise<void> {
  const check = (): void => {
    const existing = lstatSync(path, { throwIfNoEntry: false });
    if (existing && !existing.isFile())
      throw new Refusal("invalid", `${path} is not a plain file. Name one.`);
    if (
      basename(path).startsWith(DATABASE_FILE) &&
      realpathSync(dirname(path)) === realpathSync(dataFolder)
    ) {
      throw new Refusal("invalid", `${path} is a name that the bot uses. Choose another.`);
    }
    if (existing && !force)
      throw new Refusal("conflict", `${path} exists. Choose another name, or add --force.`);
  };
  await writePrivately(path, async (draft) => {
    check();
    await write(draft);
    check();
  });
}

/** `write` fills a draft that only its owner can read. The draft gets the name `path` once it is whole and on disk. */
export async function writePrivately(path: string, write: (draft: string) => unknown): Promise<void> {
  const draft = `${resolve(path)}.${randomBytes(4).toString("hex")}.partial`;
  const discard = (): void => {
    for (const suffix of FILE_SUFFIXES) rmSync(draft + suffix, { force: true });
  };
  const stop = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    writeFileSync(draft, "", { flag: "wx", mode: 0o600 });
    try {
      await write(draft);
      flush(draft);
      renameSync(draft, path);
      flush(dirname(path));
    } finally {
      discard();
    }
  } catch (error) {
    if (!(error instanceof Error) || !("syscall" in error || isStorageFailure(error))) throw error;
    throw new Refusal("unavailable", `Cannot write ${path}: ${error.message.replaceAll(draft, path)}`);
  } finally {
    // A signal that came during SQLite's work has not been heard yet.
    await nextTurn();
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

function flush(path: string): void {
  const file = openSync(path, "r");
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}
