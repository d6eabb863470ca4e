import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type Sqlite from "better-sqlite3";
import { Refusal } from "../base/refusal.ts";
import { codeOf, isDamage } from "./db.ts";
import { MIGRATIONS } from "./migrations/index.ts";

export function damaged(path: string): Refusal {
  return new Refusal("invalid", `${path} is damaged. Use \`nudgeloop restore\` with an earlier backup.`);
}

/** Only a connection that may write can undo a migration that was killed. */
export function refuseIfInterrupted(error: unknown, path: string): void {
  if (codeOf(error) === "SQLITE_READONLY_ROLLBACK")
    throw new Refusal(
      "unavailable",
      `An upgrade of ${path} was interrupted. Nothing is lost. Start the bot to finish it.`,
    );
}

/** How many migrations have run. A database from a later release is refused. */
export function readVersion(sqlite: Sqlite.Database, path: string): number {
  const version = readPragma(sqlite, path, "user_version") as number;
  if (version > MIGRATIONS.length) {
    throw new Refusal("invalid", `${path} was written by a newer nudgeloop. Upgrade nudgeloop to open it.`);
  }
  return version;
}

/** Both checks read every page. `integrity_check` also compares each index with its table. */
export function requireSound(
  sqlite: Sqlite.Database,
  path: string,
  check: "quick_check" | "integrity_check",
): void {
  if (readPragma(sqlite, path, `${check}(1)`) !== "ok") throw damaged(path);
}

function readPragma(sqlite: Sqlite.Database, path: string, pragma: string): unknown {
  try {
    // A damaged schema shows only when a statement needs it.
    sqlite.prepare("SELECT count(*) FROM sqlite_schema").get();
    return sqlite.pragma(pragma, { simple: true });
  } catch (error) {
    refuseIfInterrupted(error, path);
    throw isDamage(error) ? damaged(path) : error;
  }
}

/** Refuses a database that this user could not use or create. SQLite would say only that it cannot open it. */
export function requireAccess(database: string): void {
  const folder = nearestExisting(dirname(database));
  if (!statSync(folder).isDirectory()) {
    throw new Refusal(
      "invalid",
      `${folder} is a file, where the data needs a folder. Move it, or change data_dir.`,
    );
  }
  for (const path of [folder, database].filter(existsSync)) {
    try {
      accessSync(path, constants.R_OK | constants.W_OK);
    } catch {
      const next = "Run nudgeloop as its owner, or keep the data somewhere else.";
      throw new Refusal("forbidden", `This user cannot read and write ${path}. ${next}`);
    }
  }
}

export function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}
