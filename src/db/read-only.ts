import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "../base/refusal.ts";
import { Db, isStorageFailure } from "./db.ts";
import { connect } from "./native.ts";
import { DATABASE_FILE, readVersion } from "./open.ts";

/**
 * The bot's database, neither locked nor migrated, and undefined before its first start.
 * Refuses a data folder that the bot could not use.
 */
export function openReadOnly(folder: string): Db | undefined {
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

export function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function requireAccess(path: string): void {
  if (statSync(path).isFile() && !path.endsWith(DATABASE_FILE)) {
    throw new Refusal(
      "invalid",
      `${path} is a file, where the data needs a folder. Move it, or change data_dir.`,
    );
  }
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
  } catch {
    const next = "Run nudgeloop as its owner, or keep the data somewhere else.";
    throw new Refusal("forbidden", `This user cannot read and write ${path}. ${next}`);
  }
}
