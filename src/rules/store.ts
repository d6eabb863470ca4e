import { randomInt } from "node:crypto";
import type { Recipient, RoomId } from "../base/ids.ts";
import { RowCache } from "../db/cache.ts";
import type { Db } from "../db/db.ts";
import type { Candidate } from "../gate/candidate.ts";
import type { GateRule, Scope } from "../gate/rule.ts";
import { describeRule } from "./describe.ts";
import type { Agent, AgentRule, Change, Directive, NudgeRule, Rule, Status } from "./directive.ts";
import { inPrecedence } from "./precedence.ts";

/** No vowels, so that an id is never a word, and nothing that looks like something else on a phone. */
const ID_ALPHABET = "bcdfghjkmnpqrstvwxz23456789";
const ID_LENGTH = 5;
const KEPT_CHANGES = 50;

interface Row {
  id: string;
  rule: string;
  status: Status;
  evidence: string;
  changes: string;
}

/** Rules and proposals. A rule has one row for life, which is how it is proposed only once. */
export class DirectiveStore {
  readonly #db: Db;
  /** Each owner's accepted rules. */
  readonly #accepted: RowCache<Recipient, Directive<NudgeRule>[]>;

  constructor({ db }: { db: Db }) {
    this.#db = db;
    this.#accepted = new RowCache(db, (owner) => this.#select("owner = ? AND status = 'accepted'", owner));
  }

  /** The accepted rules that cover a nudge, in the order in which they apply. */
  rulesFor(nudge: Candidate): GateRule[] {
    const { recipient, room = recipient, actionClass } = nudge;
    const ofClass = (owner: Recipient): Directive<NudgeRule>[] =>
      this.#accepted.get(owner).filter(({ rule }) => rule.actionClass === actionClass);
    const rules = room === recipient ? ofClass(recipient) : [...ofClass(recipient), ...ofClass(room)];
    if (rules.length === 0) return [];
    return inPrecedence(rules, nudge).map(({ id, rule }) => ({
      id,
      description: describeRule(rule),
      effect: rule.effect,
    }));
  }

  /** The mutes that end by themselves. */
  timedMutes(): Directive<NudgeRule>[] {
    return this.#select("rule ->> '$.effect.endsAt' IS NOT NULL");
  }

  byId(id: string): Directive | undefined {
    return this.#select("id = ?", id)[0];
  }

  /** The directive that says the same as `rule` to the same audience, in whatever status. */
  sameAs(rule: Rule): Directive | undefined {
    const [owner, topic] =
      rule.kind === "nudge" ? [rule.recipient, rule.actionClass] : [rule.token ?? "*", rule.actor ?? ""];
    return this.#select("owner = ? AND topic = ? AND identity = ?", owner, topic, identityOf(rule))[0];
  }

  all(): Directive[] {
    return this.#select("true");
  }

  ofRecipient(recipient: Recipient): Directive<NudgeRule>[] {
    return this.#select("owner = ?", recipient);
  }

  ofClass(recipient: Recipient, actionClass: string): Directive<NudgeRule>[] {
    return this.#select("owner = ? AND topic = ?", recipient, actionClass);
  }

  /** Those for the whole class, or with `mentioning` those for that word. */
  ofScope({ recipient, actionClass, mentioning }: Scope & { recipient: Recipient }): Directive<NudgeRule>[] {
    return this.ofClass(recipient, actionClass).filter(({ rule }) => rule.mentioning === mentioning);
  }

  ofAgent({ token, actor }: Agent): Directive<AgentRule>[] {
    return this.#select("owner = ? AND topic = ?", token, actor);
  }

  /** What binds this token's agents, or with `actor` that one agent. */
  ofToken(token: string, actor?: string): Directive<AgentRule>[] {
    return actor === undefined
      ? this.#select("owner IN (?, '*')", token)
      : this.#select("owner IN (?, '*') AND topic IN (?, '')", token, actor);
  }

  ofAllAgents(): Directive<AgentRule>[] {
    return this.#select("owner NOT GLOB '[@!]*'");
  }

  /** Adds a rule that `sameAs` does not find. It keeps the id that it comes with, if that is free. */
  insert(draft: Omit<Directive, "id"> & { id?: string }): Directive {
    let id = draft.id ?? randomId();
    while (this.byId(id)) id = randomId();
    const { rule, status, evidence, changes } = draft;
    this.#write(
      "INSERT INTO directives (id, rule, identity, status, evidence, changes) VALUES (?, ?, ?, ?, ?, ?)",
      id,
      JSON.stringify(rule),
      identityOf(rule),
      status,
      evidence,
      JSON.stringify(changes),
    );
    return { ...draft, id };
  }

  change(directive: Directive, change: Change): Directive {
    const changes = [...directive.changes, change].slice(-KEPT_CHANGES);
    this.#write(
      "UPDATE directives SET status = ?, changes = ? WHERE id = ?",
      change.status,
      JSON.stringify(changes),
      directive.id,
    );
    return { ...directive, status: change.status, changes };
  }

  /** Brings the figures up to date. `rule` must still say the same. */
  refresh(directive: Directive, rule: Rule, evidence: string): Directive {
    if (JSON.stringify(rule) === JSON.stringify(directive.rule) && evidence === directive.evidence) {
      return directive;
    }
    this.#write(
      "UPDATE directives SET rule = ?, evidence = ? WHERE id = ?",
      JSON.stringify(rule),
      evidence,
      directive.id,
    );
    return { ...directive, rule, evidence };
  }

  delete(id: string): void {
    this.#write("DELETE FROM directives WHERE id = ?", id);
  }

  moveRoom(from: RoomId, to: RoomId): void {
    this.#write(
      "UPDATE OR REPLACE directives SET rule = json_set(rule, '$.recipient', ?) WHERE owner = ?",
      to,
      from,
    );
  }

  #write(sql: string, ...parameters: string[]): void {
    this.#db.sql(sql).run(...parameters);
    this.#accepted.clear();
  }

  #select<Of extends Rule>(where: string, ...parameters: string[]): Directive<Of>[] {
    return this.#db
      .sql<Row>(`SELECT id, rule, status, evidence, changes FROM directives WHERE ${where} ORDER BY rowid`)
      .all(...parameters)
      .map((row) => ({ ...row, rule: JSON.parse(row.rule), changes: JSON.parse(row.changes) }));
  }
}

function randomId(): string {
  return Array.from({ length: ID_LENGTH }, () => ID_ALPHABET[randomInt(ID_ALPHABET.length)]).join("");
}

/** Leaves out what may differ between two statements of one rule: figures, letter case, a full stop. */
function identityOf(rule: Rule): string {
  switch (rule.kind) {
    case "sequence":
      return JSON.stringify([rule.within === "next" ? rule.kind : rule.within, ...rule.after, rule.next]);
    case "text":
      return JSON.stringify([rule.kind, rule.text.toLowerCase().replace(/[.!]$/, "")]);
    case "nudge":
      return (
        JSON.stringify(rule.effect, ["kind", "includesUrgent", "endsAt", "from", "until", "weekdays"]) +
        (rule.mentioning ?? "")
      );
  }
}
