import { isScalar, LineCounter, parseDocument } from "yaml";
import { isRecord } from "../base/record.ts";
import { Refusal } from "../base/refusal.ts";
import { causeOf } from "./skill.ts";

const MAX_FRONTMATTER_LENGTH = 8 * 1024;
const FENCE = /^---[ \t]*$/gm;
const TOP_LEVEL_KEY = /^(?=[\w-]+:(?:\s|$))/m;
const ENTRY_WITH_INLINE_VALUE = /^([\w-]+): +([^\s|>].*(?:\n(?:[ \t].*)?)*)$/;
/** A line's indentation, dash and key: where only an ordinary space means anything to YAML. */
const LINE_START = /^[ \u00a0-]*(?:\w[\w-]*:\u00a0)?/gm;
/** An opening quote or bracket that never closes marks an unfinished edit, which no repair should hide. */
const UNFINISHED = /^(\[[^\]]*|\{[^}]*|"[^"]*|'[^']*)$/;

export interface SkillFile {
  fields: Record<string, unknown>;
  body: string;
  /** Blank lines or comments come before the frontmatter. */
  preamble: boolean;
  /** No-break spaces, as copying from a web page leaves, stood where YAML needs ordinary ones. */
  respaced: boolean;
  /** Keys whose values are not valid YAML, and were taken as plain text. */
  repaired: string[];
}

/** Splits a SKILL.md into its frontmatter and body, forgiving what other clients forgive. */
export function readSkillFile(text: string): SkillFile {
  const [opening, closing] = text.matchAll(FENCE);
  if (!opening || !/^\s*(<!--.*-->\s*)?$/.test(text.slice(0, opening.index))) {
    throw new Refusal(
      "invalid",
      "It has no frontmatter. Start the file with a line of ---, then name: and description:, then another ---.",
    );
  }
  if (!closing) throw new Refusal("invalid", "Its frontmatter never ends. Close it with a line of ---.");
  if (closing.index > MAX_FRONTMATTER_LENGTH) {
    throw new Refusal("invalid", "Its frontmatter is over 8 KiB. Move the details to the body.");
  }
  // Blank lines stand in for all before the fields, so that errors give the file's own line numbers.
  const start = opening.index + opening[0].length;
  const yaml = text.slice(0, start).replace(/.+/g, "") + text.slice(start, closing.index);
  const spaced = yaml.replace(LINE_START, (lead) => lead.replaceAll("\u00a0", " "));
  const { value, repaired } = readLeniently(spaced);
  const fields = value ?? {};
  if (!isRecord(fields)) {
    throw new Refusal("invalid", "Its frontmatter is not a mapping. Write one `key: value` on each line.");
  }
  const body = text.slice(closing.index + 3).trim();
  return { fields, body, repaired, preamble: opening.index > 0, respaced: spaced !== yaml };
}

/** Reads YAML into values that JSON can hold. */
export function readYaml(yaml: string): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml, { lineCounter, logLevel: "error", prettyErrors: false });
  const [error] = document.errors;
  if (error) throw new Error(`${error.message} at line ${lineCounter.linePos(error.pos[0]).line}`);
  for (const key of ["name", "description"]) {
    const node = document.get(key, true);
    // `name: 007` is the name 007, not the number 7.
    if (isScalar(node) && node.value !== null) node.value = node.source;
  }
  // An alias can contain itself. This refuses it here, rather than when an agent asks for the skill.
  return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 20 })));
}

function readLeniently(yaml: string): { value: unknown; repaired: string[] } {
  const strict = attempt(yaml);
  if ("value" in strict) return { value: strict.value, repaired: [] };
  const repaired: string[] = [];
  const quoted = yaml.split(TOP_LEVEL_KEY).map((entry) => {
    const [, key, value] = ENTRY_WITH_INLINE_VALUE.exec(entry) ?? [];
    if (!key || !value || UNFINISHED.test(value) || "value" in attempt(entry)) return entry;
    repaired.push(key);
    return `${key}: ${JSON.stringify(value.replace(/\s+/g, " ").trim())}\n`;
  });
  const lenient = attempt(quoted.join(""));
  if ("value" in lenient) return { value: lenient.value, repaired };
  throw new Refusal(
    "invalid",
    `Its frontmatter is not valid YAML: ${strict.cause}. Correct it and save again.`,
  );
}

function attempt(yaml: string): { value: unknown } | { cause: string } {
  try {
    return { value: readYaml(yaml) };
  } catch (error) {
    return { cause: causeOf(error).replace(/\n.*/s, "") };
  }
}
