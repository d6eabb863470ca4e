import type { UserId } from "../base/ids.ts";
import { count } from "../base/text.ts";
import type { Db } from "../db/db.ts";
import type { Directives } from "../directives/directives.ts";
import type { Feedback } from "../feedback/feedback.ts";
import type { Gate } from "../gate/gate.ts";
import type { Preferences } from "../gate/preferences.ts";
import type { Outbox } from "../matrix/outbox.ts";
import type { Routines } from "../skills/routines.ts";
import type { Nudges } from "./nudges.ts";
import type { Reminders } from "./reminders.ts";
import type { NudgeStore } from "./store.ts";

const BATCH = 500;

export const SETTINGS =
  "your rules and mutes, reminders, routines, undelivered nudges, quiet hours and time zone";

interface Parts {
  db: Db;
  outbox: Outbox;
  store: NudgeStore;
  nudges: Nudges;
  feedback: Feedback;
  gate: Gate;
  preferences: Preferences;
  reminders: Reminders;
  directives: Directives;
  routines: Routines;
}

interface Erasure {
  person: UserId;
  /** 1 if their settings go too. */
  everything: number;
  /** Nudges so far. */
  erased: number;
}

/** Erases a person. A long history goes in batches, across restarts, and is called erased only once all of it is. */
export class Forgetting {
  constructor(private readonly parts: Parts) {}

  /** Returns what to tell them. */
  start(person: UserId, everything: boolean): string {
    const erasure = this.parts.db
      .sql<Erasure>(
        `INSERT INTO erasures VALUES (?, ?, 0)
         ON CONFLICT DO UPDATE SET everything = max(everything, excluded.everything) RETURNING *`,
      )
      .get(person, Number(everything)) as Erasure;
    return this.#advance(erasure) ?? "That is a long history. I will tell you when all of it is erased.";
  }

  runDue(): void {
    const { db, outbox } = this.parts;
    const erasure = db.sql<Erasure>("SELECT * FROM erasures ORDER BY erased LIMIT 1").get();
    const markdown = erasure && this.#advance(erasure);
    if (markdown) outbox.enqueue({ to: erasure.person, priority: "answer", markdown, notify: false });
  }

  /** Returns the report if this batch was the last. */
  #advance({ person, everything, erased: before }: Erasure): string | undefined {
    const { db, store, nudges, feedback, gate } = this.parts;
    if (everything) for (const nudge of store.undeliveredTo(person)) nudges.withdraw(nudge);
    const gone = store.deleteHistory(person, BATCH);
    const erased = before + gone;
    // After each batch, as emptying a full log at once would stall chat.
    db.scrub();
    if (gone === BATCH || feedback.forget(person, BATCH) === BATCH) {
      db.sql("UPDATE erasures SET erased = ? WHERE person = ?").run(erased, person);
      return undefined;
    }
    db.sql("DELETE FROM erasures WHERE person = ?").run(person);
    gate.forget(person);
    return everything ? this.#eraseSettings(person, erased) : this.#keepSettings(person, erased);
  }

  #keepSettings(person: UserId, erased: number): string {
    const { store, directives, reminders } = this.parts;
    const kept = [
      count(directives.forget(person), "rule or mute", "rules and mutes"),
      count(reminders.countFor(person), "reminder"),
      count(store.undeliveredTo(person).length, "undelivered nudge"),
      "any routines, quiet hours and time zone",
    ].filter((phrase) => !phrase.startsWith("0 "));
    return [
      `I erased ${count(erased, "nudge")} and all your ratings. Messages in your rooms stay where they are.`,
      `I kept ${kept.join(", ")}. \`!forget everything\` erases those too.`,
    ].join("\n\n");
  }

  #eraseSettings(person: UserId, erased: number): string {
    const { preferences, reminders, directives, routines } = this.parts;
    directives.removeAll(person);
    reminders.cancelAll(person);
    routines.forget(person);
    preferences.forget(person);
    return `I erased ${count(erased, "nudge")}, all your ratings, and ${SETTINGS}.`;
  }
}
