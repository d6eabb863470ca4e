import { type RoomId, roomId, type UserId } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import { DAY, SECOND } from "../../base/time/clock.ts";
import { isolate } from "../../db/isolate.ts";
import { isFinal } from "../client/homeserver-error.ts";
import { fetchJoinedRooms, fetchMembers, fetchState } from "../client/room-calls.ts";
import type { Session } from "../client/session.ts";
import { waitFor } from "../client/wait-for.ts";
import type { Encryption } from "../crypto/encryption.ts";
import type { Records } from "../records.ts";
import { AWAITS_DEVICE, ENCRYPTION, mayBecomePortal, OPENED_FOR } from "./opened-dm.ts";
import { type Content, isPresent, type StateEvent } from "./room-state.ts";

const ASK_AGAIN_AFTER = 30 * DAY;
const JOIN_PATIENCE = 5 * SECOND;
/** The preset allows guests. None could get in, but clients announce it in the room. */
const NO_GUESTS = { type: "m.room.guest_access", state_key: "", content: { guest_access: "forbidden" } };

interface Parts extends Records {
  session: Session;
  encryption: Encryption | undefined;
}

/** Finds a person's DM, or opens it once. A `Refusal` carries the clause that says why there is none. */
export class DirectRooms {
  constructor(private readonly parts: Parts) {}

  async of(user: UserId): Promise<RoomId> {
    const { db, rooms, moves, handle, clock } = this.parts;
    // The room to which they have just invited the bot may be about to become their DM.
    await waitFor(() => rooms.dmOf(user) !== undefined || !moves.isAcceptingFrom(user), JOIN_PATIENCE);
    const known = rooms.dmOf(user);
    if (known && (await this.#isStillPrivate(known, user))) return known;
    const last = rooms.lastDmOf(user);
    // Nothing is sent there until it is clear who the newcomer is.
    if (last && mayBecomePortal(rooms, last, clock())) return last;
    const portal = await this.#findPortal(user);
    if (portal) return portal;
    this.#respectRefusal(user);
    try {
      const room = (await this.#findOpened(user)) ?? (await this.#create(user));
      if (!rooms.state.member(room, user)) await this.#invite(room, user);
      if (!rooms.isJoined(room)) throw new Error("The homeserver does not show the room that it made");
      // Someone who has declined already gets that as the cause, at the next try.
      const isShared = rooms.people(room).includes(user) && !rooms.isPrivateWith(room, user);
      if (isShared && !mayBecomePortal(rooms, room, clock())) {
        throw new Refusal("forbidden", "the homeserver lets others into the DM that the bot opened");
      }
      db.transaction(() => {
        rooms.setDm(user, room);
        isolate(this.parts, () => handle({ kind: "entered", room, invited: false }));
      });
      return room;
    } catch (error) {
      throw isFinal(error)
        ? new Refusal("forbidden", `no DM could be opened with them: ${error.message}`)
        : error;
    }
  }

  /** After an outage, a message can be ready before the news of a third member has come. */
  async #isStillPrivate(room: RoomId, user: UserId): Promise<boolean> {
    const { db, rooms, life, session } = this.parts;
    const others = (await fetchMembers(session, room))
      .filter(({ state_key }) => state_key !== user && state_key !== rooms.botId)
      .filter(({ content }) => isPresent(content.membership))
      .filter(({ state_key }) => !rooms.bridges.serves(room, state_key as UserId, user));
    if (others.length > 0) db.transaction(() => life.applyAll(room, others));
    return others.length === 0;
  }

  /** A bridge has one portal for each chat, and its ghost leaves any other DM. */
  async #findPortal(user: UserId): Promise<RoomId | undefined> {
    const { db, rooms } = this.parts;
    for (const room of rooms.joinedBy(user)) {
      if (!rooms.isBridged(room) || !rooms.isPrivateWith(room, user) || rooms.successor(room) !== room)
        continue;
      if (!(await this.#isStillPrivate(room, user))) continue;
      await db.write(() => rooms.setDm(user, room));
      return room;
    }
    return undefined;
  }

  #respectRefusal(user: UserId): void {
    const { rooms, clock } = this.parts;
    const room = rooms.lastDmOf(user);
    // Leaving what had become a group says nothing about the bot.
    if (!room || rooms.people(room).some((person) => person !== user)) return;
    const gone = rooms.isJoined(room) ? user : rooms.botId;
    const departure = rooms.state.member(room, gone);
    if (!departure || isPresent(departure.membership) || clock() - departure.since > ASK_AGAIN_AFTER) return;
    const what = gone === user ? "declined or left their DM with the bot" : "removed the bot from their DM";
    throw new Refusal("forbidden", `they ${what}, and can invite it to a new one`);
  }

  async #findOpened(user: UserId): Promise<RoomId | undefined> {
    const { rooms, session } = this.parts;
    const isFor = (create?: { sender: string; content: Content }): boolean =>
      create?.sender === rooms.botId && create.content[OPENED_FOR] === user;
    for (const room of await fetchJoinedRooms(session)) {
      const known = rooms.state.get(room, "m.room.create");
      if (known && !isFor(known)) continue;
      const state = await fetchState(session, room);
      if (!isFor(state.find(({ type }) => type === "m.room.create"))) continue;
      this.#learn(room, state);
      const isUnused = rooms.people(room).length === 0 && !rooms.state.member(room, user);
      if (rooms.successor(room) === room && (isUnused || rooms.isPrivateWith(room, user))) return room;
    }
    return undefined;
  }

  async #create(user: UserId): Promise<RoomId> {
    const { session, encryption } = this.parts;
    const [reach] = encryption?.usable() ? await encryption.reach([user]) : [];
    // Encryption cannot be switched off again, and most bridges refuse a room that has it.
    const awaitsDevice = reach === "no-device";
    const created = await session.client.createRoom({
      preset: "trusted_private_chat",
      is_direct: true,
      invite: [user],
      creation_content: { [OPENED_FOR]: user, ...(awaitsDevice && { [AWAITS_DEVICE]: true }) },
      initial_state: [
        NO_GUESTS,
        ...(reach && !awaitsDevice
          ? [{ type: "m.room.encryption", state_key: "", content: ENCRYPTION }]
          : []),
      ],
    });
    const room = roomId.parse(created);
    this.#learn(room, await fetchState(this.parts.session, room));
    return room;
  }

  /** Conduit's forks swallow an invite that fails in `createRoom`, and do not federate one that is put as state. */
  async #invite(room: RoomId, user: UserId): Promise<void> {
    const { session, rooms } = this.parts;
    await session.client.inviteUser(user, room);
    this.#learn(room, await fetchState(session, room));
    if (!rooms.state.member(room, user))
      throw new Refusal("forbidden", "the homeserver did not pass the invite on");
  }

  /** What the dispatcher has learned meanwhile may be newer, and stays. */
  #learn(room: RoomId, state: StateEvent[]): void {
    const { db, rooms, life } = this.parts;
    const unknown = state.filter((event) => !rooms.state.knows(room, event));
    db.transaction(() => life.applyAll(room, unknown));
  }
}
