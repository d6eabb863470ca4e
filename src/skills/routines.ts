import { type Clock, HOUR, MINUTE } from "../base/clock.ts";
import type { UserId } from "../base/ids.ts";
import { localTime } from "../base/local-time.ts";
import { Refusal } from "../base/refusal.ts";
import type { Db } from "../db/db.ts";
import type { Preferences } from "../gate/preferences.ts";
import type { Nudges } from "../nudges/nudges.ts";
import { nextOccurrence } from "../nudges/recurrence.ts";
import { type Skill, skillKey } from "./skill.ts";
import type { Skills } from "./skills.ts";

/** After an outage, a morning's prompt is still of use at noon, but not at night. */
const MAX_LATENESS = 6 * HOUR;
const MAX_SUBSCRIPTIONS = 50;
const BATCH = 100;

interface Parts {
  db: Db;
  clock: Clock;
  skills: Pick<Skills, "catalog">;
  preferences: Pick<Preferences, "zone">;
  nudges: Pick<Nudges, "submit">;
}

interface Subscription {
  user_id: UserId;
  skill: string;
  checked_at: number;
}

/**
 * Sends the nudges that skills schedule to the people who subscribed. No due time is stored: each minute
 * looks at the skill and the zone as they are now, so a change to either needs no bookkeeping.
 */
export class Routines {
  constructor(private readonly parts: Parts) {}

  /** Returns the skill, and when its first nudge is due. */
  subscribe(user: UserId, name: string): { skill: Skill; firstAt: number } {
    const { db, clock, skills, preferences } = this.parts;
    const { catalog } = skills;
    const skill = catalog.find(name);
    if (!skill) {
      const state = catalog.named(name).some((entry) => entry.state === "disabled") ? "enable" : "trust";
      throw new Refusal("conflict", `${name} is not in use. An admin must ${state} it first.`);
    }
    if (skill.routines.length === 0) {
      throw new Refusal(
        "invalid",
        `${skill.name} has no routine. !skills marks those that have one with ⏰.`,
      );
    }
    const key = skillKey(name);
    if (new Set([...this.subscriptionsOf(user), key]).size > MAX_SUBSCRIPTIONS) {
      throw new Refusal(
        "conflict",
        `You have ${MAX_SUBSCRIPTIONS} subscriptions. Unsubscribe from one first.`,
      );
    }
    const now = clock();
    db.sql("INSERT OR IGNORE INTO skill_subscriptions VALUES (?, ?, ?)").run(user, key, now);
    const times = skill.routines.map(({ recurrence }) =>
      nextOccurrence(recurrence, now, preferences.zone(user)),
    );
    return { skill, firstAt: Math.min(...times) };
  }

  /** Works for a skill that has since gone, too. False if there was no such subscription. */
  unsubscribe(user: UserId, name: string): boolean {
    const remove = this.parts.db.sql("DELETE FROM skill_subscriptions WHERE user_id = ? AND skill = ?");
    return remove.run(user, skillKey(name)).changes > 0;
  }

  /** By `skillKey`. */
  subscriptionsOf(user: UserId): string[] {
    const select = this.parts.db.sql<string>("SELECT skill FROM skill_subscriptions WHERE user_id = ?");
    return select.pluck().all(user);
  }

  forget(user: UserId): void {
    this.parts.db.sql("DELETE FROM skill_subscriptions WHERE user_id = ?").run(user);
  }

  /** For a restore: what was due up to then has been sent. */
  skipUntil(user: UserId, time: number): void {
    this.parts.db
      .sql("UPDATE skill_subscriptions SET checked_at = max(checked_at, ?) WHERE user_id = ?")
      .run(time, user);
  }

  runDue(): void {
    const { db, clock } = this.parts;
    const now = clock();
    const minute = now - (now % MINUTE);
    // A check in the future means that the clock was set back; it must not silence the routine until then.
    const due = db
      .sql<Subscription>("SELECT * FROM skill_subscriptions WHERE checked_at < ? OR checked_at > ? LIMIT ?")
      .all(minute, now, BATCH);
    for (const subscription of due) {
      try {
        db.transaction(() => this.#check(subscription, now));
      } catch (error) {
        // The outbox is full. The subscription stays due, and is tried again.
        if (error instanceof Refusal && error.code === "unavailable") return;
        throw error;
      }
    }
  }

  #check({ user_id: user, skill: key, checked_at }: Subscription, now: number): void {
    const { db, skills, preferences, nudges } = this.parts;
    db.sql("UPDATE skill_subscriptions SET checked_at = ? WHERE user_id = ? AND skill = ?").run(
      now,
      user,
      key,
    );
    const skill = skills.catalog.find(key);
    if (!skill) return;
    const zone = preferences.zone(user);
    for (const [index, { recurrence, actionClass, text }] of skill.routines.entries()) {
      const at = nextOccurrence(recurrence, Math.max(checked_at, now - MAX_LATENESS), zone);
      if (at > now) continue;
      const { day, minute } = localTime(at, zone);
      nudges.submit({
        kind: "nudge",
        source: `routine:${skill.name}`,
        skill: skill.name,
        to: user,
        actionClass,
        text,
        // By the wall clock, so that someone who flies west does not get the same morning twice.
        key: `${index}:${day}:${minute}`,
      });
    }
  }
}
