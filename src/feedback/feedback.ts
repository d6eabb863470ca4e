import { LRUCache } from "lru-cache";
import { MINUTE } from "../base/clock.ts";
import { type EventId, isUserId, type UserId } from "../base/ids.ts";
import type { Verdict } from "../base/outcome.ts";
import { shorten } from "../base/text.ts";
import {
  type Echo,
  type Edit,
  type MatrixEvent,
  type Message,
  type Reaction,
  type Redaction,
  targetOf,
} from "../matrix/events.ts";
import type { Rooms } from "../matrix/rooms.ts";
import type { Digests } from "../nudges/digests.ts";
import type { NudgeStore } from "../nudges/store.ts";
import type { BareAnswers } from "./bare-answers.ts";
import { type Classifier, itemVerdicts, looksLikeRating, verdictOfKey } from "./classify.ts";
import type { Signals, Subject } from "./signals.ts";

const MAX_REPLY_LENGTH = 8000;

type Response = Message | Edit | Reaction;

interface Parts {
  store: NudgeStore;
  signals: Signals;
  bareAnswers: BareAnswers;
  digests: Digests;
  rooms: Rooms;
  classify: Classifier;
}

/** Decides which nudge, if any, each thing that people do in a room is about. */
export class Feedback {
  /** Another program logs its message after sending it, and an answer can be quicker. Held in memory only. */
  readonly #unclaimed = new LRUCache<EventId, Response | Redaction>({ max: 200, ttl: 10 * MINUTE });

  constructor(private readonly parts: Parts) {}

  /** Takes a command to the bot as it takes a notice: neither is an answer to a nudge. */
  handle(event: MatrixEvent, isCommand: boolean): void {
    switch (event.kind) {
      case "echo":
        // After a digest or a proposal, a bare `+` is more likely about that than about an earlier nudge.
        if (!this.#place(event) && event.ref) this.parts.bareAnswers.noteSpeaker(event);
        break;
      case "message":
        this.#message(event, isCommand);
        break;
      case "reaction":
      case "edit":
      case "redaction":
        if (!this.#apply(event)) this.#unclaimed.set(event.id, event);
        break;
    }
  }

  /** Applies what was said of a message before it was logged. */
  catchUp(logged: EventId): void {
    const related = new Set([logged]);
    for (const event of [...this.#unclaimed.values()].reverse()) {
      if (event.kind === "message" && event.id === logged) this.#place(event);
      const target = event.kind === "message" ? targetOf(event) : event.target;
      if (!target || !related.has(target)) continue;
      related.add(event.id);
      this.#unclaimed.delete(event.id);
      this.#apply(event);
    }
  }

  /** Takes up to `limit` of a person's votes out of other people's and rooms' nudges, and says how many. */
  forget(person: UserId, limit: number): number {
    this.parts.bareAnswers.forget(person);
    return this.parts.signals.removeBy(person, limit);
  }

  /** Whether the message is a nudge. */
  #place({ id, position, sender, kind }: Echo | Message): boolean {
    const nudge = this.parts.signals.subjectOf(id);
    if (nudge) this.parts.store.update(nudge, { position, author: kind === "message" ? sender : null });
    return nudge !== undefined;
  }

  #message(message: Message, isCommand: boolean): void {
    this.#place(message);
    if (message.notice || isCommand) {
      this.#unclaimed.set(message.id, withoutWords(message));
    } else if (!this.#apply(message)) {
      this.#unclaimed.set(message.id, targetOf(message) ? message : withoutWords(message));
    }
    this.parts.bareAnswers.noteSpeaker(message);
  }

  /** Whether it was about a nudge. */
  #apply(event: Response | Redaction): boolean {
    switch (event.kind) {
      case "reaction":
        return this.#reaction(event);
      case "message":
        return this.#reply(event);
      case "edit":
        return this.#edit(event);
      case "redaction":
        return this.parts.signals.remove(event.target);
    }
  }

  #reaction(reaction: Reaction): boolean {
    const verdict = verdictOfKey(reaction.key);
    const nudge = verdict && this.parts.signals.subjectOf(reaction.target);
    if (nudge) this.#record(nudge, reaction, verdict);
    return nudge !== undefined;
  }

  #reply(message: Message): boolean {
    const { signals, bareAnswers, digests, classify } = this.parts;
    const target = targetOf(message);
    const verdict = classify(message.text);
    const nudge = target ? signals.subjectOf(target) : verdict && bareAnswers.subjectOf(message);
    if (nudge) {
      this.#record(nudge, message, verdict, message.text);
      return true;
    }
    const items = target ? digests.itemsOf(target) : [];
    if (items.length === 0) return false;
    const numbers = this.#rateItems(items, message, []);
    const missed =
      numbers.length === 0
        ? verdict || looksLikeRating(message.text)
        : numbers.some((number) => !items.some((item) => item.digest_item === number));
    if (missed && message.live) digests.explainRating(message);
    return true;
  }

  #edit(edit: Edit): boolean {
    const { signals, store, classify } = this.parts;
    const answered = signals.answeredBy(edit.target, edit.sender);
    const [nudge] = answered;
    if (nudge?.digest) this.#rateItems(store.inDigest(nudge.digest), edit, answered);
    else if (nudge) {
      // A snoozed nudge may have come back in another room.
      const copy = store
        .copiesOf(nudge.id)
        .find(({ room_id, recipient }) => room_id === edit.room && recipient === edit.sender);
      this.#record(copy ?? nudge, edit, classify(edit.text), edit.text);
    }
    return nudge !== undefined;
  }

  /** Returns the numbers that the reply names. An item that only an earlier version rated loses that rating. */
  #rateItems(
    items: (Subject & { digest_item: number | null })[],
    reply: Message | Edit,
    before: Subject[],
  ): number[] {
    const verdicts = itemVerdicts(reply.text, this.parts.classify);
    for (const item of items) {
      const verdict = verdicts.get(item.digest_item ?? 0);
      if (verdict || before.some(({ seq }) => seq === item.seq)) this.#record(item, reply, verdict);
    }
    return [...verdicts.keys()];
  }

  #record(nudge: Subject, event: Response, verdict: Verdict | undefined, text = ""): void {
    const { rooms, signals } = this.parts;
    const { recipient, author, room_id } = nudge;
    const entitled = recipient && isUserId(recipient) ? event.sender === recipient : event.sender !== author;
    if (!entitled || (room_id !== event.room && room_id !== rooms.successor(event.room))) return;
    signals.add(nudge, {
      event_id: event.id,
      edits: event.kind === "edit" ? event.target : null,
      sender: event.sender,
      position: event.position,
      at: event.at,
      kind: event.kind === "reaction" ? "reaction" : "text",
      verdict: verdict ?? null,
      text: verdict || text === "" ? null : shorten(text, MAX_REPLY_LENGTH),
    });
  }
}

/** Only its place and its author can matter later. */
function withoutWords(message: Message): Message {
  return { ...message, text: "", replyTo: undefined, thread: undefined };
}
