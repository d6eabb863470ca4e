import { count, percent } from "../base/text.ts";
import type { Clock } from "../base/time/clock.ts";
import { type Agent, confidence, type Habit, isOpen, WITHIN } from "../rules/directive.ts";
import type { Proposals } from "../rules/proposals.ts";
import type { DirectiveStore } from "../rules/store.ts";
import { hasFaded } from "./mining/evidence.ts";
import { findHabits, measure } from "./mining/habits.ts";
import type { SequenceLog } from "./sequences.ts";

const MAX_WAITING_PER_AGENT = 10;
/** So that an agent whose habits keep changing cannot fill the table. */
const KEPT_WITHDRAWN = 20;

interface Parts {
  clock: Clock;
  store: DirectiveStore;
  proposals: Proposals;
  sequences: SequenceLog;
}

/** Keeps an agent's proposals, and the figures of its rules, in step with its tool sequences. */
export class SequenceProposer {
  constructor(private readonly parts: Parts) {}

  record(agent: Agent, tools: string[]): void {
    const { sequences, store, proposals, clock } = this.parts;
    const dropped = sequences.record(agent, tools, clock());
    for (const directive of dropped ? store.ofAgent(dropped) : []) {
      const undecided = directive.status === "pending" || directive.status === "withdrawn";
      if (undecided && directive.rule.kind === "sequence") proposals.erase(directive);
    }
  }

  mine(agent: Agent): void {
    const { sequences, store, proposals } = this.parts;
    const turns = sequences.of(agent);
    const known = store.ofAgent(agent);
    let waiting = 0;
    for (const directive of known.filter(isOpen)) {
      const { rule, status } = directive;
      if (rule.kind !== "sequence") continue;
      const habit = measure(rule, turns);
      if (status === "pending" && hasFaded(habit)) proposals.withdraw(directive);
      else if (habit.of > 0) {
        store.refresh(directive, { ...rule, ...habit }, evidenceFor(habit, turns.length));
        waiting += Number(status === "pending");
      }
    }
    for (const habit of findHabits(turns)) {
      const rule = { kind: "sequence", ...agent, ...habit } as const;
      // An admin who has decided on two tools is not asked about them again in other words.
      const isNew = WITHIN.every(
        (within) => (store.sameAs({ ...rule, within })?.status ?? "withdrawn") === "withdrawn",
      );
      if (isNew && waiting++ < MAX_WAITING_PER_AGENT)
        proposals.propose(rule, evidenceFor(habit, turns.length));
    }
    const withdrawn = store.ofAgent(agent).filter(({ status }) => status === "withdrawn");
    for (const directive of withdrawn.slice(0, -KEPT_WITHDRAWN)) proposals.erase(directive);
  }
}

function evidenceFor(habit: Habit, turns: number): string {
  const chance = percent(Math.min(confidence(habit), 0.99));
  return `From the agent's last ${count(turns, "turn")}, I put the chance that it holds next time at ${chance}.`;
}
