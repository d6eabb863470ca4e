import { isUserId, type UserId } from "../base/ids.ts";
import { count } from "../base/text.ts";
import type { Clock } from "../base/time/clock.ts";
import type { Db } from "../db/db.ts";
import type { Feature } from "../feature.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { JobKind } from "../jobs/scheduler.ts";
import type { MatrixEvent } from "../matrix/events.ts";
import type { RestorePoint } from "../matrix/restore-point.ts";
import type { Outbox } from "../matrix/send/outbox.ts";
import type { Subject } from "../matrix/send/outgoing.ts";
import type { Erasures, Wish } from "./erasures.ts";

const ERASURE = "erasure";
const BATCH = 250;

export const SETTINGS =
  "your rules and mutes, reminders, routines, undelivered nudges, quiet hours and time zone";

interface Parts {
  db: Db;
  clock: Clock;
  jobs: Jobs;
  outbox: Outbox;
  restorePoint: RestorePoint;
  erasures: Erasures;
  /** Each is asked in turn. */
  features: Feature[];
}

/** Erases a person. A long history goes in batches, across restarts, and is called erased only once all of it is. */
export class Forgetting implements Feature {
  readonly jobs: Record<string, JobKind> = {
    [ERASURE]: { run: ({ subject }) => this.#goOn(Number(subject)) },
  };
  /** The feature that each erasure has got to. Those before it would search in vain, until one last round asks all. */
  readonly #reached = new Map<number, number>();

  constructor(private readonly parts: Parts) {}

  /** Returns what to tell them. That message must carry `about`, by which a restored bot learns of the erasure. */
  start(person: UserId, everything: boolean): { markdown: string; about: Subject } {
    const { erasures, clock } = this.parts;
    const id = erasures.add({ person, everything: Number(everything), asked_at: clock() }, false);
    return {
      markdown: this.#advance(id) ?? "That is a long history. I will tell you when all of it is erased.",
      about: { kind: ERASURE, ids: everything ? [person, "everything"] : [person] },
    };
  }

  /** After a restore, erases again what a person had erased since the backup. They are not told a second time. */
  repeat(wish: Wish): void {
    const { erasures, restorePoint, jobs } = this.parts;
    if (wish.asked_at < (restorePoint.get() ?? Number.POSITIVE_INFINITY)) return;
    const id = erasures.add(wish, true);
    while (this.#advance(id) === undefined);
    // The rooms have yet to replay their ratings, so it runs once more when the bot has caught up.
    jobs.soon(ERASURE, String(id));
  }

  handle(event: MatrixEvent): void {
    if (event.kind !== "recovered" || event.about.kind !== ERASURE) return;
    const [person = "", everything] = event.about.ids;
    if (isUserId(person))
      this.repeat({ person, everything: Number(Boolean(everything)), asked_at: event.queuedAt });
  }

  #goOn(id: number): void {
    const { erasures, outbox } = this.parts;
    const erasure = erasures.byId(id);
    const markdown = this.#advance(id);
    if (markdown && erasure?.repeated === 0)
      outbox.enqueue({ to: erasure.person, priority: "answer", markdown, notify: false });
  }

  /** Erases one batch. Returns the report if that was the last. */
  #advance(id: number): string | undefined {
    const { db, jobs, erasures, features } = this.parts;
    const record = erasures.byId(id);
    if (!record) throw new Error("An erasure has no record");
    const until = record.repeated ? record.asked_at : Number.MAX_SAFE_INTEGER;
    const erasure = { person: record.person, everything: record.everything === 1, until, limit: BATCH };
    let { erased } = record;
    const kept: string[] = [];
    const first = this.#reached.get(id) ?? 0;
    const unfinished = features.slice(first).findIndex((feature) => {
      const result = feature.forget?.(erasure);
      erased += result?.nudges ?? 0;
      if (result?.kept) kept.unshift(result.kept);
      return result?.more;
    });
    const isDone = first === 0 && unfinished === -1;
    if (unfinished === -1) this.#reached.delete(id);
    else this.#reached.set(id, first + unfinished);
    erasures.setProgress(id, erased, isDone);
    if (isDone) {
      db.scrub();
      return report(erased, erasure.everything ? undefined : kept);
    }
    db.checkpoint();
    jobs.soon(ERASURE, String(id));
    return undefined;
  }
}

function report(erased: number, kept: string[] | undefined): string {
  if (!kept) return `I erased ${count(erased, "nudge")}, all your ratings, and ${SETTINGS}.`;
  return [
    `I erased ${count(erased, "nudge")} and all your ratings. Messages in your rooms stay where they are.`,
    `I kept ${[...kept, "any routines, quiet hours and time zone"].join(", ")}. \`!forget everything\` erases those too.`,
  ].join("\n\n");
}
