import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { Refusal } from "../base/refusal.ts";
import type { NudgeRequest } from "../client/types.ts";
import { MAX_FILE_BYTES, MIB } from "../nudges/attachments/limits.ts";

/** The files that `--attach` names, as the API takes them. */
export function readAttachments(paths: string[]): NudgeRequest["attachments"] {
  return paths.map((path) => ({ name: basename(path), data: read(path) }));
}

function read(path: string): string {
  try {
    if (statSync(path).size <= MAX_FILE_BYTES) return readFileSync(path, "base64");
  } catch (error) {
    throw new Refusal("invalid", `--attach: cannot read ${path} (${(error as NodeJS.ErrnoException).code}).`);
  }
  throw new Refusal("too_large", `--attach: ${path} is over ${MAX_FILE_BYTES / MIB} MiB.`);
}
