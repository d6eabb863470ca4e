import type { Token } from "../config/http.ts";
import type { SkillsConfig } from "../config/skills.ts";
import { Catalog, type Decisions, unknownNames } from "./catalog.ts";
import { overridesOf } from "./parse.ts";
import { fillPlaceholders } from "./placeholders.ts";
import type { Scan } from "./scanner.ts";
import { causeOf, skillKey } from "./skill.ts";

type Contents = Pick<Scan, "skills" | "problems">;

interface Settings {
  skills: SkillsConfig;
  tokens: Token[];
  token?: Token;
}

/**
 * The catalog that `token` sees, with its own settings over the global ones. Without such settings it is the bot's
 * own catalog, which also reports the mistakes in every token's.
 */
export function createCatalog(
  scan: Contents,
  decisions: Decisions,
  { skills, tokens, token }: Settings,
): Catalog {
  if (!token?.skills) {
    const problems = [...scan.problems, ...tokens.flatMap((each) => withOverrides(scan, each).problems)];
    return new Catalog({ skills: scan.skills, problems }, decisions, skills);
  }
  const { project = skills.project, activate, disabled } = token.skills;
  return new Catalog(
    withOverrides(scan, token),
    { ...decisions, disabled: new Set([...decisions.disabled, ...disabled.map(skillKey)]) },
    { ...skills, project, activate: [...skills.activate, ...activate] },
  );
}

function withOverrides({ skills }: Contents, { name, skills: own }: Token): Contents {
  if (!own) return { skills, problems: [] };
  const path = `token ${name}: skills`;
  const problems = unknownNames(own, skills, path);
  const overrides = overridesOf(own.overrides);
  const filled = skills.flatMap((skill) => {
    const values = overrides.get(skillKey(skill.name));
    if (!values) return skill;
    try {
      const { notes, ...text } = fillPlaceholders(skill.template, values, `${path}.overrides`);
      problems.push(...notes.map((message) => ({ path: skill.location, message })));
      return { ...skill, ...text };
    } catch (error) {
      problems.push({ path: skill.location, message: `${path}.overrides: ${causeOf(error)}` });
      return [];
    }
  });
  return { skills: filled, problems };
}
