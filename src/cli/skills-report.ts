import { count, shorten } from "../base/text.ts";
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
  return lines([
    ...skills.map(({ name, description }) => `${name.padEnd(24)}  ${shorten(description, 90)}`),
    ...problems.flatMap(({ path, message }) => ["", path, `  ${message}`]),
    "",
    `${count(skills.length, "skill")}, ${count(problems.length, "problem")}.`,
  ]);
}

export function renderValidation({ skills }: { skills: Verdict[] }): string {
  const invalid = skills.filter(({ violations }) => violations.length > 0);
  return lines([
    ...invalid.flatMap(({ path, violations }) => [
      path,
      ...violations.flatMap(({ what, why, fix }) => [`  ${what}`, `    Why: ${why}`, `    Fix: ${fix}`]),
      "",
    ]),
    `${count(skills.length, "skill")} checked: ${skills.length - invalid.length} valid, ${invalid.length} not.`,
  ]);
}

/** The words are strangers', and a control character in them could steer the terminal. */
function lines(texts: string[]): string {
  return texts
    .map((text) => text.replace(/\p{Cc}/gu, " "))
    .join("\n")
    .trimStart();
}
