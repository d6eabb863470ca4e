import type { RoomId, UserId } from "../base/ids.ts";
import { DAY } from "../base/time/clock.ts";
import type { Db } from "../db/db.ts";
import type { Cooldowns } from "../jobs/cooldowns.ts";
import type { Echo, Message } from "../matrix/events.ts";
import type { Rooms } from "../matrix/rooms/rooms.ts";
import type { Outbox } from "../matrix/send/outbox.ts";
import type { Carried, Item, Messages, SentMessage } from "../messages/messages.ts";
import { isList } from "../messages/messages.ts";
import type { Deliveries } from "../nudges/deliveries/deliveries.ts";
import { isWithdrawn } from "../nudges/deliveries/delivery.ts";
import type { Snoozes } from "../nudges/deliveries/snoozes.ts";

const HINT = "Several nudges are open, so I did not count that. React to the one you mean, or reply to it.";

const hintName = (room: RoomId, person: UserId): string => `hint ${room} ${person}`;

interface Parts {
  db: Db;
  cooldowns: Cooldowns;
  rooms: Rooms;
  outbox: Outbox;
  messages: Messages;
  deliveries: Deliveries;
  snoozes: Snoozes;
}

/** Works out which nudge a `+` that replies to nothing is about, when there can be no doubt. */
export class BareAnswers {
  constructor(private readonly parts: Parts) {}

  /** Remembers who spoke last. Someone alone with the bot interrupts nobody. */
  noteSpeaker({ room, sender, position }: Message | Echo): void {
    if (this.parts.rooms.soleMember(room) === sender) return;
    this.parts.db
      .sql(
        `INSERT INTO last_speakers VALUES (?, ?, ?, 0) ON CONFLICT DO UPDATE SET
           other_position = iif(sender = excluded.sender, other_position,
             max(other_position, min(position, excluded.position))),
           sender = iif(excluded.position > position, excluded.sender, sender),
           position = max(position, excluded.position)`,
      )
      .run(room, sender, position);
  }

  subjectOf(message: Message): Carried | undefined {
    const [newest, another] = this.#candidates(message);
    if (!newest || this.#lastOtherSpeaker(message) > (newest.position ?? 0)) return undefined;
    if (!another) return newest;
    if (message.live) this.hint(message, HINT);
    return undefined;
  }

  /** In someone's DM, the newest message of the last day that shows a nudge or a list. */
  newestFor({ room, sender, at, position }: Message): SentMessage | undefined {
    const { rooms, messages } = this.parts;
    if (rooms.soleMember(room) !== sender) return undefined;
    for (const shown of messages.sentSince(room, at - DAY))
      if (shown.position !== null && shown.position < position && shown.kind !== "file") return shown;
    return undefined;
  }

  /** A person gets one hint a day in each room, whatever it is about. */
  hint({ room, sender, id, thread }: Message, markdown: string): void {
    const { cooldowns, outbox } = this.parts;
    if (cooldowns.allows(hintName(room, sender), DAY))
      outbox.enqueue({ to: room, priority: "answer", markdown, notify: false, replyTo: id, thread });
  }

  forget(person: UserId): void {
    const { db, rooms, cooldowns } = this.parts;
    db.sql("UPDATE last_speakers SET sender = '' WHERE sender = ?").run(person);
    for (const room of rooms.joined()) cooldowns.end(hintName(room, person));
  }

  /**
   * The newest two. A nudge that became ignored while the bot was down was still pending when this was written.
   * One that was snoozed counts once, as its newest message.
   */
  #candidates({ room, sender, at, position }: Message): (SentMessage & Item)[] {
    const { messages, deliveries, snoozes } = this.parts;
    const found: (SentMessage & Item)[] = [];
    for (const shown of messages.sentSince(room, at - DAY)) {
      const cameBefore =
        shown.position === null
          ? shown.kind === "logged" && (shown.sent_at ?? at) < at
          : shown.position < position;
      if (!cameBefore || isList(shown) || found[0]?.delivery === shown.delivery) continue;
      const delivery = deliveries.byId(shown.delivery);
      if (!delivery?.shown_at || (delivery.recipient !== sender && delivery.recipient !== room)) continue;
      const isOpen =
        delivery.outcome === "pending" || (delivery.outcome === "ignored" && (delivery.settled_at ?? 0) > at);
      const isAway =
        delivery.recipient === sender && snoozes.isPending({ delivery: delivery.id, person: sender });
      if (isOpen && !isAway && !isWithdrawn(delivery) && found.push(shown) === 2) break;
    }
    return found;
  }

  #lastOtherSpeaker({ room, sender }: Message): number {
    const sql = "SELECT iif(sender = ?, other_position, position) FROM last_speakers WHERE room_id = ?";
    return this.parts.db.sql<number>(sql).pluck().get(sender, room) ?? 0;
  }
}
