import type { z } from "zod";
import { Refusal } from "./refusal.ts";
import { shorten } from "./text.ts";

/** Parses input at an edge. A failure names each bad field, after `where` when that is given. */
export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  where?: string,
): z.output<Schema> {
  const result = schema.safeParse(input, { error: inPlainWords });
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 10).map(describe).join("; ");
  throw new Refusal("invalid", where ? `${where}: ${problems}` : problems);
}

/** For the commonest mistakes. A schema's own message comes first. */
function inPlainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "too_small" && issue.origin === "string" && issue.minimum === 1)
    return "must not be empty";
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === undefined) return "required";
  const isBare = typeof issue.input === "number" || typeof issue.input === "boolean";
  return issue.expected === "string" && isBare ? "expected text, so put it in quotes" : undefined;
}

function describe(issue: z.core.$ZodIssue): string {
  if (issue.code === "unrecognized_keys") {
    const keys = issue.keys.slice(0, 10).map((key) => shorten(key, 100));
    return keys.map((key) => `${[...issue.path, key].join(".")}: unknown key`).join("; ");
  }
  const message = issue.message.replace(/^Invalid input: /, "");
  return issue.path.length > 0 ? `${issue.path.join(".")}: ${message}` : message;
}
