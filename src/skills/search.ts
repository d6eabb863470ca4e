import type { Skill } from "./skill.ts";

const MAX_TERMS = 24;
const MAX_SEARCHED_LENGTH = 1024;

/** Whole words in any script, in lower case. */
export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** The skills that mention the query's words, best first: a rare word counts most, and double in a name. */
export function search(skills: Skill[], query: string): Skill[] {
  const rows = skills.map((skill) => ({
    skill,
    name: skill.name.toLowerCase(),
    description: skill.description.slice(0, MAX_SEARCHED_LENGTH).toLowerCase(),
    score: 0,
  }));
  for (const term of [...new Set(wordsOf(query))].slice(0, MAX_TERMS)) {
    const matches = rows.filter(({ name, description }) => name.includes(term) || description.includes(term));
    const weight = Math.log(1 + rows.length / matches.length);
    for (const row of matches) row.score += weight * (row.name.includes(term) ? 2 : 1);
  }
  return rows
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ skill }) => skill);
}
