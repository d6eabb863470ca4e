import type { EventId, Recipient, RoomId, UserId } from "../base/ids.ts";
import type { Db } from "../db/db.ts";
import type { Outbox } from "../matrix/send/outbox.ts";
import type { Address } from "../matrix/send/outgoing.ts";

/** One Matrix event that people can answer. Its room and its event id never change. */
export interface BotMessage {
  id: number;
  /** A `repeat` shows a delivery again, an `update` shows its new text, and a `logged` one is another program's. */
  kind: "nudge" | "digest" | "fold" | "repeat" | "update" | "file" | "logged" | "proposal";
  /** Whom it was queued for. */
  recipient: Recipient | null;
  /** Who asked for a repeat. */
  addressee: UserId | null;
  /** The sender whose flood a fold gathers. */
  source: string | null;
  /** How many deliveries a fold has gathered. */
  size: number;
  /** 1 for a digest that was asked for in quiet hours. */
  requested: number;
  /** Which part of a long digest or fold it is, or which of its nudge's files, from 0. */
  part: number;
  /** The message that an update edits. */
  replaces: number | null;
  /** The id of the directive that it proposes. */
  proposal: string | null;
  room_id: RoomId | null;
  event_id: EventId | null;
  sent_at: number | null;
  /** Its place in the order of arrival. */
  position: number | null;
  /** Who posted a logged one. */
  author: UserId | null;
}

export type SentMessage = BotMessage & { room_id: RoomId; event_id: EventId };
type NewMessage = Pick<BotMessage, "kind"> & Partial<Omit<BotMessage, "id">>;

/** A delivery as a message shows it. */
export interface Item {
  /** From 1. Deliveries with equal texts share one. */
  number: number;
  delivery: number;
  /** Of the nudge. */
  revision: number;
}

/** As much of a message as a reaction needs, with one of its items. Reading whole rows would slow every reaction. */
export type Carried = Pick<SentMessage, "id" | "kind" | "room_id" | "author"> &
  Pick<Item, "number" | "delivery">;

export function isSent<Of extends BotMessage>(message: Of): message is Of & SentMessage {
  return message.event_id !== null;
}

/** Its items are answered by number, and not by a reaction to the whole. */
export function isList({ kind }: Pick<BotMessage, "kind">): boolean {
  return kind === "digest" || kind === "fold";
}

/** Of the deliveries that share a number, the first stands for all. The items must be in order. */
export function onePerLine<Of extends Pick<Item, "number">>(items: Of[]): Of[] {
  return items.filter(({ number }, index) => number !== items[index - 1]?.number);
}

/** What each of the bot's messages carries: numbered deliveries, or a proposal. */
export class Messages {
  constructor(private readonly parts: { db: Db; outbox: Outbox }) {}

  /** Gives it a place in the send queue. Its content is put together when its turn comes. */
  queue(address: Address, message: NewMessage, items: Item[] = []): number {
    const id = this.record({ ...message, recipient: address.to }, items);
    this.parts.outbox.reserve(address, id);
    return id;
  }

  /** Stores one that is in its room already. */
  record(message: NewMessage, items: Item[] = []): number {
    const id = this.parts.db.insert("messages", message);
    this.addItems(id, items);
    return id;
  }

  addItems(id: number, items: Item[]): void {
    const insert = this.parts.db.sql("REPLACE INTO message_items VALUES (?, ?, ?, ?)");
    for (const { number, delivery, revision } of items) insert.run(id, number, delivery, revision);
  }

  /** Leaves it with just these, which must not be none. */
  setItems(id: number, items: Item[]): void {
    this.addItems(id, items);
    this.parts.db
      .sql("DELETE FROM message_items WHERE message = ? AND delivery NOT IN (SELECT value FROM json_each(?))")
      .run(id, JSON.stringify(items.map(({ delivery }) => delivery)));
  }

  update(id: number, changes: Partial<BotMessage>): void {
    this.parts.db.update("messages", id, changes);
  }

  /** Takes back one that waits. False once a send was tried. */
  cancel(id: number): boolean {
    const cancelled = this.parts.outbox.cancel(id);
    if (cancelled) this.delete(id);
    return cancelled;
  }

  /** Takes back one that is known not to be needed, even if a send may have been tried. */
  discard(id: number): void {
    const queued = this.parts.outbox.byMessage(id);
    if (queued) this.parts.outbox.remove(queued.id);
    this.delete(id);
  }

  /** A send was tried, so its content cannot change. */
  isFrozen(id: number): boolean {
    return (this.parts.outbox.progressOf(id) ?? "fresh") !== "fresh";
  }

  delete(id: number): void {
    this.parts.db.sql("DELETE FROM messages WHERE id = ?").run(id);
  }

  /** A message goes with its last item. */
  removeItem(id: number, delivery: number): void {
    this.parts.db.sql("DELETE FROM message_items WHERE message = ? AND delivery = ?").run(id, delivery);
    if (!this.byId(id)) this.parts.outbox.cancel(id);
  }

  byId(id: number): BotMessage | undefined {
    return this.parts.db.sql<BotMessage>("SELECT * FROM messages WHERE id = ?").get(id);
  }

  byEvent(event: EventId): SentMessage | undefined {
    return this.parts.db.sql<SentMessage>("SELECT * FROM messages WHERE event_id = ?").get(event);
  }

  /** The newest fold of a source that has yet to reach this recipient. A `continued` one may be the rest of another. */
  unsentFold(to: Recipient, source: string, continued: boolean): Pick<BotMessage, "id" | "size"> | undefined {
    return this.parts.db
      .sql<BotMessage>(
        `SELECT id, size FROM messages WHERE kind = 'fold' AND event_id IS NULL AND recipient = ? AND source = ?
           AND (part = 0 OR ?) ORDER BY id DESC LIMIT 1`,
      )
      .get(to, source, Number(continued));
  }

  /** An edit of this message is waiting, or on its way. */
  isBeingUpdated(id: number): boolean {
    return this.parts.db.sql("SELECT 1 FROM messages WHERE replaces = ?").get(id) !== undefined;
  }

  itemsOf(id: number): Item[] {
    return this.parts.db
      .sql<Item>(
        "SELECT number, delivery, revision FROM message_items WHERE message = ? ORDER BY number, delivery",
      )
      .all(id);
  }

  carriedBy(event: EventId): Carried[] {
    return this.parts.db
      .sql<Carried>(
        `SELECT id, kind, room_id, author, number, delivery
         FROM messages JOIN message_items ON message = id WHERE event_id = ? ORDER BY delivery`,
      )
      .all(event)
      .sort((a, b) => a.number - b.number);
  }

  /** The messages that show a delivery or are about to, oldest first. */
  showing(delivery: number): (BotMessage & Item)[] {
    return this.parts.db
      .sql<BotMessage & Item>(
        "SELECT * FROM message_items JOIN messages ON id = message WHERE delivery = ? ORDER BY id",
      )
      .all(delivery);
  }

  /** Every reaction asks this, so it reads no more than it must. */
  proposalIn(event: EventId): { proposal: string; recipient: Recipient } | undefined {
    return this.parts.db
      .sql<{ proposal: string; recipient: Recipient }>(
        "SELECT proposal, recipient FROM messages WHERE event_id = ? AND proposal IS NOT NULL",
      )
      .get(event);
  }

  proposing(directive: string): BotMessage[] {
    return this.parts.db.sql<BotMessage>("SELECT * FROM messages WHERE proposal = ?").all(directive);
  }

  /** A room's messages with their first item, newest first. */
  sentSince(room: RoomId, since: number): Iterable<SentMessage & Item> {
    return this.parts.db
      .sql<SentMessage & Item>(
        `SELECT * FROM messages JOIN message_items ON message = id AND number = 1
         WHERE room_id = ? AND sent_at > ? ORDER BY sent_at DESC, id DESC`,
      )
      .iterate(room, since);
  }
}
