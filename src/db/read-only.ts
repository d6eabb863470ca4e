import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../base/refusal.ts";
import { readVersion, requireAccess } from "./checks.ts";
import { Db, isStorageFailure } from "./db.ts";
import { connect } from "./native.ts";
import { DATABASE_FILE } from "./open.ts";

/**
 * The bot's database, neither locked nor migrated, and undefined before its first start.
 * Refuses a data folder that the bot could not use.
 */
export function openReadOnly(folder: string): Db | undefined {
  const path = join(folder, DATABASE_FILE);
  requireAccess(path);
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
