import { type Clock, DAY, MINUTE } from "../base/clock.ts";
import type { Recipient, RoomId, UserId } from "../base/ids.ts";
import { formatMoment } from "../base/local-time.ts";
import { Refusal } from "../base/refusal.ts";
import { escapeMarkdown } from "../base/text.ts";
import type { Db } from "../db/db.ts";
import type { Preferences } from "../gate/preferences.ts";
import type { MatrixEvent } from "../matrix/events.ts";
import type { Draft } from "./nudge.ts";
import { nextOccurrence, type Recurrence } from "./recurrence.ts";
import type { ReminderRequest } from "./when.ts";

const MAX_PER_PERSON = 100;
const MAX_TEXT_LENGTH = 1000;
const SHORTEST_INTERVAL_MINUTES = 5;
const FURTHEST_YEARS = 10;
const LATE = 5 * MINUTE;
const BATCH = 50;

export interface Reminder extends ReminderRequest {
  person: UserId;
  /** Counts within one person's reminders. */
  number: number;
  room: RoomId;
}

type Row = Omit<Reminder, "recurrence"> & { recurrence: string | null };

const SELECT = "SELECT person, number, text, due_at AS at, recurrence, room FROM reminders";

interface Dependencies {
  db: Db;
  clock: Clock;
  preferences: Preferences;
  submit: (draft: Draft) => void;
}

/** What people asked to be reminded of. Each becomes a nudge to their DM when it comes due. */
export class Reminders {
  readonly #deps: Dependencies;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  add(person: UserId, room: RoomId, request: ReminderRequest): Reminder {
    const { db, clock } = this.#deps;
    const { text, at, recurrence } = request;
    if (text.length > MAX_TEXT_LENGTH) {
      throw new Refusal("invalid", `A reminder can have ${MAX_TEXT_LENGTH} characters. Please shorten it.`);
    }
    if (recurrence?.kind === "interval" && recurrence.minutes < SHORTEST_INTERVAL_MINUTES) {
      throw new Refusal(
        "invalid",
        `A reminder can repeat every ${SHORTEST_INTERVAL_MINUTES} minutes at most.`,
      );
    }
    if (at > clock() + FURTHEST_YEARS * 366 * DAY) {
      throw new Refusal("invalid", `That is over ${FURTHEST_YEARS} years away. Name an earlier time.`);
    }
    const existing = this.list(person);
    if (existing.length >= MAX_PER_PERSON) {
      throw new Refusal(
        "conflict",
        `You have ${MAX_PER_PERSON} reminders, the most I keep. Cancel one first.`,
      );
    }
    const number = Math.max(0, ...existing.map((reminder) => reminder.number)) + 1;
    db.sql(
      "INSERT INTO reminders (person, number, text, due_at, recurrence, room) VALUES (?, ?, ?, ?, ?, ?)",
    ).run(person, number, text, at, recurrence ? JSON.stringify(recurrence) : null, room);
    return { ...request, person, number, room };
  }

  /** Soonest first. */
  list(person: UserId): Reminder[] {
    return this.#deps.db
      .sql<Row>(`${SELECT} WHERE person = ? ORDER BY due_at, number`)
      .all(person)
      .map(fromRow);
  }

  countFor(person: UserId): number {
    return this.list(person).length;
  }

  cancel(person: UserId, number: number): Reminder | undefined {
    const reminder = this.list(person).find((candidate) => candidate.number === number);
    if (reminder) this.#remove(reminder);
    return reminder;
  }

  /** How many there were. */
  cancelAll(person: UserId): number {
    return this.#deps.db.sql("DELETE FROM reminders WHERE person = ?").run(person).changes;
  }

  /** After a person's or a room's zone changed, repeating reminders keep their time on the new clock. */
  followZone(owner: Recipient): void {
    const { db, clock } = this.#deps;
    const now = clock();
    const rows = db.sql<Row>(`${SELECT} WHERE ? IN (person, room) AND due_at > ?`).all(owner, now);
    for (const reminder of rows.map(fromRow)) {
      if (reminder.recurrence) this.#reschedule(reminder, reminder.recurrence, now);
    }
  }

  /** One that is due further off than its repeat after next can only have been planned by a clock that ran ahead. */
  replan(): void {
    const { db, clock } = this.#deps;
    const now = clock();
    for (const reminder of db.sql<Row>(`${SELECT} WHERE due_at > ?`).all(now).map(fromRow)) {
      const { recurrence, at } = reminder;
      if (!recurrence) continue;
      const next = (after: number): number => nextOccurrence(recurrence, after, this.#zone(reminder), at);
      if (at > next(next(now))) this.#reschedule(reminder, recurrence, now);
    }
  }

  runDue(): void {
    const { db, clock, submit } = this.#deps;
    const now = clock();
    const due = db.sql<Row>(`${SELECT} WHERE due_at <= ? ORDER BY due_at LIMIT ${BATCH}`).all(now);
    for (const reminder of due.map(fromRow)) {
      const { person, text, at } = reminder;
      const late = now - at > LATE ? ` (was due ${formatMoment(at, this.#zone(reminder), now)})` : "";
      submit({
        source: "chat:reminder",
        kind: "reminder",
        to: person,
        actionClass: "reminder",
        text: `⏰ ${escapeMarkdown(text)}${late}`,
      });
      // Counting on from now, and not from when it was due, sends all that a downtime missed as one.
      this.#moveOn(reminder, now);
    }
  }

  /** For a restore: what was due up to then has been sent. */
  skipUntil(person: UserId, time: number): void {
    for (const reminder of this.list(person).filter(({ at }) => at <= time)) this.#moveOn(reminder, time);
  }

  handle(event: MatrixEvent): void {
    if (event.kind !== "upgraded") return;
    this.#deps.db.sql("UPDATE reminders SET room = ? WHERE room = ?").run(event.to, event.from);
  }

  #zone({ person, room }: Reminder): string {
    return this.#deps.preferences.zone(person, room);
  }

  #moveOn(reminder: Reminder, after: number): void {
    if (reminder.recurrence) this.#reschedule(reminder, reminder.recurrence, after);
    else this.#remove(reminder);
  }

  #reschedule(reminder: Reminder, recurrence: Recurrence, now: number): void {
    this.#deps.db
      .sql("UPDATE reminders SET due_at = ? WHERE person = ? AND number = ?")
      .run(
        nextOccurrence(recurrence, now, this.#zone(reminder), reminder.at),
        reminder.person,
        reminder.number,
      );
  }

  #remove({ person, number }: Reminder): void {
    this.#deps.db.sql("DELETE FROM reminders WHERE person = ? AND number = ?").run(person, number);
  }
}

function fromRow(row: Row): Reminder {
  return { ...row, recurrence: row.recurrence === null ? undefined : JSON.parse(row.recurrence) };
}
