import { type EventId, isRoomId, type Recipient, type UserId } from "../base/ids.ts";
import { VERDICT_EMOJI, type Verdict } from "../base/outcome.ts";
import { type Clock, DAY } from "../base/time/clock.ts";
import type { Config } from "../config/schema.ts";
import type { Feature } from "../feature.ts";
import { createClassifier, verdictOfKey } from "../feedback/classify.ts";
import type { Cooldowns } from "../jobs/cooldowns.ts";
import type { Job, Jobs } from "../jobs/jobs.ts";
import type { JobKind } from "../jobs/scheduler.ts";
import type { Recovered } from "../matrix/events.ts";
import { type MatrixEvent, targetOf } from "../matrix/events.ts";
import type { Rooms } from "../matrix/rooms/rooms.ts";
import type { Outbox } from "../matrix/send/outbox.ts";
import type { MessageContent } from "../matrix/send/outgoing.ts";
import type { MessageKind } from "../messages/composer.ts";
import type { BotMessage, Messages } from "../messages/messages.ts";
import { isSent } from "../messages/messages.ts";
import type { Preferences } from "../people/preferences.ts";
import type { Decisions } from "./decisions.ts";
import type { Directive } from "./directive.ts";
import { renderDecision, renderProposal } from "./render.ts";
import type { DirectiveStore } from "./store.ts";

const PROPOSAL = "proposal";

interface Parts {
  clock: Clock;
  config: Pick<Config, "admins" | "feedback">;
  jobs: Jobs;
  cooldowns: Cooldowns;
  store: DirectiveStore;
  decisions: Decisions;
  outbox: Pick<Outbox, "enqueue">;
  messages: Messages;
  rooms: Pick<Rooms, "successor" | "soleMember">;
  preferences: Pick<Preferences, "quietUntil">;
}

/** Puts each proposal to the person or room concerned, or to every admin, once, and takes their 👍 or 👎 on it. */
export class ProposalMessages implements Feature, MessageKind {
  readonly jobs: Record<string, JobKind> = {
    [PROPOSAL]: {
      run: (job, now) => this.#offer(job, now),
      replan: ({ subject }, now) => this.parts.jobs.schedule(PROPOSAL, subject, now),
    },
  };
  readonly #classify: (text: string) => Verdict | undefined;

  constructor(private readonly parts: Parts) {
    this.#classify = createClassifier(parts.config.feedback.words);
  }

  schedule(directive: Directive): void {
    for (const to of this.#audience(directive)) this.#plan(directive.id, to, this.parts.clock());
  }

  /** Takes back the messages that have not left yet. */
  recall(id: string): void {
    const { messages, cooldowns } = this.parts;
    for (const message of messages.proposing(id)) {
      if (messages.cancel(message.id)) cooldowns.end(`${PROPOSAL} ${message.recipient}`);
    }
  }

  /** An outage must not carry it into quiet hours. */
  compose({ proposal, recipient }: BotMessage): MessageContent | undefined {
    const { store, preferences, cooldowns, clock } = this.parts;
    const directive = store.byId(proposal ?? "");
    if (!directive || !recipient) return undefined;
    const quietUntil = preferences.quietUntil(recipient, undefined, clock());
    if (quietUntil) this.#plan(directive.id, recipient, quietUntil);
    if (quietUntil || directive.status !== "pending") {
      cooldowns.end(`${PROPOSAL} ${recipient}`);
      return undefined;
    }
    return {
      notify: true,
      markdown: renderProposal(directive),
      tapTargets: [VERDICT_EMOJI.accepted, VERDICT_EMOJI.dismissed],
      about: { kind: PROPOSAL, ids: [directive.id] },
    };
  }

  delivered({ recipient }: BotMessage): void {
    this.parts.cooldowns.start(`${PROPOSAL} ${recipient}`, DAY);
  }

  /** The proposal stays in `!directives`, and the log has the cause. */
  failed(): void {}

  handle(event: MatrixEvent, isCommand: boolean): void {
    if (event.kind === "reaction") this.#answer(event.sender, event.target, verdictOfKey(event.key));
    else if (event.kind === "message" && !event.notice && !isCommand) {
      const target = targetOf(event);
      if (target) this.#answer(event.sender, target, this.#classify(event.text));
    } else if (event.kind === "recovered" && event.about.kind === PROPOSAL) this.#recover(event);
  }

  #plan(id: string, to: Recipient, at: number): void {
    this.parts.jobs.schedule(PROPOSAL, `${id} ${to}`, at);
  }

  /** The recipient that was meant, even if their room has been upgraded since. */
  #current(to: Recipient): Recipient {
    return isRoomId(to) ? this.parts.rooms.successor(to) : to;
  }

  #offer({ subject }: Job, now: number): void {
    const { store, messages, cooldowns, preferences } = this.parts;
    const [id, planned] = subject.split(" ") as [string, Recipient];
    const [directive, to] = [store.byId(id), this.#current(planned)];
    // An admin may have stopped being one since it was scheduled.
    if (directive?.status !== "pending" || !this.#audience(directive).includes(to)) return;
    if (messages.proposing(id).some(({ recipient }) => recipient && this.#current(recipient) === to)) return;
    const notBefore = cooldowns.until(`${PROPOSAL} ${to}`) ?? preferences.quietUntil(to, undefined, now);
    if (notBefore) this.#plan(id, to, notBefore);
    else {
      messages.queue({ to, priority: "normal" }, { kind: PROPOSAL, proposal: id });
      cooldowns.start(`${PROPOSAL} ${to}`, DAY);
    }
  }

  /** After a restore: this proposal has been put to whoever is in that room. */
  #recover({ about, room, id, at }: Recovered): void {
    const { store, messages, rooms } = this.parts;
    const directive = store.byId(about.ids[0] ?? "");
    const person = rooms.soleMember(room);
    const recipient =
      directive && this.#audience(directive).find((to) => to === person || to === rooms.successor(room));
    if (!recipient || messages.byEvent(id)) return;
    for (const message of messages.proposing(directive.id)) {
      if (message.recipient === recipient && !isSent(message)) messages.discard(message.id);
    }
    messages.record({
      kind: PROPOSAL,
      proposal: directive.id,
      recipient,
      room_id: room,
      event_id: id,
      sent_at: at,
    });
  }

  #audience({ rule }: Directive): Recipient[] {
    return rule.kind === "nudge" ? [rule.recipient] : this.parts.config.admins;
  }

  #answer(sender: UserId, target: EventId, verdict: Verdict | undefined): void {
    if (verdict !== "accepted" && verdict !== "dismissed") return;
    const { store, decisions, outbox, messages } = this.parts;
    const message = messages.proposalIn(target);
    const directive = message && store.byId(message.proposal);
    if (!directive || !decisions.mayDecide(sender, directive.rule)) return;
    // A personal proposal is put to one person, even if their DM has since gained an admin.
    if (directive.rule.kind === "nudge" && !isRoomId(message.recipient) && sender !== message.recipient)
      return;
    const accepts = verdict === "accepted";
    if (directive.status === (accepts ? "accepted" : "rejected")) return;
    const markdown =
      directive.status === "pending"
        ? renderDecision(accepts ? decisions.accept(directive, sender) : decisions.reject(directive, sender))
        : renderTooLate(directive);
    const to = isRoomId(message.recipient) ? message.recipient : sender;
    outbox.enqueue({ to, priority: "answer", notify: false, markdown });
  }
}

function renderTooLate({ id, status }: Directive): string {
  if (status === "withdrawn") return `I withdrew \`${id}\` when its evidence faded, so nothing has changed.`;
  const undo = status === "accepted" ? "remove" : "accept";
  return `\`${id}\` is already ${status}. To change that, use \`!directives ${undo} ${id}\`.`;
}
