import { type Clock, DAY } from "../base/clock.ts";
import type { EventId, Recipient, RoomId } from "../base/ids.ts";
import { formatMoment, formatTimeOfDay, localTime } from "../base/local-time.ts";
import { count, escapeMarkdown } from "../base/text.ts";
import type { Db } from "../db/db.ts";
import type { Preferences } from "../gate/preferences.ts";
import type { Message } from "../matrix/events.ts";
import type { Outbox } from "../matrix/outbox.ts";
import { meantFor, mentionsOf } from "./message.ts";
import type { Nudge, Waiting } from "./nudge.ts";
import type { NudgeStore } from "./store.ts";

/** A longer digest goes out in parts, each one event, so that a reply to any part finds its items. */
const PART_BYTES = 10_000;
const PART_ITEMS = 40;
/** A heading, list, code block, quote or table, which is one only at the start of a line. */
const OPENS_BLOCK = /^((#{1,6}|[-+*]|\d+[.)]) |```|~~~|[>|])/;

interface Parts {
  db: Db;
  clock: Clock;
  store: NudgeStore;
  preferences: Preferences;
  outbox: Outbox;
}

/** Held nudges, whole, grouped by class and numbered so that they can be rated. */
export class Digests {
  constructor(private readonly parts: Parts) {}

  /** Takes nudges for one recipient. */
  send(place: Recipient, nudges: Waiting[]): void {
    const { store, outbox, preferences, clock } = this.parts;
    const sorted = nudges.toSorted((a, b) => a.action_class.localeCompare(b.action_class) || a.seq - b.seq);
    for (const [part, items] of inParts(sorted).entries()) {
      const [{ recipient, room_id }] = items;
      const digest = this.create();
      for (const [index, nudge] of items.entries()) {
        store.update(nudge, { state: "digesting", due_at: null, digest, digest_item: index + 1 });
      }
      const whose = place === recipient ? "" : ` for ${escapeMarkdown(recipient)}`;
      const title = `**Digest${whose}${part > 0 ? ", continued" : ""}: ${count(items.length, "nudge")}**`;
      const zone = preferences.zone(recipient, room_id ?? undefined);
      outbox.enqueue({
        to: place,
        priority: "normal",
        markdown: [title, listOf(items, zone, clock()), "To rate one, reply like `1 +` or `1 -`."].join(
          "\n\n",
        ),
        notify: part === 0,
        mentions: part === 0 ? mentionsOf(recipient) : [],
        ref: `digest:${digest}`,
        items: items.map(({ id }) => id),
      });
    }
  }

  create(): number {
    return Number(this.parts.db.sql("INSERT INTO digests DEFAULT VALUES").run().lastInsertRowid);
  }

  delivered(digest: number, room: RoomId, event: EventId): void {
    this.parts.db.sql("UPDATE digests SET room_id = ?, event_id = ? WHERE id = ?").run(room, event, digest);
  }

  /** Answers a rating that names no item of the digest. */
  explainRating({ room, id }: Message): void {
    const markdown = "Which item? Reply to the digest with one of its numbers first, like `1 +`.";
    this.parts.outbox.enqueue({ to: room, priority: "answer", markdown, notify: false, replyTo: id });
  }

  /** The nudges in the digest that is this message, in order; none if it is no digest. */
  itemsOf(event: EventId): Nudge[] {
    const digest = this.parts.db.sql<number>("SELECT id FROM digests WHERE event_id = ?").pluck().get(event);
    return digest === undefined ? [] : this.parts.store.inDigest(digest);
  }
}

function inParts(nudges: Waiting[]): [Waiting, ...Waiting[]][] {
  const parts: [Waiting, ...Waiting[]][] = [];
  let bytes = 0;
  for (const nudge of nudges) {
    const part = parts.at(-1);
    const size = Buffer.byteLength(nudge.text);
    const fits = part && part.length < PART_ITEMS && bytes + size <= PART_BYTES;
    if (fits) part.push(nudge);
    else parts.push([nudge]);
    bytes = fits ? bytes + size : size;
  }
  return parts;
}

function listOf(items: Waiting[], zone: string, now: number): string {
  return items
    .map((nudge, index) => {
      const first = nudge.action_class !== items[index - 1]?.action_class;
      const marker = `${index + 1}. `;
      const text = OPENS_BLOCK.test(nudge.text) ? `\n\n${nudge.text}` : ` · ${nudge.text}`;
      // Indented, whatever Markdown a nudge leaves open ends with its item.
      const indented = text.replace(/\r\n?|\n/g, `\n${" ".repeat(marker.length)}`);
      const item = `${marker}${timeOf(meantFor(nudge), zone, now)}${indented}`;
      return first ? `\n**${escapeMarkdown(nudge.action_class)}**\n\n${item}` : item;
    })
    .join("\n")
    .trimStart();
}

function timeOf(at: number, zone: string, now: number): string {
  return now - at < DAY ? formatTimeOfDay(localTime(at, zone).minute) : formatMoment(at, zone, now);
}
