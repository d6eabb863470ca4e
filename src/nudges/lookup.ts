import type { EventId } from "../base/ids.ts";
import type { Clock } from "../base/time/clock.ts";
import type { Config } from "../config/schema.ts";
import { isSent, type Messages, onePerLine, type SentMessage } from "../messages/messages.ts";
import type { Preferences } from "../people/preferences.ts";
import type { Deliveries } from "./deliveries/deliveries.ts";
import type { Addressed, Delivery, Destination, Entry, Progress } from "./deliveries/delivery.ts";
import type { Nudge } from "./nudge.ts";
import { describeReason } from "./reason.ts";
import type { NudgeStore } from "./store.ts";

interface Parts {
  clock: Clock;
  config: Pick<Config, "timezone">;
  messages: Messages;
  preferences: Preferences;
  store: NudgeStore;
  deliveries: Deliveries;
}

/** Finds nudges for those who ask about them, by id or by message. It changes nothing. */
export class Lookup {
  constructor(private readonly parts: Parts) {}

  byId(id: string): Entry | undefined {
    return this.parts.deliveries.entryOf(this.parts.store.byId(id));
  }

  /** A message of the bot's with what it shows, by number. */
  byEvent(event: EventId | undefined): { message: SentMessage; items: Map<number, Entry> } | undefined {
    const { messages, deliveries } = this.parts;
    const message = event && messages.byEvent(event);
    if (!message) return undefined;
    const items = onePerLine(messages.itemsOf(message.id)).flatMap(({ number, delivery: id }) => {
      const delivery = deliveries.byId(id);
      return delivery ? [[number, deliveries.withNudge(delivery)] as const] : [];
    });
    return { message, items: new Map(items) };
  }

  /** What a message carries of the bot's own deliveries, in order. */
  entriesOf(message: number): Entry<Addressed>[] {
    const { messages, deliveries } = this.parts;
    return deliveries.addressed(messages.itemsOf(message).map(({ delivery }) => delivery));
  }

  /** The first message that showed it, outside a digest. */
  messageOf({ id, sent_at }: Delivery): SentMessage | undefined {
    if (sent_at === null) return undefined;
    return this.parts.messages
      .showing(id)
      .filter(isSent)
      .find(({ kind }) => kind !== "digest" && kind !== "file");
  }

  zoneOf({ recipient, room_id }: Destination): string {
    const { preferences, config } = this.parts;
    return recipient ? preferences.zone(recipient, room_id ?? undefined) : config.timezone;
  }

  /** Its reason as a plain sentence, by its recipient's clock. */
  explain({
    nudge,
    delivery,
  }: {
    nudge: Pick<Nudge, "action_class" | "text" | "labels">;
    delivery: Destination & Progress;
  }): string {
    const reader = {
      recipient: delivery.recipient,
      actionClass: nudge.action_class,
      wording: nudge,
      zone: this.zoneOf(delivery),
    };
    return describeReason(delivery.reason, { ...reader, now: this.parts.clock() });
  }
}
