import { chmodSync, closeSync, existsSync, mkdirSync, openSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Refusal } from "../base/refusal.ts";
import { damaged, readVersion, requireAccess, requireSound } from "./checks.ts";
import { codeOf, Db, isDamage, isStorageFailure } from "./db.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { connect } from "./native.ts";

export const DATABASE_FILE = "nudgeloop.db";
/** After a database's name, these name it and the files that SQLite keeps beside it. */
export const FILE_SUFFIXES = ["", "-wal", "-shm", "-journal"];
const LOCK_SUFFIX = "-lock";
/** A commit writes whole pages, and feedback changes a few bytes in many, so small pages make it half again as fast. */
const PAGE_BYTES = 1024;
/** A longer log copies a page that keeps changing to the database less often. */
const LOG_BYTES = 16 * 2 ** 20;
/** Many commits walk the whole cache, so a larger one makes them slower. The system caches the file anyway. */
const CACHE_KIB = 4 * 1024;
const MIGRATION_CACHE_KIB = 64 * 1024;
/** Reading all of a larger file would slow the start; damage in it is reported when it is met. */
const MAX_BYTES_CHECKED = 32 * 2 ** 20;

/** Opens or creates a database and brings it up to date. A corrupt or newer one is refused untouched. */
export function openDatabase(path: string): Db {
  const sqlite = connect(path);
  try {
    const version = readVersion(sqlite, path);
    const bytes = sqlite.prepare("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    if (Number(bytes.pluck().get()) <= MAX_BYTES_CHECKED) requireSound(sqlite, path, "quick_check");
    sqlite.pragma(`page_size = ${PAGE_BYTES}`);
    sqlite.pragma("synchronous = FULL");
    // Erased text must not linger in free pages.
    sqlite.pragma("secure_delete = ON");
    // Otherwise each savepoint copies the pages that it changes, text and all, to a file outside the data folder.
    sqlite.pragma("temp_store = MEMORY");
    sqlite.pragma(`wal_autocheckpoint = ${LOG_BYTES / PAGE_BYTES}`);
    const db = new Db(sqlite);
    if (version < MIGRATIONS.length) migrate(db, version);
    sqlite.pragma("journal_mode = WAL");
    sqlite.pragma(`cache_size = -${CACHE_KIB}`);
    return db;
  } catch (error) {
    sqlite.close();
    if (isDamage(error)) throw damaged(path);
    if (!isStorageFailure(error)) throw error;
    throw new Refusal("unavailable", `Cannot write to ${path} (${error}). Is its disk full or read-only?`);
  }
}

/** In one transaction, so that a kill leaves the earlier version whole. */
function migrate(db: Db, from: number): void {
  const { sqlite } = db;
  leaveWal(db);
  // SQLite's own way to rebuild a table. Dropping the old one would otherwise delete the rows that refer to it.
  sqlite.pragma("foreign_keys = OFF");
  sqlite.pragma(`cache_size = -${MIGRATION_CACHE_KIB}`);
  db.transaction(() => {
    for (const migration of MIGRATIONS.slice(from)) sqlite.exec(migration);
    sqlite.pragma(`user_version = ${MIGRATIONS.length}`);
  });
  sqlite.pragma("foreign_keys = ON");
  db.scrub();
}

/**
 * Each read searches the whole write-ahead log, so a large transaction takes quadratic time there. While another
 * program has the database open, the mode cannot change, and the migration merely takes longer.
 */
function leaveWal({ sqlite }: Db): void {
  try {
    sqlite.pragma("journal_mode = DELETE");
  } catch (error) {
    if (codeOf(error) !== "SQLITE_BUSY") throw error;
  }
}

export interface DataFolder {
  db: Db;
  close(): void;
}

/** Opens the data folder for the one process that may write to it. */
export function openDataFolder(folder: string): DataFolder {
  const lock = lockDataFolder(folder);
  try {
    const path = join(folder, DATABASE_FILE);
    // SQLite gives its journal files the mode of the database.
    closeSync(openSync(path, "a", 0o600));
    const db = openDatabase(path);
    return {
      db,
      close(): void {
        db.close();
        lock.close();
      },
    };
  } catch (error) {
    lock.close();
    throw error;
  }
}

/**
 * Also makes the bot's files private. A folder that holds other things, or is someone else's, keeps its mode.
 * The system releases SQLite's file lock when a process dies, so `kill -9` leaves no stale lock.
 */
export function lockDataFolder(folder: string): { close(): void } {
  const path = join(folder, DATABASE_FILE);
  requireAccess(path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (readdirSync(folder).length === 0 && statSync(folder).uid === process.getuid?.())
    chmodSync(folder, 0o700);
  const lock = connect(path + LOCK_SUFFIX, { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    for (const suffix of [...FILE_SUFFIXES, LOCK_SUFFIX])
      if (existsSync(path + suffix)) chmodSync(path + suffix, 0o600);
    return lock;
  } catch (error) {
    lock.close();
    if (!(error instanceof Sqlite.SqliteError) || error.code !== "SQLITE_BUSY") throw error;
    throw new Refusal("conflict", `Another nudgeloop is using ${folder}. Stop it first.`);
  }
}
