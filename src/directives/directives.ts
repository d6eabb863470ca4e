import { type Clock, DAY } from "../base/clock.ts";
import type { EventId, Recipient, UserId } from "../base/ids.ts";
import type { Token } from "../config/http.ts";
import type { Config } from "../config/schema.ts";
import type { Db } from "../db/db.ts";
import type { Gate } from "../gate/gate.ts";
import type { Preferences } from "../gate/preferences.ts";
import type { MatrixEvent } from "../matrix/events.ts";
import type { Outbox } from "../matrix/outbox.ts";
import type { Rooms } from "../matrix/rooms.ts";
import type { History } from "../nudges/history.ts";
import type { Release } from "../nudges/release.ts";
import { Backlog } from "./backlog.ts";
import { Decisions } from "./decisions.ts";
import type { Agent } from "./directive.ts";
import { FeedbackProposer } from "./from-feedback.ts";
import { SequenceProposer } from "./from-sequences.ts";
import { ProposalMessages } from "./messages.ts";
import { renderPrompt } from "./prompt.ts";
import { Proposals } from "./proposals.ts";
import { SequenceLog } from "./sequences.ts";
import type { DirectiveStore } from "./store.ts";

interface Dependencies {
  db: Db;
  clock: Clock;
  config: Pick<Config, "admins" | "feedback">;
  store: DirectiveStore;
  rooms: Pick<Rooms, "hasJoined" | "isModerator">;
  release: Pick<Release, "rejudge">;
  outbox: Pick<Outbox, "enqueue" | "cancel">;
  preferences: Pick<Preferences, "zone" | "quietUntil">;
  gate: Pick<Gate, "holds" | "holdOf" | "onHold">;
  history: Pick<History, "ratings" | "recipients" | "onChange">;
}

/** Notices what recurs, proposes rules, and keeps those that people accept. */
export class Directives {
  readonly store: DirectiveStore;
  readonly decisions: Decisions;
  readonly proposals: Proposals;
  readonly sequences: SequenceLog;
  readonly #deps: Dependencies;
  readonly #messages: ProposalMessages;
  readonly #fromFeedback: FeedbackProposer;
  readonly #fromSequences: SequenceProposer;
  readonly #recipients = new Backlog<Recipient>();
  readonly #agents = new Backlog<Agent>();
  #nextSweep = 0;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    this.store = deps.store;
    this.decisions = new Decisions(deps);
    this.#messages = new ProposalMessages({ ...deps, decisions: this.decisions });
    this.proposals = new Proposals({ ...deps, messages: this.#messages });
    this.sequences = new SequenceLog(deps);
    this.#fromFeedback = new FeedbackProposer({ ...deps, proposals: this.proposals });
    this.#fromSequences = new SequenceProposer({
      ...deps,
      proposals: this.proposals,
      sequences: this.sequences,
    });
    deps.history.onChange((recipient) => this.#recipients.add(recipient));
    deps.gate.onHold((recipient) => this.#recipients.add(recipient));
  }

  handle(event: MatrixEvent): void {
    if (event.kind === "upgraded") this.store.moveRoom(event.from, event.to);
    this.#messages.handle(event);
  }

  runDue(): void {
    const now = this.#deps.clock();
    if (now >= this.#nextSweep) {
      this.#nextSweep = now + DAY;
      for (const recipient of this.#deps.history.recipients()) this.#recipients.add(recipient);
      for (const agent of this.sequences.agents()) this.#agents.add(agent);
    }
    this.#recipients.runBatch((recipient) => this.#fromFeedback.mine(recipient));
    this.mineAgentsNow();
    this.#messages.runDue();
  }

  isProposal(message: EventId): boolean {
    return this.#messages.byEvent(message) !== undefined;
  }

  recordSequence(agent: Agent, tools: string[]): void {
    this.#fromSequences.record(agent, tools);
    this.#agents.add(agent);
  }

  mineNow(recipient: Recipient): void {
    this.#fromFeedback.mine(recipient, { asked: true });
  }

  /** Mines a batch of the agents with news; the rest follow with the next ticks. */
  mineAgentsNow(): void {
    this.#agents.runBatch((agent) => this.#fromSequences.mine(agent));
  }

  prompt(token: Token, actor?: string): string {
    return renderPrompt(this.store.ofToken(token.name, actor), actor);
  }

  /** Erases a person's proposals and all evidence about them. Returns how many accepted rules stay. */
  forget(person: UserId): number {
    for (const directive of this.store.ofRecipient(person)) {
      if (directive.status === "accepted") this.store.refresh(directive, directive.rule, "");
      else this.proposals.erase(directive);
    }
    return this.store.ofRecipient(person).length;
  }

  /** Erases all of a person's rules and proposals. */
  removeAll(person: UserId): void {
    for (const directive of this.store.ofRecipient(person)) this.proposals.erase(directive);
  }
}
