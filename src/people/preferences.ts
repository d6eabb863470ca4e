import type { Recipient, RoomId } from "../base/ids.ts";
import type { ExportedLine } from "../base/json-lines.ts";
import { DAY } from "../base/time/clock.ts";
import { currentOrNext, type DailySpan } from "../base/time/daily-span.ts";
import { nextTimeOfDay, type TimeOfDay } from "../base/time/local-time.ts";
import { iso } from "../base/time/timestamp.ts";
import type { Config } from "../config/schema.ts";
import { RowCache } from "../db/cache.ts";
import type { Db } from "../db/db.ts";
import type { Erasure, Feature } from "../feature.ts";

export interface Pause {
  from: number;
  until: number;
}

interface Row {
  zone: string | null;
  quiet_from: TimeOfDay | null;
  quiet_until: TimeOfDay | null;
  paused_from: number | null;
  paused_until: number | null;
  digest_at: TimeOfDay | null;
}

/** The time zone, the quiet hours, the pause and the digest's time of each person and room. */
export class Preferences implements Feature {
  readonly #db: Db;
  readonly #config: Pick<Config, "timezone" | "gate">;
  readonly #rows: RowCache<Recipient, Row | undefined>;

  constructor({ db, config }: { db: Db; config: Pick<Config, "timezone" | "gate"> }) {
    this.#db = db;
    this.#config = config;
    this.#rows = new RowCache(db, (recipient) =>
      db.sql<Row>("SELECT * FROM preferences WHERE recipient = ?").get(recipient),
    );
  }

  /** The recipient's own zone, else the room's, else the configured one. */
  zone(recipient: Recipient, room?: RoomId): string {
    return this.ownZone(recipient) ?? (room && this.ownZone(room)) ?? this.#config.timezone;
  }

  ownZone(recipient: Recipient): string | undefined {
    return this.#rows.get(recipient)?.zone ?? undefined;
  }

  setZone(recipient: Recipient, zone: string | undefined): void {
    this.#set(recipient, { zone: zone ?? null });
  }

  quietHours(recipient: Recipient): DailySpan | undefined {
    const { quiet_from: from = null, quiet_until: until = null } = this.#rows.get(recipient) ?? {};
    return from === null || until === null ? undefined : { from, until };
  }

  setQuietHours(recipient: Recipient, hours: DailySpan | undefined): void {
    this.#set(recipient, { quiet_from: hours?.from ?? null, quiet_until: hours?.until ?? null });
  }

  /** Their latest pause, which may be over. */
  pause(recipient: Recipient): Pause | undefined {
    const { paused_from: from = null, paused_until: until = null } = this.#rows.get(recipient) ?? {};
    return from === null || until === null ? undefined : { from, until };
  }

  setPause(recipient: Recipient, { from, until }: Pause): void {
    this.#set(recipient, { paused_from: from, paused_until: until });
  }

  /** When the pause of the recipient or the room ends; undefined if neither pause lasts past `at`. */
  pausedUntil(recipient: Recipient, room: RoomId | undefined, at: number): number | undefined {
    const until = Math.max(this.pause(recipient)?.until ?? at, this.pause(room ?? recipient)?.until ?? at);
    return until > at ? until : undefined;
  }

  /** When both the pauses and the quiet hours of the recipient and the room are over; undefined if there are none now. */
  quietUntil(recipient: Recipient, room: RoomId | undefined, now: number): number | undefined {
    const resumeAt = this.pausedUntil(recipient, room, now);
    return this.#quietHoursUntil(recipient, room, resumeAt ?? now) ?? resumeAt;
  }

  #quietHoursUntil(recipient: Recipient, room: RoomId | undefined, now: number): number | undefined {
    const ownEnd = this.#quietEnd(recipient, room, now) ?? now;
    let until = ownEnd;
    while (room && until < now + DAY) {
      const roomEnd = this.#quietEnd(room, undefined, until);
      if (roomEnd === undefined) break;
      until = this.#quietEnd(recipient, room, roomEnd) ?? roomEnd;
    }
    // Two sets of quiet hours can cover the whole day. Then the person's own count, or nothing would arrive.
    if (until >= now + DAY) until = ownEnd;
    return until > now ? until : undefined;
  }

  digestTime(recipient: Recipient): TimeOfDay {
    return this.ownDigestTime(recipient) ?? this.#config.gate.digest_at;
  }

  ownDigestTime(recipient: Recipient): TimeOfDay | undefined {
    return this.#rows.get(recipient)?.digest_at ?? undefined;
  }

  setDigestTime(recipient: Recipient, time: TimeOfDay | undefined): void {
    this.#set(recipient, { digest_at: time ?? null });
  }

  nextDigest(recipient: Recipient, room: RoomId | undefined, now: number): number {
    const at = nextTimeOfDay(now, this.digestTime(recipient), this.zone(recipient, room));
    return this.quietUntil(recipient, room, at) ?? at;
  }

  forget({ person, everything }: Erasure): undefined {
    if (everything) this.#write("DELETE FROM preferences WHERE recipient = ?", person);
  }

  followUpgrade(from: RoomId, to: RoomId): void {
    this.#write("UPDATE OR REPLACE preferences SET recipient = ? WHERE recipient = ?", to, from);
  }

  *export(): Generator<ExportedLine> {
    const recipients = this.#db.sql<Recipient>(
      "SELECT recipient FROM preferences WHERE coalesce(zone, quiet_from, paused_until, digest_at) IS NOT NULL",
    );
    for (const recipient of recipients.pluck().all()) {
      const pause = this.pause(recipient);
      yield {
        nudgeloop: "preferences",
        recipient,
        timezone: this.ownZone(recipient),
        quiet: this.quietHours(recipient),
        pause: pause && { from: iso(pause.from), until: iso(pause.until) },
        digest_at: this.ownDigestTime(recipient),
      };
    }
  }

  #set(recipient: Recipient, changes: Partial<Row>): void {
    const settings = Object.keys(changes).map((column) => `${column} = ?`);
    this.#write("INSERT OR IGNORE INTO preferences (recipient) VALUES (?)", recipient);
    this.#write(
      `UPDATE preferences SET ${settings.join()} WHERE recipient = ?`,
      Object.values(changes),
      recipient,
    );
  }

  #write(sql: string, ...parameters: unknown[]): void {
    this.#db.sql(sql).run(...parameters);
    this.#rows.clear();
  }

  #quietEnd(recipient: Recipient, room: RoomId | undefined, at: number): number | undefined {
    const hours = this.quietHours(recipient);
    const span = hours && currentOrNext(hours, at, this.zone(recipient, room));
    return span && span.start <= at ? span.end : undefined;
  }
}
