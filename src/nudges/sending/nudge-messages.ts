import { isUserId } from "../../base/ids.ts";
import { VERDICT_EMOJI } from "../../base/outcome.ts";
import { escapeMarkdown } from "../../base/text.ts";
import { type Clock, HOUR, MINUTE } from "../../base/time/clock.ts";
import { formatMoment } from "../../base/time/local-time.ts";
import type { Cooldowns } from "../../jobs/cooldowns.ts";
import type { Rooms } from "../../matrix/rooms/rooms.ts";
import type { Outbox } from "../../matrix/send/outbox.ts";
import type { MessageContent } from "../../matrix/send/outgoing.ts";
import type { MessageKind } from "../../messages/composer.ts";
import type { BotMessage, Messages, SentMessage } from "../../messages/messages.ts";
import type { Deliveries } from "../deliveries/deliveries.ts";
import type { Addressed, Entry } from "../deliveries/delivery.ts";
import type { Lookup } from "../lookup.ts";
import { meantFor } from "../nudge.ts";
import { responseKeys, withResponse } from "../response-text.ts";
import type { Arrivals } from "./arrivals.ts";
import type { LastCheck } from "./last-check.ts";
import {
  digestText,
  editedFold,
  foldParts,
  foldText,
  itemsIn,
  listedIn,
  subjectOf,
  toLines,
} from "./lists.ts";
import { loudnessOf, type Sound, soundOf } from "./loudness.ts";
import { itemsOf, type Posting } from "./posting.ts";

const LATE = 5 * MINUTE;
/** Less than a day, so that a budget which runs out a little earlier tomorrow is announced too. */
const BETWEEN_BUDGET_NOTES = 20 * HOUR;

interface Parts {
  clock: Clock;
  cooldowns: Cooldowns;
  rooms: Rooms;
  outbox: Outbox;
  messages: Messages;
  deliveries: Deliveries;
  lookup: Lookup;
  posting: Posting;
  arrivals: Arrivals;
  lastCheck: LastCheck;
}

/** Puts together the messages that show deliveries, and records what became of them. */
export class NudgeMessages implements MessageKind {
  constructor(private readonly parts: Parts) {}

  compose(message: BotMessage): MessageContent | undefined {
    const entries = this.parts.lookup
      .entriesOf(message.id)
      .filter((entry) => this.parts.lastCheck.passes(message, entry));
    const [first] = entries;
    if (!first) return undefined;
    if (message.kind === "update") return this.#update(message, first);
    if (message.kind === "digest") return this.#digest(message, first, entries);
    return entries.length > 1 ? this.#fold(message, entries) : this.#nudge(message, first);
  }

  delivered(message: SentMessage): void {
    const { messages, arrivals, posting, clock } = this.parts;
    const entries = this.parts.lookup.entriesOf(message.id);
    if (message.replaces !== null) {
      // An edit is not a message of its own: the one that it edits now shows its revision.
      if (messages.byId(message.replaces)) messages.addItems(message.replaces, messages.itemsOf(message.id));
      messages.delete(message.id);
    }
    // Silence on a fold counts once if it is of one class, as a reaction to it does, and otherwise not at all.
    const counted =
      new Set(entries.map(({ nudge }) => nudge.action_class)).size === 1 ? entries[0] : undefined;
    for (const entry of entries) {
      const { nudge, delivery } = entry;
      if (delivery.state === "queued")
        arrivals.arrived(delivery, message.room_id, clock(), entry !== counted);
      if (nudge.revision > 0) posting.update(entry);
    }
    const overBudget = entries.find(
      ({ delivery }) => delivery.state === "queued" && delivery.reason.code === "budget",
    );
    if (overBudget) this.#announceBudget(overBudget);
  }

  failed(message: BotMessage, cause: string): void {
    const { arrivals } = this.parts;
    const entries = this.parts.lookup.entriesOf(message.id);
    if (message.kind !== "update") for (const entry of entries) arrivals.failed(entry, cause);
    else if (entries[0]) arrivals.report(entries[0], `could not be updated: ${escapeMarkdown(cause)}`);
  }

  #nudge(message: BotMessage, entry: Entry<Addressed>): MessageContent {
    const { messages, lookup, clock } = this.parts;
    const { nudge, delivery } = entry;
    const isRepeat = message.kind === "repeat";
    if (message.kind === "fold") messages.update(message.id, { kind: "nudge" });
    messages.setItems(message.id, itemsOf([entry]));
    const from = formatMoment(meantFor(nudge), lookup.zoneOf(delivery), clock());
    return {
      ...singleContent(message, entry),
      // Someone asked for this repeat, so it reaches them whatever the nudge's own loudness.
      ...(message.addressee
        ? { notify: true, mentions: [message.addressee] }
        : this.#soundOf(message, [entry])),
      tapTargets: responseKeys(nudge, Object.values(VERDICT_EMOJI)),
      lateNote: isRepeat ? undefined : { after: meantFor(nudge) + LATE, markdown: `*From ${from}*` },
      about: { kind: isRepeat ? "repeat" : "nudge", ids: [nudge.id] },
    };
  }

  #fold(message: BotMessage, entries: Entry<Addressed>[]): MessageContent {
    const { messages, posting } = this.parts;
    const [lines = [], ...rest] = foldParts(entries, message.part);
    messages.update(message.id, { kind: "fold", size: listedIn(lines).length });
    messages.setItems(message.id, itemsIn(lines));
    posting.continueFold(message, rest.flat());
    const isOfOneClass = lines.every(({ actionClass }) => actionClass === lines[0]?.actionClass);
    return {
      markdown: foldText(lines, listedIn(rest.flat()).length),
      ...this.#soundOf(message, listedIn(lines)),
      tapTargets: isOfOneClass ? Object.values(VERDICT_EMOJI) : undefined,
      about: subjectOf("fold", lines),
    };
  }

  #digest(message: BotMessage, first: Entry<Addressed>, entries: Entry<Addressed>[]): MessageContent {
    const { messages, rooms, lookup, clock } = this.parts;
    const { recipient: to, part } = message;
    const lines = toLines(entries);
    messages.setItems(message.id, itemsIn(lines));
    return {
      markdown: digestText(to, part, lines, lookup.zoneOf(first.delivery), clock()),
      ...soundOf(rooms, to ?? first.delivery.target, [first], () => (part === 0 ? "normal" : "quiet")),
      about: subjectOf("digest", lines),
    };
  }

  /** An edit if the original can still be edited, and otherwise a quiet message of its own. */
  #update(message: BotMessage, entry: Entry<Addressed>): MessageContent {
    const { messages, deliveries, posting } = this.parts;
    const original = message.replaces === null ? undefined : messages.byId(message.replaces);
    const replaces = original && posting.canEdit(original, entry.delivery) ? original.event_id : null;
    if (original?.kind === "fold" && replaces) {
      const shown = messages
        .itemsOf(original.id)
        .flatMap(({ number, delivery }) =>
          deliveries.addressed([delivery]).map((each) => ({ ...each, number })),
        );
      const lines = editedFold(shown);
      messages.setItems(message.id, itemsIn(lines));
      return { markdown: foldText(lines), notify: true, replaces };
    }
    messages.setItems(message.id, itemsOf([entry]));
    if (replaces)
      return { ...singleContent(message, entry), notify: loudnessOf(entry) !== "quiet", replaces };
    messages.update(message.id, { replaces: null });
    return { ...singleContent(message, entry), notify: false };
  }

  #soundOf({ recipient: to }: BotMessage, entries: Entry<Addressed>[]): Sound {
    return to ? soundOf(this.parts.rooms, to, entries) : { notify: true };
  }

  #announceBudget(entry: Entry<Addressed>): void {
    const { cooldowns, outbox, lookup } = this.parts;
    const to = entry.delivery.recipient;
    if (cooldowns.allows(`budget ${to}`, BETWEEN_BUDGET_NOTES))
      outbox.enqueue({
        to,
        priority: "normal",
        markdown: escapeMarkdown(lookup.explain(entry)),
        notify: false,
      });
  }
}

/** In a shared room, the others can see whose it is. */
function singleContent(
  message: BotMessage,
  { nudge, delivery }: Entry<Addressed>,
): Pick<MessageContent, "markdown" | "label"> {
  const person = isUserId(delivery.recipient) ? delivery.addressee : message.addressee;
  const text = withResponse(nudge.text ?? "", { nudge, delivery });
  return {
    markdown: person && person !== delivery.target ? `${escapeMarkdown(person)}:\n\n${text}` : text,
    label: nudge.kind === "reminder" ? undefined : nudge.action_class,
  };
}
