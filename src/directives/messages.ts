import { type Clock, DAY, MINUTE } from "../base/clock.ts";
import { type EventId, isRoomId, type Recipient, type UserId } from "../base/ids.ts";
import { VERDICT_EMOJI, type Verdict } from "../base/outcome.ts";
import type { Config } from "../config/schema.ts";
import type { Db } from "../db/db.ts";
import { createClassifier, verdictOfKey } from "../feedback/classify.ts";
import type { Preferences } from "../gate/preferences.ts";
import { type MatrixEvent, targetOf } from "../matrix/events.ts";
import type { Outbox } from "../matrix/outbox.ts";
import type { Decisions } from "./decisions.ts";
import type { Directive } from "./directive.ts";
import { renderDecision, renderProposal } from "./render.ts";
import type { DirectiveStore } from "./store.ts";

const REF = "proposal:";
const BATCH = 20;
/** No wait is this long, so a time further ahead was written by a clock that has since been put right. */
const HORIZON = 2 * DAY;

interface Dependencies {
  db: Db;
  clock: Clock;
  config: Pick<Config, "admins" | "feedback">;
  store: DirectiveStore;
  decisions: Decisions;
  outbox: Pick<Outbox, "enqueue" | "cancel">;
  preferences: Pick<Preferences, "quietUntil">;
}

interface Row {
  ref: string;
  directive: string;
  recipient: Recipient;
}

/** Puts each proposal to the person or room concerned, or to every admin, once, and takes their 👍 or 👎 on it. */
export class ProposalMessages {
  readonly #deps: Dependencies;
  readonly #classify: (text: string) => Verdict | undefined;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    this.#classify = createClassifier(deps.config.feedback.words);
  }

  schedule(directive: Directive): void {
    const { db, clock } = this.#deps;
    const insert = db.sql(
      `INSERT INTO proposal_messages (ref, directive, recipient, due_at) VALUES (?, ?, ?, ?)
       ON CONFLICT (directive, recipient) DO UPDATE SET due_at = excluded.due_at WHERE queued_at IS NULL`,
    );
    const { id } = directive;
    for (const to of this.#audience(directive)) insert.run(`${REF}${id}:${to}`, id, to, clock());
  }

  /** Takes back the messages that have not left yet. */
  recall(id: string): void {
    const { db, outbox } = this.#deps;
    const refs = db.sql<string>("SELECT ref FROM proposal_messages WHERE directive = ?").pluck().all(id);
    for (const ref of refs) if (outbox.cancel(ref)) this.#reschedule(ref, null);
  }

  runDue(): void {
    const { db, store, clock } = this.#deps;
    const now = clock();
    const due = db
      .sql<Row>(
        `SELECT * FROM proposal_messages WHERE due_at <= ? OR due_at > ? ORDER BY +due_at, rowid LIMIT ${BATCH}`,
      )
      .all(now, now + HORIZON);
    for (const row of due) {
      const directive = store.byId(row.directive);
      // An admin may have stopped being one since it was scheduled.
      const isWanted = directive?.status === "pending" && this.#audience(directive).includes(row.recipient);
      if (isWanted) this.#offer(directive, row, now);
      else this.#reschedule(row.ref, null);
    }
  }

  handle(event: MatrixEvent): void {
    const { db, clock } = this.#deps;
    if (event.kind === "reaction") this.#answer(event.sender, event.target, verdictOfKey(event.key));
    else if (event.kind === "message" && !event.notice) {
      const target = targetOf(event);
      if (target) this.#answer(event.sender, target, this.#classify(event.text));
    } else if (event.kind === "delivered" && event.ref.startsWith(REF)) {
      db.sql("UPDATE proposal_messages SET event_id = ?, queued_at = ?, due_at = NULL WHERE ref = ?").run(
        event.id,
        clock(),
        event.ref,
      );
    } else if (event.kind === "failed" && event.ref.startsWith(REF) && event.expired) {
      this.#reschedule(event.ref, clock());
    } else if (event.kind === "upgraded") {
      db.sql("UPDATE proposal_messages SET recipient = ? WHERE recipient = ?").run(event.to, event.from);
    }
  }

  byEvent(event: EventId): Row | undefined {
    return this.#deps.db.sql<Row>("SELECT * FROM proposal_messages WHERE event_id = ?").get(event);
  }

  #audience({ rule }: Directive): Recipient[] {
    return rule.kind === "nudge" ? [rule.recipient] : this.#deps.config.admins;
  }

  #offer(directive: Directive, { ref, recipient }: Row, now: number): void {
    const { db, outbox, preferences } = this.#deps;
    const last = db
      .sql<{ at: number | null }>(
        "SELECT max(queued_at) AS at FROM proposal_messages WHERE recipient = ? AND queued_at < ?",
      )
      .get(recipient, now + DAY)?.at;
    const notBefore =
      last && now < last + DAY ? last + DAY : preferences.quietUntil(recipient, undefined, now);
    if (notBefore) {
      this.#reschedule(ref, notBefore);
      return;
    }
    outbox.enqueue({
      to: recipient,
      priority: "normal",
      notify: true,
      markdown: renderProposal(directive),
      tapTargets: [VERDICT_EMOJI.accepted, VERDICT_EMOJI.dismissed],
      ref,
      // An outage must not carry it into quiet hours. When it expires, it is scheduled again.
      expiresAt: now + 15 * MINUTE,
    });
    db.sql("UPDATE proposal_messages SET due_at = NULL, queued_at = ? WHERE ref = ?").run(now, ref);
  }

  #reschedule(ref: string, dueAt: number | null): void {
    this.#deps.db
      .sql("UPDATE proposal_messages SET due_at = ?, queued_at = NULL WHERE ref = ?")
      .run(dueAt, ref);
  }

  #answer(sender: UserId, target: EventId, verdict: Verdict | undefined): void {
    if (verdict !== "accepted" && verdict !== "dismissed") return;
    const { store, decisions, outbox } = this.#deps;
    const message = this.byEvent(target);
    const directive = message && store.byId(message.directive);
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
