import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Refusal } from "../base/refusal.ts";
import { Db } from "../db/db.ts";
import { MIGRATIONS } from "../db/migrations/index.ts";
import { DATABASE_FILE } from "../db/open.ts";

export interface Snapshot {
  db: Db;
  /** An earlier release wrote it, and this one has not upgraded it. */
  isOlder: boolean;
}

/** The path of the bot's database, which must exist. */
export function databaseIn(folder: string): string {
  const path = join(folder, DATABASE_FILE);
  if (existsSync(path)) return path;
  throw new Refusal(
    "not_found",
    `There is no database in ${folder} yet. Check data_dir in the configuration.`,
  );
}

/** Reads one of our databases without changing it or holding up a bot that writes to it. */
export async function reading<Result>(
  path: string,
  read: (snapshot: Snapshot) => Result | Promise<Result>,
): Promise<Result> {
  let sqlite: Sqlite.Database | undefined;
  try {
    sqlite = new Sqlite(path, { readonly: true });
    const version = sqlite.pragma("user_version", { simple: true }) as number;
    if (version < 1 || !sqlite.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'matrix_session'").get()) {
      throw notOurs(path);
    }
    if (version > MIGRATIONS.length) {
      throw new Refusal("invalid", `${path} was written by a newer nudgeloop. Upgrade nudgeloop to read it.`);
    }
    return await read({ db: new Db(sqlite), isOlder: version < MIGRATIONS.length });
  } catch (error) {
    if (!(error instanceof Sqlite.SqliteError)) throw error;
    if (error.code === "SQLITE_NOTADB") throw notOurs(path);
    throw error.code.startsWith("SQLITE_CORRUPT") ? damaged(path, error.message) : error;
  } finally {
    sqlite?.close();
  }
}

/** Checks every page, and every index against its table. */
export function verify(db: Db, name: string): void {
  const verdict = String(db.sqlite.pragma("integrity_check(1)", { simple: true }));
  if (verdict !== "ok") throw damaged(name, verdict.split("\n").at(-1));
}

function notOurs(path: string): Refusal {
  return new Refusal(
    "invalid",
    `${path} is no nudgeloop database or backup. For an export, use nudgeloop import.`,
  );
}

function damaged(path: string, cause: string | undefined): Refusal {
  return new Refusal("invalid", `${path} is damaged (${cause}). Restore an earlier backup.`);
}
