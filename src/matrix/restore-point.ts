import type { Clock } from "../base/time/clock.ts";
import type { Db } from "../db/db.ts";
import { SessionStore } from "./client/session-store.ts";
import { markRestored } from "./crypto/store/restore.ts";
import { Outbox } from "./send/outbox.ts";

/** Marks a database that was put back from a backup, until the rooms have told what happened after it. */
export class RestorePoint {
  readonly #store: SessionStore;

  constructor(private readonly parts: { db: Db; clock: Clock }) {
    this.#store = new SessionStore(parts.db);
  }

  /** Whose database it is, if that account has ever logged in. */
  account(): string | undefined {
    return this.#store.get("user_id");
  }

  /** When the backup was taken. Undefined if there is nothing to catch up on. */
  get(): number | undefined {
    const takenAt = this.#store.get("restored_from");
    return takenAt === undefined ? undefined : Number(takenAt);
  }

  set(takenAt: number): void {
    const { db } = this.parts;
    db.transaction(() => {
      markRestored(db);
      new Outbox(this.parts).distrust();
      // The backup may itself be of a restore that had not caught up.
      this.#store.set("restored_from", String(Math.min(takenAt, this.get() ?? takenAt)));
    });
  }

  clear(): void {
    this.#store.delete("restored_from");
  }
}
