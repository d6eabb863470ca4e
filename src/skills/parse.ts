import { Refusal } from "../base/refusal.ts";
import type { PlaceholderValues } from "../config/skills.ts";
import { readSkillFile } from "./frontmatter.ts";
import { readExtension, readNeeds } from "./metadata.ts";
import { fillPlaceholders } from "./placeholders.ts";
import { type SkillText, skillKey } from "./skill.ts";

/** More than the specification's 64, which real skills exceed, and still short enough for a URL's path. */
const MAX_NAME_LENGTH = 100;

/** The configured values of each skill's placeholders, by `skillKey`. */
export type Overrides = Map<string, PlaceholderValues>;

export function overridesOf(configured: Record<string, PlaceholderValues>): Overrides {
  return new Map(Object.entries(configured).map(([name, values]) => [skillKey(name), values]));
}

/** Reads a SKILL.md leniently. It is refused only if nothing useful can be made of it. */
export function parseSkill(source: string, folderName: string, overrides: Overrides): SkillText {
  const { fields, body, repaired } = readSkillFile(source);
  const description = typeof fields.description === "string" ? fields.description.trim() : "";
  if (!description) {
    throw new Refusal(
      "invalid",
      "It has no description. Add `description:` with a sentence on what it does and when to use it.",
    );
  }
  const { name, note } = chooseName(fields.name, folderName);
  const { routines, defaults } = readExtension(fields.metadata);
  const template = { description, body, routines, values: defaults };
  const filled = fillPlaceholders(template, overrides.get(skillKey(name)) ?? {}, "skills.overrides");
  const notes = [
    ...(note ? [note] : []),
    // An unquoted colon in a description is common, and can mean only one thing.
    ...repaired
      .filter((key) => key !== "description")
      .map((key) => `The value of ${key} is not valid YAML, so it is read as plain text.`),
    ...filled.notes,
  ];
  return { name, ...filled, frontmatter: fields, needs: readNeeds(fields.metadata), notes };
}

function chooseName(written: unknown, folderName: string): { name: string; note?: string } {
  const name = typeof written === "string" ? oneLine(written) : "";
  if (!name || name.length > MAX_NAME_LENGTH) {
    const flaw = name ? `Its name is over ${MAX_NAME_LENGTH} characters` : "It has no name";
    return {
      name: oneLine(folderName).slice(0, MAX_NAME_LENGTH),
      note: `${flaw}, so it takes its folder's.`,
    };
  }
  if (name.normalize("NFKC") === folderName.normalize("NFKC")) return { name };
  return { name, note: `It is loaded as ${name}, which differs from its folder's name.` };
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}
