import { statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Db, isStorageFailure } from "../../db/db.ts";
import { DATABASE_FILE } from "../../db/open.ts";
import { nearestExisting } from "../../db/read-only.ts";
import { type Finding, ok, problem } from "./report.ts";

const MEBIBYTE = 2 ** 20;
const MIN_FREE_BYTES = 50 * MEBIBYTE;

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
