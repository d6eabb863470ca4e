import type { RoomEvent } from "../../test/support/person.ts";

// The rules of feedback, written a second time: a checker that imported the product's would share its mistakes.

export const REACTIONS = { "👍": "accepted", "👍🏽": "accepted", "👎": "dismissed", "🤷‍♀️": "irrelevant" };
export const WORDS = { "+": "accepted", "+1": "accepted", "-": "dismissed", "Not relevant.": "irrelevant" };

export interface Relation {
  rel_type?: string;
  event_id?: string;
  key?: string;
  "m.in_reply_to"?: { event_id: string };
}

/** What someone's reaction or reply says now. */
export interface Answer {
  sender: string;
  verdict?: string;
  remark?: string;
}

export function relationOf({ content }: RoomEvent): Relation {
  return (content["m.relates_to"] ?? {}) as Relation;
}

/** The answers to each event, oldest first. An edit is as new as its own event, and a redacted event is empty. */
export function answersIn(timeline: RoomEvent[]): Map<string, Answer[]> {
  const standing = new Map<string, Answer & { target: string }>();
  for (const event of timeline) {
    const { event_id, sender, content } = event;
    const relation = relationOf(event);
    const target = relation.event_id ?? relation["m.in_reply_to"]?.event_id;
    if (!target) continue;
    if (relation.rel_type === "m.annotation") {
      standing.set(event_id, { target, sender, verdict: REACTIONS[relation.key as keyof typeof REACTIONS] });
    } else if (relation.rel_type !== "m.replace") {
      standing.set(event_id, { target, sender, ...meaningOf(content) });
    } else {
      const original = standing.get(target);
      if (original?.sender !== sender) continue;
      standing.delete(target);
      standing.set(target, {
        target: original.target,
        sender,
        ...meaningOf(content["m.new_content"] as object),
      });
    }
  }
  const answers = new Map<string, Answer[]>();
  for (const { target, ...answer } of standing.values())
    answers.set(target, [...(answers.get(target) ?? []), answer]);
  return answers;
}

function meaningOf({ body }: { body?: string }): Omit<Answer, "sender"> {
  const verdict = WORDS[body as keyof typeof WORDS];
  return verdict ? { verdict } : { remark: body };
}

/** Each person's newest verdict is their vote. The majority wins, and the newest vote breaks a tie. */
export function outcomeOf(answers: Answer[]): { outcome: string; reply_text: string | null } {
  const votes: Answer[] = [];
  for (const answer of answers.toReversed()) {
    if (answer.verdict && !votes.some(({ sender }) => sender === answer.sender)) votes.push(answer);
  }
  const support = (vote: Answer): number => votes.filter(({ verdict }) => verdict === vote.verdict).length;
  const most = Math.max(...votes.map(support));
  return {
    outcome: votes.find((vote) => support(vote) === most)?.verdict ?? "pending",
    reply_text: answers.findLast(({ remark }) => remark)?.remark ?? null,
  };
}
