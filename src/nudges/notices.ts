import { type Clock, MINUTE, SECOND } from "../base/clock.ts";
import { count } from "../base/text.ts";
import type { Config } from "../config/schema.ts";
import type { Db } from "../db/db.ts";
import type { Outbox } from "../matrix/outbox.ts";

/** Troubles come in bursts: the first waits this long for the rest. */
const GATHER = 10 * SECOND;
const BETWEEN_BATCHES = 15 * MINUTE;
const LINES_SHOWN = 30;

/** The `ref` of a batch. */
export const NOTICES_REF = "notices";

interface Parts {
  db: Db;
  clock: Clock;
  config: Config;
  outbox: Outbox;
}

/** Tells the admins what went wrong, without becoming the noise that they wanted rid of. */
export class Notices {
  #lastBatchAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly parts: Parts) {}

  /** Takes one line of Markdown. */
  tellAdmins(markdown: string, { urgent = false }: { urgent?: boolean } = {}): void {
    const { db, clock } = this.parts;
    if (urgent) this.#send(markdown, "urgent");
    else db.sql("INSERT INTO notices (created_at, markdown) VALUES (?, ?)").run(clock(), markdown);
  }

  runDue(): void {
    const { db, clock } = this.parts;
    const now = clock();
    const first = db.sql<number>("SELECT created_at FROM notices ORDER BY id LIMIT 1").pluck().get();
    // Distances, so that a clock set back cannot hold a notice for ever.
    if (first === undefined || Math.abs(now - first) < GATHER) return;
    if (Math.abs(now - this.#lastBatchAt) < BETWEEN_BATCHES) return;
    const lines = db.sql<string>("SELECT markdown FROM notices ORDER BY id LIMIT ?").pluck().all(LINES_SHOWN);
    const more = db.sql("DELETE FROM notices").run().changes - lines.length;
    if (more > 0) lines.push(`…and ${count(more, "more like these", "more like these")}.`);
    this.#send(
      lines.length === 1 ? lines.join() : lines.map((line) => `- ${line}`).join("\n"),
      "normal",
      NOTICES_REF,
    );
    db.afterCommit(() => {
      this.#lastBatchAt = now;
    });
  }

  /** For a restore: the notices up to then have been sent. */
  skipUntil(time: number): void {
    this.parts.db.sql("DELETE FROM notices WHERE created_at <= ?").run(time);
  }

  #send(markdown: string, priority: "urgent" | "normal", ref?: string): void {
    for (const admin of this.parts.config.admins) {
      this.parts.outbox.enqueue({ to: admin, priority, markdown, notify: true, mentions: [admin], ref });
    }
  }
}
