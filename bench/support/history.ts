import { randomBytes, randomInt } from "node:crypto";
import { DAY, HOUR } from "../../src/base/clock.ts";
import type { EventId, RoomId, UserId } from "../../src/base/ids.ts";
import { type Outcome, VERDICTS } from "../../src/base/outcome.ts";
import { openDataFolder } from "../../src/db/open.ts";
import { TEXT_LIFETIME } from "../../src/nudges/nudge.ts";
import { type NewNudge, NudgeStore } from "../../src/nudges/store.ts";

export const CLASSES = Array.from({ length: 20 }, (_, index) => `class-${index}`);
export const TEXT = "Rain from **14:00** until the evening, so take an umbrella and bring the washing in.";

const OUTCOMES: Outcome[] = ["accepted", "accepted", "accepted", "dismissed", "irrelevant", "ignored"];
const SPAN = 360 * DAY;

/** A person in a room. In a shared room the nudge is the room's. */
export interface Seat {
  person: UserId;
  room: RoomId;
  shared: boolean;
}

export interface Sent {
  seat: Seat;
  event: EventId;
  actionClass: string;
  at: number;
  outcome: Outcome;
}

export function pick<Item>(items: readonly Item[]): Item {
  return items[randomInt(items.length)];
}

export function newEventId(): EventId {
  return `$${randomBytes(32).toString("base64url")}`;
}

/** A year of nudges, oldest first, to random seats in random classes. The last day's await their answer. */
export function inventHistory(seats: Seat[], size: number, pending = (size * DAY) / SPAN): Sent[] {
  const now = Date.now();
  const settled = size - pending;
  return Array.from({ length: size }, (_, index) => ({
    seat: pick(seats),
    event: newEventId(),
    actionClass: pick(CLASSES),
    at: Math.round(
      index < settled ? now - DAY - SPAN * (1 - index / settled) : now - HOUR * (1 - index / size),
    ),
    outcome: index < settled ? pick(OUTCOMES) : "pending",
  }));
}

/** Writes it into a stopped bot's database, as the bot would have left it but for `changes`. */
export function storeHistory(folder: string, history: Sent[], changes: Partial<NewNudge> = {}): void {
  const { db, close } = openDataFolder(folder);
  db.sqlite.pragma("cache_size = -1000000");
  const store = new NudgeStore({ db });
  const react = db.sql(
    "INSERT INTO signals (nudge, event_id, sender, position, at, kind, verdict) VALUES (?, ?, ?, -1, ?, 'reaction', ?)",
  );
  db.transaction(() => {
    for (const sent of history) {
      const { seq } = store.insert({ ...rowOf(sent), ...changes });
      const isRated = VERDICTS.some((verdict) => verdict === sent.outcome);
      if (isRated) react.run(seq, newEventId(), sent.seat.person, sent.at, sent.outcome);
    }
  });
  close();
}

function rowOf({ seat, event, actionClass, at, outcome }: Sent): NewNudge {
  const recipient = seat.shared ? seat.room : seat.person;
  const isErased = at + TEXT_LIFETIME < Date.now() + DAY;
  const isPending = outcome === "pending";
  return {
    source: "test",
    kind: "nudge",
    target: recipient,
    recipient,
    room_id: seat.room,
    action_class: actionClass,
    event_id: event,
    created_at: at,
    sent_at: at,
    shown_at: at,
    decision: "send",
    reason: "Nothing speaks against it.",
    outcome,
    settled_at: isPending ? null : at,
    state: isPending ? "open" : isErased ? "erased" : "closed",
    review_at: isErased ? null : at + (isPending ? DAY : TEXT_LIFETIME),
    text: isErased ? null : TEXT,
  };
}
