import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "../../base/refusal.ts";
import { Db, isStorageFailure } from "../../db/db.ts";
import { connect } from "../../db/native.ts";
import { DATABASE_FILE, readVersion } from "../../db/open.ts";
import { type Finding, ok, problem } from "./report.ts";

const MEBIBYTE = 2 ** 20;
const MIN_FREE_BYTES = 50 * MEBIBYTE;

/** The bot's database, read-only and not migrated. Undefined before the bot's first start. */
export function openStored(folder: string): Db | undefined {
  const path = join(folder, DATABASE_FILE);
  requireAccess(nearestExisting(path));
  // Without a file, this still shows whether SQLite loads.
  const sqlite = existsSync(path) ? connect(path, { readonly: true }) : connect(":memory:");
  try {
    if (readVersion(sqlite, path) > 0) return new Db(sqlite);
  } catch (error) {
    sqlite.close();
    if (!isStorageFailure(error)) throw error;
    throw new Refusal(
      "unavailable",
      `Cannot read ${path} (${error}). Check its disk and who owns its folder.`,
    );
  }
  sqlite.close();
}

export function checkStorage(folder: string, db: Db | undefined): Finding {
  const path = join(folder, DATABASE_FILE);
  const { bavail, bsize } = statfsSync(nearestExisting(path));
  if (bavail * bsize < MIN_FREE_BYTES) {
    return problem(`The disk of ${folder} has under ${MIN_FREE_BYTES / MEBIBYTE} MiB free. Make room.`);
  }
  if (!db) return ok(`The first start creates ${path}.`);
  if (!isSound(db)) return problem(`${path} is damaged. Use \`nudgeloop restore\` with a backup.`);
  return ok(`${path} is sound (${(statSync(path).size / MEBIBYTE).toFixed(1)} MiB).`);
}

function isSound(db: Db): boolean {
  try {
    return db.sqlite.pragma("quick_check(1)", { simple: true }) === "ok";
  } catch (error) {
    if (isStorageFailure(error)) return false;
    throw error;
  }
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function requireAccess(path: string): void {
  if (statSync(path).isFile() && !path.endsWith(DATABASE_FILE)) {
    throw new Refusal("invalid", `${path} is a file. Make data_dir a folder.`);
  }
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
  } catch {
    const next = "Run nudgeloop as its owner, or choose another data_dir.";
    throw new Refusal("forbidden", `This user cannot read and write ${path}. ${next}`);
  }
}
