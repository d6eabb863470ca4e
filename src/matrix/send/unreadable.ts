import { DAY, SECOND } from "../../base/time/clock.ts";
import { isolate } from "../../db/isolate.ts";
import { isOutage, unlessFinal } from "../client/homeserver-error.ts";
import type { Records } from "../records.ts";
import { PRIORITIES } from "./outgoing.ts";
import type { Audience, Obstacle, Readers } from "./readers.ts";

/** Most waits end sooner, and are not worth a word. */
const REPORT_AFTER = 15 * SECOND;
const GIVE_UP_AFTER = 30 * DAY;
const URGENT = PRIORITIES.indexOf("urgent");

const CAUSES: Record<Obstacle, string> = {
  "no-device": "for 30 days they had no device that could read it",
  unreachable: "for 30 days their encryption keys could not be fetched",
};

/** The message has been set aside, which is no failure of the try. */
export class NotReadableYet extends Error {
  constructor(readonly audience: Audience) {
    super("Its reader cannot decrypt it yet");
  }
}

/** Keeps messages in the outbox, and out of the send queue's way, until those whom they are for can read them. */
export class UnreadableMessages {
  readonly #checking = new Map<string, Promise<void>>();

  constructor(private readonly parts: Records & { readers: Readers }) {}

  /** Throws `NotReadableYet`. A message also waits behind those that wait already, so that they keep their order. */
  async require(audience: Audience, isEncrypted?: boolean): Promise<void> {
    const { db, readers } = this.parts;
    const othersWait = db.sql("SELECT 1 FROM outbox WHERE waits_for = ?").get(keyOf(audience));
    if (othersWait || (await readers.obstacleFor(audience, isEncrypted))) throw new NotReadableYet(audience);
  }

  hold(id: number, audience: Audience): void {
    this.parts.outbox.setAside(id, keyOf(audience));
  }

  /** Works in the background. Most checks are answered from memory, as a look-up is repeated only now and then. */
  checkAll(): void {
    const { db, log } = this.parts;
    const keys = db.sql<string>("SELECT DISTINCT waits_for FROM outbox WHERE waits_for IS NOT NULL").pluck();
    for (const key of keys.all()) {
      if (this.#checking.has(key)) continue;
      const checking = this.#check(key)
        .catch(
          (err) => isOutage(err) || log.warn({ err }, "Could not check whether a message can be read yet"),
        )
        .then(() => void this.#checking.delete(key));
      this.#checking.set(key, checking);
    }
  }

  async idle(): Promise<void> {
    await Promise.all(this.#checking.values());
  }

  async #check(key: string): Promise<void> {
    const { db, outbox, readers, results, clock } = this.parts;
    const audience: Audience = JSON.parse(key);
    // The send itself finds out what a refusal means for the message.
    const cause = await readers.obstacleFor(audience).catch(unlessFinal);
    if (!cause) return db.write(() => outbox.takeUp(key));
    const older = db.sql<number>("SELECT id FROM outbox WHERE waits_for = ? AND queued_at < ?").pluck();
    db.transaction(() => {
      for (const id of older.all(key, clock() - GIVE_UP_AFTER)) results.fail(id, CAUSES[cause]);
      this.#report(key, audience, cause);
    });
  }

  /** Once for each wait, and once more if an urgent message joins it. Answers and notices are not worth it. */
  #report(key: string, audience: Audience, cause: Obstacle): void {
    const { db, clock, log, handle } = this.parts;
    const first = db
      .sql<{ id: number; priority: number; reported: 0 | 1 }>(
        `SELECT id, priority, reported FROM outbox WHERE waits_for = ? AND message_id IS NOT NULL AND queued_at <= ?
         ORDER BY priority > ?, reported DESC LIMIT 1`,
      )
      .get(key, clock() - REPORT_AFTER, URGENT);
    if (!first || first.reported) return;
    db.sql("UPDATE outbox SET reported = 1 WHERE id = ?").run(first.id);
    log.warn({ ...audience, cause }, "Messages wait until their reader can decrypt them");
    isolate(this.parts, () =>
      handle({ kind: "unreadable", ...audience, cause, urgent: first.priority === URGENT }),
    );
  }
}

function keyOf({ room, person }: Audience): string {
  return JSON.stringify({ room, person });
}
