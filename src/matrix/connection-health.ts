import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../base/log.ts";
import { Refusal } from "../base/refusal.ts";
import type { Clock } from "../base/time/clock.ts";
import { isStorageFailure } from "../db/db.ts";
import { backoff } from "./client/backoff.ts";
import { HomeserverError } from "./client/homeserver-error.ts";
import type { Session } from "./client/session.ts";

/** Whether traffic with the homeserver flows, and if not, why. Each change is logged once. */
export class ConnectionHealth {
  problem: string | undefined = "Still connecting to the homeserver.";
  lastAt: number | undefined;

  constructor(private readonly parts: { clock: Clock; log: Log; session: Session; signal: AbortSignal }) {}

  made(): void {
    if (this.problem) this.parts.log.info("Connected to the homeserver");
    this.problem = undefined;
    this.lastAt = this.parts.clock();
  }

  /** Tries until `work` succeeds, and rejects only on shutdown. */
  async persist<Result>(work: () => Promise<Result>): Promise<Result> {
    const { signal } = this.parts;
    for (let failures = 1; ; failures++) {
      try {
        return await work();
      } catch (error) {
        signal.throwIfAborted();
        this.#lost(error);
        await sleep(backoff(error, failures), undefined, { signal });
      }
    }
  }

  #lost(error: unknown): void {
    const { log, session } = this.parts;
    const problem = describe(session.refusal ?? error);
    const isExpected = error instanceof Refusal || error instanceof HomeserverError;
    if (problem !== this.problem) log.error(isExpected ? {} : { err: error }, problem);
    this.problem = problem;
  }
}

/** The refusals that reach here quote only the configuration's ids. */
function describe(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  if (error instanceof HomeserverError) return `Trying again, because ${error.message}.`;
  if (isStorageFailure(error))
    return "Trying again, because the database cannot be written. Is the disk full?";
  return "Trying again after an unexpected answer or fault. Is matrix.homeserver a Matrix client API?";
}
