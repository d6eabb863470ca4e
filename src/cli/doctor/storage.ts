import { statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../base/refusal.ts";
import { nearestExisting, requireSound } from "../../db/checks.ts";
import { type Db, isStorageFailure } from "../../db/db.ts";
import { DATABASE_FILE } from "../../db/open.ts";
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
  try {
    requireSound(db.sqlite, path, "quick_check");
  } catch (error) {
    if (error instanceof Refusal) return problem(error.message);
    if (isStorageFailure(error)) return problem(`Cannot read ${path} (${error}). Check its disk.`);
    throw error;
  }
  return ok(`${path} is sound (${(statSync(path).size / MEBIBYTE).toFixed(1)} MiB).`);
}
