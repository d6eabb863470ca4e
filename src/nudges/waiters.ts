import { EventEmitter, once } from "node:events";
import type { Db } from "../db/db.ts";
import type { Nudge } from "./nudge.ts";
import type { NudgeStore } from "./store.ts";

/** Lets a sender wait for the answer to a nudge. */
export class Waiters {
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #store: NudgeStore;

  constructor({ db, store }: { db: Db; store: NudgeStore }) {
    this.#store = store;
    store.onOutcome(({ id }) => {
      if (this.#changes.listenerCount(id) > 0) db.afterCommit(() => this.#changes.emit(id));
    });
  }

  /** The nudge, as soon as it settles or gets a reply, or when the wait ends. Undefined if it was forgotten. */
  async answerTo(id: string, milliseconds: number, hangUp: AbortSignal): Promise<Nudge | undefined> {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    const timer = setTimeout(end, milliseconds);
    hangUp.addEventListener("abort", end);
    let nudge = this.#store.byId(id);
    while (
      nudge?.outcome === "pending" &&
      nudge.reply_text === null &&
      !ended.signal.aborted &&
      !hangUp.aborted
    ) {
      // It rejects only when the wait ends, which the loop sees.
      await once(this.#changes, id, { signal: ended.signal }).catch(end);
      nudge = this.#store.byId(id);
    }
    clearTimeout(timer);
    hangUp.removeEventListener("abort", end);
    return nudge;
  }
}
