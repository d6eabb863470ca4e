import { isUserId, type Recipient, type RoomId, type UserId } from "../base/ids.ts";
import type { ExportedLine } from "../base/json-lines.ts";
import { Refusal } from "../base/refusal.ts";
import { count, escapeMarkdown } from "../base/text.ts";
import { type Clock, DAY, HOUR, MINUTE } from "../base/time/clock.ts";
import { formatMoment } from "../base/time/local-time.ts";
import { iso } from "../base/time/timestamp.ts";
import type { Db } from "../db/db.ts";
import type { Erased, Erasure, Feature } from "../feature.ts";
import type { Job, Jobs } from "../jobs/jobs.ts";
import type { JobKind } from "../jobs/scheduler.ts";
import type { Rooms } from "../matrix/rooms/rooms.ts";
import type { Nudges } from "../nudges/nudges.ts";
import type { Preferences } from "../people/preferences.ts";
import type { NewReminder, Reminder } from "./reminder.ts";
import { nextOccurrence, type Recurrence } from "./time/recurrence.ts";
import { checkLength } from "./time/request.ts";

const MAX_PER_PERSON = 100;
const SHORTEST_INTERVAL_MINUTES = 5;
const FURTHEST_YEARS = 10;
const LATE = 5 * MINUTE;
/** How much earlier a time on the clock can come in another zone: not at all, by half a day, and at most. */
const CLOCK_SHIFTS = [1, 12 * HOUR, 26 * HOUR];
const REMINDER = "reminder";

type Row = Pick<Reminder, "person" | "number" | "text" | "at" | "room"> & {
  recurrence: string | null;
  audience: Recipient | null;
  repeat_minutes: number | null;
};

const SELECT =
  "SELECT person, number, text, due_at AS at, recurrence, room, audience, repeat_minutes FROM reminders";

interface Parts {
  db: Db;
  clock: Clock;
  preferences: Preferences;
  jobs: Jobs;
  rooms: Rooms;
  nudges: Pick<Nudges, "submit">;
}

/** What people asked to be reminded of. Each becomes a nudge when it comes due. */
export class Reminders implements Feature {
  readonly jobs: Record<string, JobKind> = {
    [REMINDER]: {
      run: (job, now) => this.#with(job, (reminder) => this.#remind(reminder, now)),
      replan: (job, now) => this.#with(job, (reminder) => this.#replan(reminder, now)),
    },
  };

  constructor(private readonly parts: Parts) {}

  /** Refuses one that is past a limit. */
  check(person: UserId, { text, at, recurrence, repeatMinutes }: NewReminder): void {
    checkLength(text);
    const gap = Math.min(
      recurrence ? shortestGap(recurrence, at) : DAY,
      repeatMinutes ? repeatMinutes * MINUTE : DAY,
    );
    if (gap < SHORTEST_INTERVAL_MINUTES * MINUTE) {
      throw new Refusal(
        "invalid",
        `A reminder can repeat every ${SHORTEST_INTERVAL_MINUTES} minutes at most.`,
      );
    }
    if (at > this.parts.clock() + FURTHEST_YEARS * 366 * DAY) {
      throw new Refusal("invalid", `That is over ${FURTHEST_YEARS} years away. Name an earlier time.`);
    }
    const existing = this.list(person);
    if (existing.length >= MAX_PER_PERSON) {
      throw new Refusal(
        "conflict",
        `You have ${MAX_PER_PERSON} reminders, the most I keep. Cancel one first.`,
      );
    }
  }

  add(person: UserId, room: RoomId, request: NewReminder): Reminder {
    const { db } = this.parts;
    const { text, at, recurrence, audience = null, repeatMinutes = null } = request;
    this.check(person, request);
    // A number is never used again, so that an old `!remind cancel 1` cannot cancel a newer reminder.
    const number = db
      .sql<number>(
        "INSERT INTO reminder_numbers VALUES (?, 1) ON CONFLICT DO UPDATE SET number = number + 1 RETURNING number",
      )
      .pluck()
      .get(person) as number;
    this.parts.jobs.schedule(REMINDER, `${number} ${person}`, at);
    db.sql(
      "INSERT INTO reminders (person, number, text, due_at, recurrence, room, audience, repeat_minutes) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    ).run(
      person,
      number,
      text,
      at,
      recurrence ? JSON.stringify(recurrence) : null,
      room,
      audience,
      repeatMinutes,
    );
    return { ...request, person, number, room };
  }

  /** Soonest first. */
  list(person: UserId): Reminder[] {
    return this.parts.db
      .sql<Row>(`${SELECT} WHERE person = ? ORDER BY due_at, number`)
      .all(person)
      .map(fromRow);
  }

  cancel(person: UserId, number: number): Reminder | undefined {
    const reminder = this.list(person).find((candidate) => candidate.number === number);
    if (reminder) this.#remove(reminder);
    return reminder;
  }

  /** How many there were. */
  cancelAll(person: UserId): number {
    const reminders = this.list(person);
    for (const reminder of reminders) this.#remove(reminder);
    return reminders.length;
  }

  /** After a person's or a room's zone changed, repeating reminders keep their time on the new clock. */
  followZone(owner: Recipient): void {
    const { db, clock } = this.parts;
    const now = clock();
    const rows = db.sql<Row>(`${SELECT} WHERE ? IN (person, room) AND due_at > ?`).all(owner, now);
    for (const reminder of rows.map(fromRow)) {
      const { recurrence, at } = reminder;
      if (!recurrence) continue;
      const next = this.#nextOf(reminder, recurrence);
      // One that starts on a later day moves only as far as the clock does.
      const [start = now] = CLOCK_SHIFTS.map((shift) => at - shift).sort(
        (a, b) => Math.abs(next(a) - at) - Math.abs(next(b) - at),
      );
      this.#reschedule(reminder, recurrence, at > next(next(now)) ? Math.max(start, now) : now);
    }
  }

  /** For a restore: what was due up to then has been sent. */
  skipUntil(person: UserId, time: number): void {
    for (const reminder of this.list(person).filter(({ at }) => at <= time)) this.#moveOn(reminder, time);
  }

  followUpgrade(from: RoomId, to: RoomId): void {
    this.parts.db
      .sql(
        "UPDATE reminders SET room = :to, audience = iif(audience = :from, :to, audience) WHERE room = :from",
      )
      .run({ from, to });
  }

  forget({ person, everything }: Erasure): Erased {
    if (everything) this.cancelAll(person);
    const { length } = this.list(person);
    return { kept: length > 0 ? count(length, "reminder") : undefined };
  }

  *export(): Generator<ExportedLine> {
    for (const row of this.parts.db.sql<Row>(`${SELECT} ORDER BY person, number`).iterate()) {
      const { person, room, text, at, recurrence, audience, repeatMinutes } = fromRow(row);
      yield {
        nudgeloop: "reminder",
        person,
        room_id: room,
        text,
        due_at: iso(at),
        recurrence,
        audience,
        repeat_minutes: repeatMinutes,
      };
    }
  }

  #with({ subject }: Job, work: (reminder: Reminder) => void): void {
    const row = this.parts.db.sql<Row>(`${SELECT} WHERE number = ? AND person = ?`).get(subject.split(" "));
    if (row) work(fromRow(row));
  }

  #remind(reminder: Reminder, now: number): void {
    const { nudges } = this.parts;
    const { person, room, text, at, audience, repeatMinutes } = reminder;
    const addressee = audience && isUserId(audience) ? audience : undefined;
    if (audience && !this.#canReach(room, person, addressee)) {
      this.#remove(reminder);
      return;
    }
    const late = now - at > LATE ? ` (was due ${formatMoment(at, this.#zone(reminder), now)})` : "";
    const from = audience ? `\n*From ${escapeMarkdown(person)}*` : "";
    nudges.submit({
      source: "chat:reminder",
      kind: "reminder",
      ...(audience
        ? { to: room, for: addressee, action_class: "room-reminder" }
        : { to: person, action_class: "reminder" }),
      text: `⏰ ${escapeMarkdown(text)}${late}${from}`,
      repeat_every: repeatMinutes ? `${repeatMinutes}m` : undefined,
    });
    // Counting on from now, and not from when it was due, sends all that a downtime missed as one.
    this.#moveOn(reminder, now);
  }

  /** Only someone who is still in a room may have the bot speak there. */
  #canReach(room: RoomId, person: UserId, addressee = person): boolean {
    const { rooms } = this.parts;
    return rooms.isJoined(room) && rooms.hasJoined(room, person) && rooms.people(room).includes(addressee);
  }

  /** One that is no further off than its repeat after next stays, so that a small step back repeats none. */
  #replan(reminder: Reminder, now: number): void {
    const { recurrence, at } = reminder;
    if (!recurrence) return;
    const next = this.#nextOf(reminder, recurrence);
    if (at > next(next(now))) this.#reschedule(reminder, recurrence, now);
  }

  #nextOf(reminder: Reminder, recurrence: Recurrence): (after: number) => number {
    return (after) => nextOccurrence(recurrence, after, this.#zone(reminder), reminder.at);
  }

  #zone({ person, room }: Reminder): string {
    return this.parts.preferences.zone(person, room);
  }

  #moveOn(reminder: Reminder, after: number): void {
    if (reminder.recurrence) this.#reschedule(reminder, reminder.recurrence, after);
    else this.#remove(reminder);
  }

  #reschedule(reminder: Reminder, recurrence: Recurrence, now: number): void {
    const { db, jobs } = this.parts;
    const { person, number } = reminder;
    const at = this.#nextOf(reminder, recurrence)(now);
    if (at > (recurrence.until ?? at)) {
      this.#remove(reminder);
      return;
    }
    db.sql("UPDATE reminders SET due_at = ? WHERE person = ? AND number = ?").run(at, person, number);
    jobs.schedule(REMINDER, `${number} ${person}`, at);
  }

  #remove({ person, number }: Reminder): void {
    this.parts.jobs.cancel(REMINDER, `${number} ${person}`);
    this.parts.db.sql("DELETE FROM reminders WHERE person = ? AND number = ?").run(person, number);
  }
}

/** A cron line can name 60 minutes of an hour, so that many steps show its shortest. */
function shortestGap(recurrence: Recurrence, first: number): number {
  if (recurrence.kind !== "cron") return recurrence.kind === "interval" ? recurrence.minutes * MINUTE : DAY;
  let [at, shortest] = [first, DAY];
  for (let step = 0; step < 60 && Number.isFinite(at); step++) {
    const next = nextOccurrence(recurrence, at, "UTC");
    [at, shortest] = [next, Math.min(shortest, next - at)];
  }
  return shortest;
}

function fromRow({ recurrence, audience, repeat_minutes, ...row }: Row): Reminder {
  return {
    ...row,
    recurrence: recurrence === null ? undefined : JSON.parse(recurrence),
    audience: audience ?? undefined,
    repeatMinutes: repeat_minutes ?? undefined,
  };
}
