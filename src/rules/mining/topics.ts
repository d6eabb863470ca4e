import { logBayesFactor, share } from "../../base/statistics.ts";
import { Evidence, type Topic } from "../../gate/learning/evidence.ts";
import type { Observation } from "../../gate/learning/occasion.ts";
import type { RuleEffect } from "../../gate/rule.ts";
import { hashWord, splitWords, type Words } from "../../gate/words.ts";
import type { Finding } from "./findings.ts";

/** The Bayes factor that a word needs, for each word that is looked at. */
const NEEDED = 20;
/** A word with fewer verdicts is not looked at. */
const FEWEST_MENTIONS = 3;
const FEWEST = { toMute: 8, toAlwaysSend: 6 };

/** Whether a rule's word or phrase covers a rated nudge, as far as the words that were kept of it can tell. */
export function isAbout(phrase: string): (verdict: { words: Words }) => boolean {
  const [whole, parts] = [hashWord(phrase), splitWords(phrase).map(hashWord)];
  return ({ words }) => words.has(whole) || parts.every((part) => words.has(part));
}

/** Quick, and true of every class in which `findTopic` can find its first rule. */
export function mayHaveTopic({ mentions, likes }: Evidence): boolean {
  return mentions.some(
    (word) => word.of >= FEWEST_MENTIONS && logBayesFactor(word, likes) >= Math.log(NEEDED),
  );
}

/** The rule, if any, that one word of a class calls for. A disliked word comes before a liked one. */
export function findTopic(actionClass: string, verdicts: Observation[]): Finding | undefined {
  const evidence = new Evidence();
  const spellings = new Map<number, string>();
  for (const verdict of verdicts) {
    evidence.add(verdict);
    for (const [hash, word] of verdict.words) if (word) spellings.set(hash, word);
  }
  const tested = evidence.topicsOf(spellings, ({ of }) => of >= FEWEST_MENTIONS);
  // Words with the same figures nearly always come together, and so are one test.
  const tests = new Set(tested.map(({ hits, of }) => `${hits}/${of}`)).size;
  const clear = tested.filter(({ weight }) => weight >= Math.log(NEEDED * tests));
  const findings = clear.flatMap((topic) => {
    const [effect, mentioning] = [effectFor(topic, evidence), spellings.get(topic.word)];
    return effect ? { effect, mentioning, evidence: describe(actionClass, topic, mentioning, evidence) } : [];
  });
  return findings.find(({ effect }) => effect.kind !== "always") ?? findings[0];
}

function effectFor(topic: Topic, { likes }: Evidence): RuleEffect | undefined {
  if (!topic.isFavoured) {
    if (topic.of >= FEWEST.toMute && topic.hits === 0) return { kind: "mute", includesUrgent: false };
    return share(topic) <= 0.15 ? { kind: "digest" } : undefined;
  }
  const isRestDisliked = share({ hits: likes.hits - topic.hits, of: likes.of - topic.of }) <= 1 / 3;
  return topic.of >= FEWEST.toAlwaysSend && share(topic) >= 0.9 && isRestDisliked
    ? { kind: "always" }
    : undefined;
}

function describe(actionClass: string, topic: Topic, word: string | undefined, { likes }: Evidence): string {
  const [others, liked] = [likes.of - topic.of, likes.hits - topic.hits];
  const nudges = `of ${topic.of} ${actionClass} nudges that mention ${word}`;
  return topic.isFavoured
    ? `liked ${topic.hits} ${nudges}, and turned down ${others - liked} of the other ${others}.`
    : `turned down ${topic.of - topic.hits} ${nudges}, and liked ${liked} of the other ${others}.`;
}
