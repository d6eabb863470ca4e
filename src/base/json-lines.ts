import { statSync } from "node:fs";
import type { z } from "zod";
import { parseOrRefuse } from "./parse.ts";
import { Refusal } from "./refusal.ts";
import { readLines } from "./text-file.ts";

/** Of a file that is held in memory whole. */
export const MAX_BYTES = 128 * 2 ** 20;

/** A line of `nudgeloop export`, which names its kind under our name. */
export type ExportedLine = { nudgeloop: unknown } & Record<string, unknown>;

export function isExported(value: unknown): value is ExportedLine {
  return typeof value === "object" && value !== null && "nudgeloop" in value;
}

/**
 * Reads a file with one JSON value a line. Blank lines are skipped, and a refusal names the bad line.
 * An export may be of any size, and only its `wanted` lines are read.
 */
export function readJsonLines<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
  wanted: (line: ExportedLine) => boolean = () => true,
): z.output<Schema>[] {
  const rows: z.output<Schema>[] = [];
  for (const { value, where } of parseJsonLines(readLines(path, MAX_BYTES), path)) {
    if (isExported(value)) {
      if (!wanted(value)) continue;
    } else if (rows.length === 0 && statSync(path).size > MAX_BYTES) throw tooLarge(path);
    rows.push(parseOrRefuse(schema, value, where));
  }
  return rows;
}

export function* parseJsonLines(
  lines: Iterable<string>,
  source: string,
): Generator<{ value: unknown; where: string }> {
  let number = 0;
  for (const line of lines) {
    const where = `${source}, line ${++number}`;
    if (line.trim() !== "") yield { value: parseJson(line, where), where };
  }
}

export function tooLarge(path: string): Refusal {
  return new Refusal("invalid", `Cannot read ${path}: it is over ${MAX_BYTES / 2 ** 20} MiB. Split it.`);
}

function parseJson(line: string, where: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    throw new Refusal("invalid", `${where}: not valid JSON. Each line must hold one whole JSON object.`);
  }
}
