import type { RoomId } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import type { Registration } from "../../config/registration.ts";
import { HomeserverError, hasErrcode } from "../client/homeserver-error.ts";
import { failsAlone, fetchJoinedRooms, fetchState } from "../client/room-calls.ts";
import type { Session } from "../client/session.ts";
import { isJoinOf, isMembershipOf, type WireEvent } from "../client/wire-event.ts";
import type { Records } from "../records.ts";
import { type Round, UnpushedBackfill } from "./backfill/unpushed.ts";
import type { Decrypter } from "./decrypt.ts";
import type { Arrival } from "./dispatch.ts";

const ROOMS_AT_ONCE = 8;
const PING_FAILURES = ["M_BAD_STATUS", "M_CONNECTION_FAILED", "M_CONNECTION_TIMEOUT", "M_URL_NOT_SET"];

interface Parts extends Records {
  session: Session;
  decrypter: Decrypter;
  registration: Registration;
}

/** How an appservice hears of events. Transactions carry no state but its changes, so the rest is fetched. */
export class Appservice {
  readonly #unpushed: UnpushedBackfill;
  #mended: Round | undefined;

  constructor(private readonly parts: Parts) {
    this.#unpushed = new UnpushedBackfill(parts);
  }

  /** The homeserver may take minutes to send what was missed, and messages must not go out on stale state. */
  async catchUp(): Promise<void> {
    const { session, decrypter, rooms } = this.parts;
    const joined = new Set(await fetchJoinedRooms(session));
    const { botId } = rooms;
    const leave = {
      type: "m.room.member",
      state_key: botId,
      sender: botId,
      content: { membership: "leave" },
    };
    const left = rooms.joined().filter((room) => !joined.has(room));
    await decrypter.take(left.map((room) => ({ room, state: [leave] })));
    for (const waiting = [...joined]; waiting.length > 0; ) {
      await decrypter.take(
        await Promise.all(waiting.splice(0, ROOMS_AT_ONCE).map((room) => this.#refresh(room))),
      );
    }
  }

  async receive(events: WireEvent[]): Promise<void> {
    this.#unpushed.notePushed(events);
    await this.#recover(new Set(events.map(({ room_id }) => room_id)));
    await this.#take(events);
  }

  /** After an outage or a backlog, looks for unpushed events in the rooms where nothing has been said since. */
  async mend(): Promise<void> {
    const { session, decrypter, rooms } = this.parts;
    const [round, settled] = [this.#unpushed.round(), this.#unpushed.isSettled()];
    if (round === this.#mended) return;
    // The bot's own join may be among them.
    for (const room of await fetchJoinedRooms(session)) {
      if (!rooms.isJoined(room)) await decrypter.take([await this.#refresh(room)]);
    }
    await this.#recover(rooms.joined());
    if (settled) this.#mended = round;
  }

  async #recover(candidates: Iterable<RoomId | undefined>): Promise<void> {
    const waiting = [...candidates].filter(
      (room): room is RoomId =>
        room !== undefined && this.#unpushed.isPossibleIn(room) && this.parts.rooms.isJoined(room),
    );
    const take = (events: WireEvent[]): Promise<void> => this.#take(events);
    while (waiting.length > 0) {
      await Promise.all(
        waiting
          .splice(0, ROOMS_AT_ONCE)
          .map((room) => this.#unlessBroken(room, this.#unpushed.recover(room, take))),
      );
    }
  }

  async #take(events: WireEvent[]): Promise<void> {
    const { rooms, decrypter } = this.parts;
    const joins = new Set<string | undefined>();
    for (const event of events) if (isJoinOf(rooms.botId, event)) joins.add(event.room_id);
    const entered = new Set(joins);
    const arrivals: Arrival[] = [];
    for (const event of events) {
      const room = event.room_id;
      if (!room) continue;
      const isOwn = isMembershipOf(rooms.botId, event);
      if (isOwn && event.content.membership === "join") {
        if (joins.delete(room) || !rooms.isJoined(room)) arrivals.push(await this.#stateOf(room));
      }
      // A wide namespace brings events from rooms that the bot has nothing to do with.
      if (isOwn || rooms.isJoined(room) || entered.has(room) || rooms.state.member(room, rooms.botId)) {
        arrivals.push({ room, event, live: !joins.has(room) });
      }
    }
    await decrypter.take(arrivals);
  }

  /** Proves that traffic flows both ways. It also makes Synapse send at once what it has been holding back. */
  async ping(): Promise<void> {
    const { session, registration } = this.parts;
    const path = `/_matrix/client/v1/appservice/${encodeURIComponent(registration.id)}/ping`;
    try {
      await session.call({ method: "POST", path, body: {} });
    } catch (error) {
      if (error instanceof HomeserverError && PING_FAILURES.includes(error.errcode ?? "")) {
        throw new Refusal(
          "unavailable",
          `The homeserver cannot reach nudgeloop (${error.errcode}). Check url and hs_token in its copy of the registration.`,
        );
      }
      // Homeservers before Matrix 1.7 have no ping.
      if (!hasErrcode(error, "M_UNRECOGNIZED")) throw error;
      await session.client.getWhoAmI();
    }
  }

  async #refresh(room: RoomId): Promise<Arrival> {
    return (await this.#unlessBroken(room, this.#stateOf(room))) ?? { room, state: [] };
  }

  /** One broken room must not hold up the start, or the other rooms' transactions. */
  async #unlessBroken<Result>(room: RoomId, reading: Promise<Result>): Promise<Result | undefined> {
    const { session, log } = this.parts;
    try {
      return await reading;
    } catch (error) {
      if (!(await failsAlone(session, error))) throw error;
      log.warn({ room, err: error }, "A room cannot be read, so the bot goes by what is pushed to it");
      return undefined;
    }
  }

  async #stateOf(room: RoomId): Promise<Arrival> {
    return { room, state: await fetchState(this.parts.session, room) };
  }
}
