import type { z } from "zod";
import { parseOrRefuse } from "./parse.ts";
import { Refusal } from "./refusal.ts";
import { readTextFile } from "./text-file.ts";

const MAX_BYTES = 128 * 2 ** 20;

/** Reads a file with one JSON value a line. Blank lines are skipped, and a refusal names the bad line. */
export function readJsonLines<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema>[] {
  return parseJsonLines(readTextFile(path, MAX_BYTES), schema, path);
}

export function parseJsonLines<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  source: string,
): z.output<Schema>[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const where = `${source}, line ${index + 1}`;
    return line.trim() === "" ? [] : [parseOrRefuse(schema, parseJson(line, where), where)];
  });
}

function parseJson(line: string, where: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    throw new Refusal("invalid", `${where}: not valid JSON. Each line must hold one whole JSON object.`);
  }
}
