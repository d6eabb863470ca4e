import { z } from "zod";
import { isRoomId, type RoomId } from "../../base/ids.ts";
import { SECOND } from "../../base/time/clock.ts";
import { api } from "../client/http.ts";
import { failsAlone, fetchState } from "../client/room-calls.ts";
import type { Session } from "../client/session.ts";
import { SessionStore } from "../client/session-store.ts";
import {
  isJoinOf,
  isMembershipOf,
  isProfileChange,
  isState,
  stateEvents,
  wireEvents,
} from "../client/wire-event.ts";
import type { Encryption } from "../crypto/encryption.ts";
import { keysInSync } from "../crypto/key-update.ts";
import type { Records } from "../records.ts";
import { STATE_TYPES } from "../rooms/room-state.ts";
import { GapBackfill } from "./backfill/gaps.ts";
import { type Decrypter, inTimeline } from "./decrypt.ts";
import type { Arrival } from "./dispatch.ts";

const LONG_POLL = 30 * SECOND;
const NOTHING = { not_types: ["*"] };
const FILTER = JSON.stringify({
  presence: NOTHING,
  account_data: NOTHING,
  room: { timeline: { limit: 50 }, state: { types: STATE_TYPES }, ephemeral: NOTHING, account_data: NOTHING },
});

const stateSection = z.object({ events: stateEvents.default([]) }).prefault({});
const roomUpdate = z.object({
  state: stateSection,
  timeline: z
    .object({
      events: wireEvents.default([]),
      limited: z.boolean().optional(),
      prev_batch: z.string().optional(),
    })
    .prefault({}),
});
const syncResponse = z.object({
  next_batch: z.string(),
  rooms: z
    .object({
      join: z.record(z.string(), roomUpdate).default({}),
      leave: z.record(z.string(), roomUpdate).default({}),
      invite: z.record(z.string(), z.object({ invite_state: stateSection })).default({}),
    })
    .prefault({}),
});

interface Parts extends Records {
  session: Session;
  decrypter: Decrypter;
  encryption: Encryption | undefined;
}

/** How a bot user hears of events. The cursor moves in the commit that holds their effects. */
export class Sync {
  readonly #store: SessionStore;
  readonly #gaps: GapBackfill;

  constructor(private readonly parts: Parts) {
    this.#store = new SessionStore(parts.db);
    this.#gaps = new GapBackfill(parts);
  }

  /** One sync. If it throws, the next one covers the same ground. */
  async poll(waitForNews: boolean): Promise<void> {
    const { session, decrypter, encryption, rooms } = this.parts;
    const since = this.#store.get("cursor");
    await this.#learnNewStateTypes(since);
    const query = { filter: FILTER, timeout: String(waitForNews ? LONG_POLL : 0), ...(since && { since }) };
    // A first sync can keep a homeserver busy for minutes.
    const timeout = since ? undefined : 10 * LONG_POLL;
    const answer = await session.call({ method: "GET", path: api`/sync`, query, timeout });
    const { next_batch, rooms: updates } = syncResponse.parse(answer);
    await encryption?.receive(keysInSync(answer));
    await decrypter.retryUndecrypted();

    const arrivals: Arrival[][] = [];
    for (const [room, update] of Object.entries({ ...updates.leave, ...updates.join })) {
      if (isRoomId(room)) arrivals.push(await this.#read(room, update, since));
    }
    for (const [room, { invite_state }] of Object.entries(updates.invite)) {
      // The rest of an invite's state is the inviter's unchecked word.
      const state = invite_state.events.filter(
        (event) => isMembershipOf(rooms.botId, event) && event.content.membership === "invite",
      );
      if (isRoomId(room)) arrivals.push([{ room, state }]);
    }
    await decrypter.take(arrivals.flat(), () => {
      if (next_batch !== since) this.#store.set("cursor", next_batch);
      this.#gaps.forgetFilled();
    });
    await this.#gaps.retry();
  }

  /** A sync brings only changes, so state of a type that an earlier release did not keep is fetched once. */
  async #learnNewStateTypes(since: string | undefined): Promise<void> {
    const { session, decrypter, rooms } = this.parts;
    const types = STATE_TYPES.join();
    if (this.#store.get("state_types") === types) return;
    for (const room of since ? rooms.joined() : []) {
      const state = await fetchState(session, room).catch(async (error) => {
        if (await failsAlone(session, error)) return [];
        throw error;
      });
      const unknown = state.filter(
        (event) => event.type !== "m.room.member" && !rooms.state.knows(room, event),
      );
      if (unknown.length > 0) await decrypter.take([{ room, state: unknown }]);
    }
    this.#store.set("state_types", types);
  }

  async #read(
    room: RoomId,
    update: z.output<typeof roomUpdate>,
    since: string | undefined,
  ): Promise<Arrival[]> {
    const { rooms, decrypter } = this.parts;
    const { events, limited, prev_batch } = update.timeline;
    const memberships = [...update.state.events, ...events].filter((event) =>
      isMembershipOf(rooms.botId, event),
    );
    // History may hold the bot's earlier invites, joins and kicks. Only the last is news, with any new name after it.
    const last = memberships.findLastIndex((event) => !isProfileChange(event));
    const outdated = new Set(memberships.slice(0, Math.max(last, 0)));
    const state = update.state.events.filter((event) => !outdated.has(event));

    const justJoined = !rooms.isJoined(room) && events.some((event) => isJoinOf(rooms.botId, event));
    if (since && limited && prev_batch && !justJoined) {
      // The bot's own membership waits, as the gap may begin before its join.
      await decrypter.take([{ room, state: state.filter((event) => !isMembershipOf(rooms.botId, event)) }]);
      await this.#gaps.fill(room, since, prev_batch);
    }
    const arrivals: Arrival[] = [{ room, state }];
    for (const arrival of inTimeline(room, events, rooms.botId, since !== undefined)) {
      // The state section may have set the room back to before events that were seen already.
      if (!isState(arrival.event)) arrivals.push(arrival);
      else if (!outdated.has(arrival.event)) arrivals.push({ room, state: [arrival.event] });
    }
    return arrivals;
  }
}
