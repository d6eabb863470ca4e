import type { Skill } from "./skill.ts";

const MAX_TERMS = 24;
/** Of all descriptions together, so that a search among thousands of skills does not stall the bot. */
const MAX_SEARCHED_LENGTH = 2_000_000;

/** Whole words in any script, in lower case. */
export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** The skills that mention the query's words, best first: a rare word counts most, and double in a name. */
export function search(skills: Skill[], query: string): Skill[] {
  const terms = [...new Set(wordsOf(query))].slice(0, MAX_TERMS);
  const rows = skills.map((skill) => {
    const name = skill.name.toLowerCase();
    const text = `${name} ${skill.description.slice(0, MAX_SEARCHED_LENGTH / skills.length).toLowerCase()}`;
    return { skill, name, found: terms.filter((term) => text.includes(term)), score: 0 };
  });
  for (const term of terms) {
    const matches = rows.filter(({ found }) => found.includes(term));
    const weight = Math.log(1 + rows.length / matches.length);
    for (const row of matches) row.score += weight * (row.name.includes(term) ? 2 : 1);
  }
  return rows
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ skill }) => skill);
}
