import { basename } from "node:path";
import { isRecord } from "../base/record.ts";
import { readTextFile } from "../base/text-file.ts";
import { discover, type Found } from "./discover.ts";
import { readSkillFile, type SkillFile } from "./frontmatter.ts";
import { readExtension } from "./metadata.ts";
import { causeOf, MAX_FILE_BYTES, type Root } from "./skill.ts";

/** One way in which a skill departs from the Agent Skills specification. */
export interface Violation {
  what: string;
  why: string;
  fix: string;
}

export interface Verdict {
  path: string;
  violations: Violation[];
}

const FIELDS = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

/** Judges every skill under the roots by https://agentskills.io/specification, with none of loading's leniency. */
export async function validate(roots: Root[]): Promise<Verdict[]> {
  const { found, problems } = await discover(roots);
  return [
    ...found.map((place) => ({ path: place.location, violations: violationsAt(place) })),
    ...problems.map(({ path, message }) => ({
      path,
      violations: [{ what: "It was not checked.", why: "The search cannot use this path.", fix: message }],
    })),
  ];
}

export function violationsAt({ folder, location }: Pick<Found, "folder" | "location">): Violation[] {
  let file: SkillFile;
  try {
    file = readSkillFile(readTextFile(location, MAX_FILE_BYTES));
  } catch (error) {
    const why = "A skill is UTF-8 text: YAML frontmatter between two lines of ---, then Markdown.";
    return [{ what: "It cannot be read as a skill.", why, fix: causeOf(error) }];
  }
  const { fields } = file;
  return [
    ...checkFile(basename(location), file),
    ...checkText(fields, "name", 64, "required"),
    ...(isFilled(fields.name) ? checkName(fields.name.trim(), basename(folder)) : []),
    ...checkText(fields, "description", 1024, "required"),
    ...checkText(fields, "compatibility", 500),
    ...checkText(fields, "license"),
    ...checkText(fields, "allowed-tools"),
    ...checkMetadata(fields.metadata),
  ];
}

function* checkFile(
  fileName: string,
  { fields, preamble, respaced, repaired }: SkillFile,
): Generator<Violation> {
  if (fileName !== "SKILL.md") {
    const why = "Clients look for a file named exactly SKILL.md.";
    yield { what: `The file is named ${fileName}.`, why, fix: "Rename it to SKILL.md." };
  }
  if (preamble) {
    const why = "Clients expect --- on the first line.";
    yield { what: "Something comes before the frontmatter.", why, fix: "Remove it, or move it to the body." };
  }
  if (respaced) {
    const why = "YAML takes a no-break space for a letter.";
    yield { what: "The frontmatter has no-break spaces.", why, fix: "Replace them with ordinary spaces." };
  }
  for (const key of repaired) {
    const why = "In YAML, a colon before a space and most leading punctuation have a meaning.";
    yield { what: `The value of ${key} is not valid YAML.`, why, fix: "Put the value in quotes." };
  }
  for (const key of Object.keys(fields).filter((each) => !FIELDS.includes(each))) {
    const why = `The specification has only ${FIELDS.join(", ")}.`;
    yield { what: `${key} is not a known field.`, why, fix: "Move it under metadata, or remove it." };
  }
}

function* checkText(
  fields: SkillFile["fields"],
  key: string,
  limit = Number.POSITIVE_INFINITY,
  required?: "required",
): Generator<Violation> {
  const value = fields[key];
  if (value === undefined) {
    const why = "Agents choose a skill by its name and description.";
    if (required) yield { what: `${key} is missing.`, why, fix: `Add a line that starts with ${key}:` };
  } else if (!isFilled(value)) {
    const what = `${key} is ${value === null || typeof value === "string" ? "empty" : "not text"}.`;
    yield { what, why: "The specification makes it a string.", fix: `Write it as ${key}: "some text".` };
  } else if ([...value].length > limit) {
    const what = `${key} has ${[...value].length} characters.`;
    yield {
      what,
      why: `The specification allows ${limit}.`,
      fix: "Shorten it, and put the details in the body.",
    };
  }
}

function* checkName(written: string, folderName: string): Generator<Violation> {
  const name = written.normalize("NFKC");
  const proper = (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["my-skill"]).join("-");
  if (name !== proper) {
    const why = "A name has only lowercase letters, digits, and single hyphens between them.";
    yield {
      what: `The name ${written} is not allowed.`,
      why,
      fix: `Name the skill and its folder ${proper}.`,
    };
  }
  if (name !== folderName.normalize("NFKC")) {
    const what = `The name ${written} differs from its folder's, ${folderName}.`;
    yield { what, why: "The specification requires them to match.", fix: "Rename one of them." };
  }
}

function* checkMetadata(metadata: unknown): Generator<Violation> {
  if (metadata == null) return;
  const why = "The specification makes metadata a mapping of strings to strings.";
  if (!isRecord(metadata)) {
    yield { what: "metadata is not a mapping.", why, fix: "Write indented `key: value` lines under it." };
    return;
  }
  for (const [key, value] of Object.entries(metadata)) {
    if (typeof value !== "object" || value === null) continue;
    yield {
      what: `metadata.${key} is not a string.`,
      why,
      fix: `Write \`${key}: |\` and indent its value below.`,
    };
  }
  try {
    readExtension(metadata);
  } catch (error) {
    yield {
      what: causeOf(error),
      why: "nudgeloop cannot load it.",
      fix: "Correct it as docs/skills.md shows.",
    };
  }
}

function isFilled(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}
