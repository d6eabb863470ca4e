import type { z } from "zod";
import { Refusal } from "./refusal.ts";

/** Parses input at an edge. A failure names each bad field, after `where` when that is given. */
export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  where?: string,
): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 10).map(describe).join("; ");
  throw new Refusal("invalid", where ? `${where}: ${problems}` : problems);
}

function describe(issue: z.core.$ZodIssue): string {
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => `${[...issue.path, key].join(".")}: unknown key`).join("; ");
  }
  const message = issue.message.endsWith("received undefined")
    ? "required"
    : issue.message.replace(/^Invalid input: /, "");
  return issue.path.length > 0 ? `${issue.path.join(".")}: ${message}` : message;
}
