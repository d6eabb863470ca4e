import { isUserId, type UserId } from "../base/ids.ts";
import { Refusal } from "../base/refusal.ts";
import type { Clock } from "../base/time/clock.ts";
import type { Config } from "../config/schema.ts";
import type { Rooms } from "../matrix/rooms/rooms.ts";
import type { Release } from "../nudges/deliveries/release.ts";
import { type Directive, isOpen, type NudgeRule, type Rule, type Status } from "./directive.ts";
import type { DirectiveStore } from "./store.ts";

/** Bounds what one person or room can store, removed rules included. */
const MAX_RULES = 500;

interface Parts {
  clock: Clock;
  config: Pick<Config, "admins">;
  store: DirectiveStore;
  rooms: Pick<Rooms, "hasJoined" | "isModerator">;
  release: Pick<Release, "rejudge">;
}

export interface Decision {
  directive: Directive;
  /** The rules and proposals for the same class that gave way to it. */
  replaced: Directive[];
}

/** What people do to rules and proposals, and who may. Nothing else makes a rule take effect. */
export class Decisions {
  constructor(private readonly parts: Parts) {}

  mayDecide(person: UserId, rule: Rule): boolean {
    const { config, rooms } = this.parts;
    if (config.admins.includes(person)) return true;
    if (rule.kind !== "nudge") return false;
    const { recipient } = rule;
    if (isUserId(recipient)) return recipient === person;
    // A power level outlasts leaving the room, and even a ban.
    return rooms.hasJoined(recipient, person) && rooms.isModerator(recipient, person);
  }

  accept(directive: Directive, by: UserId): Decision {
    this.#authorize(by, directive.rule);
    if (directive.status === "accepted")
      throw new Refusal("conflict", `${directive.id} is already accepted.`);
    if (directive.status === "withdrawn") {
      throw new Refusal("conflict", `${directive.id} was withdrawn. To have that rule, use !directives add.`);
    }
    return this.#enact(directive, by);
  }

  /** Turns down a proposal, or removes a rule. Either way it is not proposed again. */
  reject(directive: Directive, by: UserId): Decision {
    this.#authorize(by, directive.rule);
    if (!isOpen(directive)) throw new Refusal("conflict", `${directive.id} is already ${directive.status}.`);
    return { directive: this.#set(directive, "rejected", by), replaced: [] };
  }

  /** `replaces` picks which of the class's other rules give way. By default all do. */
  add(rule: Rule, by: UserId, replaces?: (rival: NudgeRule) => boolean): Decision {
    const { store } = this.parts;
    this.#authorize(by, rule);
    const known = store.sameAs(rule);
    if (known?.status === "accepted") return { directive: known, replaced: [] };
    if (known) return this.#enact(store.refresh(known, rule, ""), by, replaces);
    if (rule.kind === "nudge") this.#makeRoom(rule);
    return this.#enact(store.insert({ rule, status: "pending", evidence: "", changes: [] }), by, replaces);
  }

  /** A class has one rule at a time, and perhaps a mute over it. So does each of its words. */
  #enact(directive: Directive, by: UserId, replaces = (_rival: NudgeRule): boolean => true): Decision {
    const { rule, id } = directive;
    const rivals = rule.kind === "nudge" ? this.parts.store.ofScope(rule) : [];
    const replaced = rivals
      .filter((rival) => rival.id !== id && isOpen(rival) && replaces(rival.rule))
      .map((rival) => this.#set(rival, "rejected", by));
    return { directive: this.#set(directive, "accepted", by), replaced };
  }

  #makeRoom({ recipient }: NudgeRule): void {
    const stored = this.parts.store.ofRecipient(recipient);
    if (stored.length < MAX_RULES) return;
    const oldest = stored.find((directive) => !isOpen(directive));
    if (!oldest) {
      throw new Refusal("conflict", `${MAX_RULES} rules is the limit. Free one with !directives remove.`);
    }
    this.parts.store.delete(oldest.id);
  }

  #set(directive: Directive, status: Status, by: UserId): Directive {
    const { store, release, clock } = this.parts;
    const { rule } = directive;
    const changesGate = rule.kind === "nudge" && (status === "accepted" || directive.status === "accepted");
    if (changesGate) release.rejudge(rule.recipient, rule.actionClass);
    return store.change(directive, { status, by, at: clock() });
  }

  #authorize(person: UserId, rule: Rule): void {
    if (this.mayDecide(person, rule)) return;
    const who =
      rule.kind !== "nudge" ? "an admin" : isUserId(rule.recipient) ? "its owner" : "a moderator of the room";
    throw new Refusal("forbidden", `Only ${who} can decide on that rule.`);
  }
}
