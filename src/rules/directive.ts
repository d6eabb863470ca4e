import type { Recipient } from "../base/ids.ts";
import { nextChance } from "../base/statistics.ts";
import type { RuleEffect, Scope } from "../gate/rule.ts";

export const STATUSES = ["pending", "accepted", "rejected", "withdrawn"] as const;
export type Status = (typeof STATUSES)[number];

/** What the gate does with one class of a person's or a room's nudges, or with those of it that mention a word. */
export interface NudgeRule extends Scope {
  kind: "nudge";
  recipient: Recipient;
  effect: RuleEffect;
}

/** Where a habit's second tool comes: as the next step, or later in the same turn. */
export const WITHIN = ["next", "turn"] as const;

/** `next` followed the steps in `after` in `count` of the `of` times, or turns, in which it could have. */
export interface Habit {
  after: string[];
  next: string;
  within: (typeof WITHIN)[number];
  count: number;
  of: number;
}

/** One agent. Two tokens may use the same name for different agents. */
export interface Agent {
  token: string;
  actor: string;
}

interface SequenceRule extends Agent, Habit {
  kind: "sequence";
}

/** An instruction in words. With no `actor` it binds all of the token's agents; with no `token`, all agents. */
export interface TextRule extends Partial<Agent> {
  kind: "text";
  text: string;
}

export type AgentRule = SequenceRule | TextRule;
export type Rule = NudgeRule | AgentRule;

/** The author of the changes that the miners make. */
export const MINER = "nudgeloop";

export interface Change {
  status: Status;
  /** A user id, `token:<name>` or `MINER`. */
  by: string;
  at: number;
}

export interface Directive<Of extends Rule = Rule> {
  id: string;
  rule: Of;
  status: Status;
  /** Why it was proposed, in plain text: the miner's figures or an agent's rationale. May be empty. */
  evidence: string;
  /** Oldest first; the last one set `status`. */
  changes: Change[];
}

export function isOpen({ status }: Directive): boolean {
  return status === "pending" || status === "accepted";
}

/** The chance that the habit holds next time. */
export function confidence({ count, of }: Habit): number {
  return nextChance({ hits: count, of });
}
