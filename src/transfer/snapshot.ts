import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Refusal } from "../base/refusal.ts";
import { damaged, readVersion, refuseIfInterrupted } from "../db/checks.ts";
import { Db, isDamage } from "../db/db.ts";
import { MIGRATIONS } from "../db/migrations/index.ts";
import { connect } from "../db/native.ts";
import { DATABASE_FILE } from "../db/open.ts";

interface Snapshot {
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
    `This user finds no database in ${folder}. Check data_dir, and run nudgeloop as that folder's owner.`,
  );
}

/** Reads a database or a backup without changing it, or holding up a bot that writes to it. */
export async function reading<Result>(
  path: string,
  read: (snapshot: Snapshot) => Result | Promise<Result>,
): Promise<Result> {
  const snapshot = open(path);
  try {
    return await read(snapshot);
  } catch (error) {
    throw isDamage(error) ? damaged(path) : error;
  } finally {
    snapshot.db.close();
  }
}

function open(path: string): Snapshot {
  let sqlite: Sqlite.Database | undefined;
  try {
    sqlite = connect(path, { readonly: true });
    if (!sqlite.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'matrix_session'").get())
      throw notOurs(path);
    return { db: new Db(sqlite), isOlder: readVersion(sqlite, path) < MIGRATIONS.length };
  } catch (error) {
    sqlite?.close();
    if (!(error instanceof Sqlite.SqliteError)) throw error;
    refuseIfInterrupted(error, path);
    if (error.code === "SQLITE_NOTADB") throw notOurs(path);
    if (isDamage(error)) throw damaged(path);
    throw new Refusal(
      "unavailable",
      `Cannot read ${path} (${error.message}). Check who owns it and its folder.`,
    );
  }
}

function notOurs(path: string): Refusal {
  return new Refusal(
    "invalid",
    `${path} is no nudgeloop database or backup. For an export, use nudgeloop import.`,
  );
}
