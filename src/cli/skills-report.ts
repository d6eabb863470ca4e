import { count, lines, paragraphs, shorten } from "../base/text.ts";
import type { Catalog, State } from "../skills/catalog.ts";
import type { Problem, Skill } from "../skills/skill.ts";
import type { Verdict } from "../skills/validate.ts";

interface Listing {
  skills: Pick<Skill, "name" | "description" | "location" | "scope" | "needs">[];
  problems: Problem[];
}

/** A shadowed skill is among the catalog's own problems. */
const WHY_UNSEEN: Partial<Record<State, string>> = {
  disabled: "It is disabled.",
  untrusted: "It is withheld until an admin trusts it with !skills trust.",
  changed: "It changed after it was trusted, and is withheld until an admin trusts it again.",
};

export function listing({ served, entries, problems }: Catalog): Listing {
  const unseen = entries.flatMap(({ skill, state }) => {
    const message = WHY_UNSEEN[state];
    return message ? { path: skill.location, message } : [];
  });
  return {
    skills: served.map(({ name, description, location, scope, needs }) => ({
      name,
      description,
      location,
      scope,
      needs,
    })),
    problems: [...problems, ...unseen],
  };
}

export function renderListing({ skills, problems }: Listing): string {
  const rows = skills.map(
    ({ name, description }) => `${name.padEnd(24)}  ${shorten(description.replace(/\s+/g, " "), 90)}`,
  );
  return paragraphs(
    rows.join("\n"),
    problems.map(({ path, message }) => `${path}\n  ${message}`).join("\n\n"),
    `${count(skills.length, "skill")}, ${count(problems.length, "problem")}.`,
  );
}

export function renderValidation({ skills }: { skills: Verdict[] }): string {
  const invalid = skills.filter(({ violations }) => violations.length > 0);
  const reports = invalid.map(({ path, violations }) =>
    lines(path, ...violations.map(({ what, why, fix }) => `  ${what}\n    Why: ${why}\n    Fix: ${fix}`)),
  );
  return paragraphs(
    reports.join("\n\n"),
    `${count(skills.length, "skill")} checked: ${skills.length - invalid.length} valid, ${invalid.length} not.`,
  );
}
