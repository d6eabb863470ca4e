import type { RoomId } from "../../base/ids.ts";
import type { Log } from "../../base/log.ts";
import { type Clock, SECOND } from "../../base/time/clock.ts";
import { HomeserverError, isFinal } from "../client/homeserver-error.ts";
import { failsAlone } from "../client/room-calls.ts";
import type { Session } from "../client/session.ts";
import { serverOf } from "../client/wire-event.ts";
import type { RoomMove, RoomMoves } from "./room-moves.ts";

/** With waits that double from two seconds, about an hour. */
const MAX_ATTEMPTS = 11;
const AT_ONCE = 4;
const NOT_ALLOWED =
  "I join only when someone whom I know invites me. My admin can add you to “allow” in my configuration.";

interface Parts {
  clock: Clock;
  log: Log;
  session: Session;
  moves: RoomMoves;
  signal: AbortSignal;
}

/** Joins and leaves rooms in the background, so that a dead room holds nothing up. */
export class Joiner {
  readonly #running = new Map<RoomId, Promise<void>>();

  constructor(private readonly parts: Parts) {}

  runDue(): void {
    const { moves, clock, log, signal } = this.parts;
    if (signal.aborted) return;
    for (const move of moves.due(clock(), 2 * AT_ONCE)) {
      if (this.#running.has(move.room) || this.#running.size >= AT_ONCE) continue;
      const running = this.#attempt(move)
        .finally(() => this.#running.delete(move.room))
        .then(() => this.runDue())
        .catch((error) => log.error({ err: error }, "A join could not be recorded"));
      this.#running.set(move.room, running);
    }
  }

  async idle(): Promise<void> {
    await Promise.all(this.#running.values());
  }

  async #attempt(move: RoomMove): Promise<void> {
    const { session, moves, clock, log } = this.parts;
    const { room, askedBy, attempts } = move;
    if (attempts >= MAX_ATTEMPTS) {
      log.warn({ room, move: move.move }, "Giving up on a room. A new invite makes the bot try again");
      moves.take(room);
      return;
    }
    try {
      if (move.move === "leave") await session.client.leaveRoom(room, NOT_ALLOWED);
      else await session.client.joinRoom(room, [serverOf(askedBy)]);
    } catch (error) {
      if (!isFinal(error) && error instanceof HomeserverError && !(await failsAlone(session, error))) {
        moves.postpone(move, attempts, clock() + (error.retryAfterMs ?? 2 * SECOND));
        return;
      }
      log.info({ room, move: move.move, reason: String(error) }, "Could not join or leave a room yet");
    }
    moves.postpone(move, attempts + 1, clock() + 2 * SECOND * 2 ** attempts);
  }
}
