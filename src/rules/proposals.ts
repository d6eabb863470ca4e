import { Refusal } from "../base/refusal.ts";
import type { Clock } from "../base/time/clock.ts";
import { type Directive, MINER, type Rule, type TextRule } from "./directive.ts";
import type { ProposalMessages } from "./proposal-messages.ts";
import type { DirectiveStore } from "./store.ts";

const MAX_WAITING_PER_TOKEN = 20;

interface Parts {
  clock: Clock;
  store: DirectiveStore;
  messages: ProposalMessages;
}

/** What miners and agents may do about rules: suggest one, and take a suggestion back. */
export class Proposals {
  constructor(private readonly parts: Parts) {}

  /** A known rule comes back as it stands, but a withdrawn one is pending again, under its old id. */
  propose(rule: Rule, evidence: string, by = MINER): Directive {
    const { store, messages, clock } = this.parts;
    const known = store.sameAs(rule);
    if (known && known.status !== "withdrawn") return known;
    const change = { status: "pending", by, at: clock() } as const;
    const directive = known
      ? store.change(store.refresh(known, rule, evidence), change)
      : store.insert({ rule, status: "pending", evidence, changes: [change] });
    messages.schedule(directive);
    return directive;
  }

  proposeInWords(rule: TextRule & { token: string }, rationale: string): Directive {
    const { store } = this.parts;
    const waiting = store
      .ofToken(rule.token)
      .filter((each) => each.status === "pending" && each.rule.kind === "text" && each.rule.token);
    if (waiting.length >= MAX_WAITING_PER_TOKEN && !store.sameAs(rule)) {
      throw new Refusal(
        "conflict",
        `${waiting.length} of this token's proposals are waiting. Propose more once an admin has decided on some.`,
      );
    }
    return this.propose(rule, rationale, `token:${rule.token}`);
  }

  withdraw(directive: Directive): void {
    this.parts.store.change(directive, { status: "withdrawn", by: MINER, at: this.parts.clock() });
    this.parts.messages.recall(directive.id);
  }

  /** Leaves no trace. */
  erase({ id }: Directive): void {
    this.parts.messages.recall(id);
    this.parts.store.delete(id);
  }
}
