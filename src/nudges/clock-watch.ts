import { type Clock, HOUR } from "../base/clock.ts";
import type { Log } from "../base/log.ts";
import type { Db } from "../db/db.ts";
import type { Release } from "./release.ts";
import type { Reminders } from "./reminders.ts";

/** A smaller step back delays things by no more than this. */
const TOLERANCE = HOUR;

interface Parts {
  db: Db;
  clock: Clock;
  log: Log;
  reminders: Reminders;
  release: Release;
}

/** What was planned by a clock that ran ahead would wait for that day. Once it is set back, all is planned anew. */
export class ClockWatch {
  #last: number;

  constructor(private readonly parts: Parts) {
    // The clock may have been set back while the bot was down. Every such plan came with a nudge.
    const newest = parts.db.sql<number>("SELECT created_at FROM nudges ORDER BY seq DESC LIMIT 1");
    this.#last = newest.pluck().get() ?? 0;
  }

  runDue(): void {
    const { db, clock, log, reminders, release } = this.parts;
    const now = clock();
    if (now < this.#last - TOLERANCE) {
      log.warn("The clock was set back. Repeating reminders and held nudges are planned anew");
      reminders.replan();
      release.replan();
    }
    db.afterCommit(() => {
      this.#last = now;
    });
  }
}
