import { z } from "zod";
import { SECOND } from "../../base/clock.ts";
import { isRoomId, type RoomId } from "../../base/ids.ts";
import type { Encryption } from "../crypto/encryption.ts";
import { keysInSync } from "../crypto/key-update.ts";
import { STATE_TYPES, type StateEvent } from "../room-state.ts";
import { api } from "./http.ts";
import { type Inbound, inTimeline } from "./inbound.ts";
import type { Arrival } from "./intake.ts";
import type { Ledger } from "./ledger.ts";
import { fetchTimeline } from "./room-calls.ts";
import type { Session } from "./session.ts";
import { SessionStore } from "./session-store.ts";
import { isJoinOf, isMembershipOf, isState, stateEvents, wireEvents } from "./wire-event.ts";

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

interface Dependencies extends Ledger {
  session: Session;
  inbound: Inbound;
  encryption: Encryption | undefined;
}

/** How a bot user hears of events. The cursor moves in the commit that holds their effects. */
export class Sync {
  readonly #store: SessionStore;

  constructor(private readonly deps: Dependencies) {
    this.#store = new SessionStore(deps.db);
  }

  /** One sync. If it throws, the next one covers the same ground. */
  async poll(waitForNews: boolean): Promise<void> {
    const { db, session, inbound, encryption, rooms } = this.deps;
    const since = this.#store.get("cursor");
    const query = { filter: FILTER, timeout: String(waitForNews ? LONG_POLL : 0), ...(since && { since }) };
    // A first sync can keep a homeserver busy for minutes.
    const timeout = since ? undefined : 10 * LONG_POLL;
    const answer = await session.call({ method: "GET", path: api`/sync`, query, timeout });
    const { next_batch, rooms: updates } = syncResponse.parse(answer);
    await encryption?.receive(keysInSync(answer));
    await inbound.unpark();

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
    await inbound.take(arrivals.flat(), () => {
      if (next_batch !== since) this.#store.set("cursor", next_batch);
      // Without a condition SQLite would rewrite the empty table, and every idle sync would wait for the disk.
      db.sql("DELETE FROM sync_gaps WHERE room IS NOT NULL").run();
    });
  }

  async #read(
    room: RoomId,
    update: z.output<typeof roomUpdate>,
    since: string | undefined,
  ): Promise<Arrival[]> {
    const { rooms, inbound } = this.deps;
    const { events, limited, prev_batch } = update.timeline;
    // History may hold the bot's earlier invites, joins and kicks. Only the last is news.
    const own = [...update.state.events, ...events].findLast((event) => isMembershipOf(rooms.botId, event));
    const isNews = (event: StateEvent): boolean => event === own || !isMembershipOf(rooms.botId, event);

    const arrivals: Arrival[] = [{ room, state: update.state.events.filter(isNews) }];
    const justJoined = !rooms.isJoined(room) && events.some((event) => isJoinOf(rooms.botId, event));
    if (since && limited && prev_batch && !justJoined) {
      await inbound.take(arrivals.splice(0));
      await this.#fillGap(room, since, prev_batch);
    }
    for (const arrival of inTimeline(room, events, rooms.botId, since !== undefined)) {
      // The state section may have set the room back to before events that were seen already.
      if (!isState(arrival.event)) arrivals.push(arrival);
      else if (isNews(arrival.event)) arrivals.push({ room, state: [arrival.event] });
    }
    return arrivals;
  }

  /** A gap can be of any length, so each page is committed with a cursor of its own. */
  async #fillGap(room: RoomId, since: string, to: string): Promise<void> {
    const { db, session, inbound, rooms } = this.deps;
    const reached = db.sql<{ token: string }>("SELECT token FROM sync_gaps WHERE room = ?").get(room);
    const query = { dir: "f", from: reached?.token ?? since, to, limit: "500" };
    for await (const { chunk, end } of fetchTimeline(session, room, query)) {
      // The state section has summed up the gap's changes of state.
      const arrivals = inTimeline(room, chunk, rooms.botId, true).filter(({ event }) => !isState(event));
      await inbound.take(arrivals, () => {
        if (end) db.sql("REPLACE INTO sync_gaps (room, token) VALUES (?, ?)").run(room, end);
      });
    }
  }
}
