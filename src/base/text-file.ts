import { readFileSync, statSync } from "node:fs";
import { Refusal } from "./refusal.ts";

/** Reads a UTF-8 file that a person named, without its byte order mark. */
export function readTextFile(path: string, maxBytes: number): string {
  try {
    if (statSync(path).size > maxBytes) throw new Error(`it is over ${maxBytes / 2 ** 20} MiB`);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new Refusal("invalid", `Cannot read ${path}: ${error instanceof Error ? error.message : error}`);
  }
}
