import type { EventId, UserId } from "../base/ids.ts";
import type { Verdict } from "../base/outcome.ts";

export const MAX_REPLY_LENGTH = 8000;

/** A reaction or a reply that someone gave a nudge, or an edit of such a reply. */
export interface Signal {
  event_id: EventId;
  /** The reply that it is a new version of. */
  edits: EventId | null;
  sender: UserId;
  position: number;
  at: number;
  kind: "reaction" | "text";
  verdict: Verdict | null;
  /** A reply that is no verdict. */
  text: string | null;
}

interface Settlement {
  verdict: Verdict | undefined;
  /** The signal that decided, or else the newest reply. */
  response: Signal | undefined;
  reply: string | undefined;
}

/** One vote a person, their newest. The majority decides, and the newest vote breaks a tie. */
export function settle(signals: Signal[]): Settlement {
  const [only] = signals;
  if (only?.verdict && signals.length === 1)
    return { verdict: only.verdict, response: only, reply: only.text ?? undefined };
  const versions = new Map<EventId, Signal>();
  for (const signal of signals.toSorted((a, b) => a.position - b.position)) {
    const message = signal.edits ?? signal.event_id;
    versions.delete(message);
    versions.set(message, signal);
  }
  const standing = [...versions.values()];
  const votes = [
    ...new Map(standing.filter((signal) => signal.verdict).map((vote) => [vote.sender, vote])).values(),
  ];
  const support = new Map<Verdict | null, number>();
  for (const { verdict } of votes) support.set(verdict, (support.get(verdict) ?? 0) + 1);
  const [winner] = votes.toSorted(
    (a, b) => (support.get(b.verdict) ?? 0) - (support.get(a.verdict) ?? 0) || b.position - a.position,
  );
  const reply = standing.findLast((signal) => signal.text !== null);
  return {
    verdict: winner?.verdict ?? undefined,
    response: winner ?? reply,
    reply: reply?.text ?? undefined,
  };
}
