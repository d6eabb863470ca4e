import { LRUCache } from "lru-cache";
import {
  isRoomId,
  isUserId,
  type Recipient,
  type RoomAlias,
  type RoomId,
  roomId,
  type UserId,
} from "../../base/ids.ts";
import { isRecord } from "../../base/record.ts";
import { Refusal } from "../../base/refusal.ts";
import { MINUTE, SECOND } from "../../base/time/clock.ts";
import { HomeserverError, isFinal } from "../client/homeserver-error.ts";
import { userExists } from "../client/room-calls.ts";
import { PATIENCE, type Session } from "../client/session.ts";
import { waitFor } from "../client/wait-for.ts";
import type { Records } from "../records.ts";
import { isPresent } from "./room-state.ts";

/** How long an invite is given to arrive. Asking the homeserver about it is not possible before joining. */
const INVITE_LAG = 0.3 * SECOND;

/** Turns an address into a recipient. What the bot knows already needs no homeserver. */
export class Directory {
  readonly #users = new LRUCache<UserId, true>({ max: 10_000 });
  readonly #aliases = new LRUCache<RoomAlias, RoomId>({ max: 1000, ttl: MINUTE, noDeleteOnStaleGet: true });

  constructor(private readonly parts: Records & { session: Session }) {}

  async resolve(address: Recipient | RoomAlias, member?: UserId): Promise<Recipient> {
    if (isUserId(address)) return this.#person(address);
    const { rooms } = this.parts;
    const room = rooms.successor(isRoomId(address) ? address : await this.#lookUp(address));
    if (!rooms.isJoined(room) && !(await this.#isJustJoining(room))) {
      throw new Refusal("not_found", `The bot is not in ${address}. Invite ${rooms.botId} there first.`);
    }
    if (member) await this.#awaitMember(room, member);
    return room;
  }

  async #person(user: UserId): Promise<UserId> {
    const { rooms, config, session } = this.parts;
    if (user === rooms.botId)
      throw new Refusal("invalid", `${user} is the bot itself. Name a person or a room.`);
    if (this.#users.has(user) || config.admins.includes(user) || rooms.hasMet(user)) return user;
    const exists = await userExists(session.impatientClient, user);
    // Doubt is no reason to lose a message.
    if (exists === false)
      throw new Refusal("not_found", `The homeserver knows no user ${user}. Check the spelling.`);
    if (exists) this.#users.set(user, true);
    return user;
  }

  async #lookUp(alias: RoomAlias): Promise<RoomId> {
    const fresh = this.#aliases.get(alias);
    if (fresh) return fresh;
    try {
      const room = roomId.parse(await this.parts.session.impatientClient.resolveRoom(alias));
      this.#aliases.set(alias, room);
      return room;
    } catch (error) {
      if (isFinal(error))
        throw new Refusal("not_found", `No room has the alias ${alias}. Check the spelling.`);
      const { rooms } = this.parts;
      const known =
        this.#aliases.get(alias, { allowStale: true }) ??
        rooms
          .joined()
          .find((room) => rooms.state.get(room, "m.room.canonical_alias")?.content.alias === alias);
      if (known) return known;
      const reason =
        error instanceof HomeserverError ? error.message : "the homeserver's answer makes no sense";
      throw new Refusal(
        "unavailable",
        `Cannot look up ${alias}: ${reason}. Try again, or use the room's id.`,
      );
    }
  }

  /** Whoever has just invited the bot is a moment ahead of it. */
  async #isJustJoining(room: RoomId): Promise<boolean> {
    const { rooms, moves } = this.parts;
    const isJoined = (): boolean => rooms.isJoined(room);
    const expected =
      (await waitFor(() => isJoined() || moves.isJoining(room), INVITE_LAG)) ||
      (await this.#isThere(room, rooms.botId));
    return expected && waitFor(isJoined, PATIENCE);
  }

  async #awaitMember(room: RoomId, user: UserId): Promise<void> {
    const isKnown = (): boolean => this.parts.rooms.state.present(room).has(user);
    if (!isKnown() && (await this.#isThere(room, user))) await waitFor(isKnown, PATIENCE);
  }

  async #isThere(room: RoomId, user: UserId): Promise<boolean> {
    const member = await this.parts.session.impatientClient
      .getRoomStateEventContent(room, "m.room.member", user)
      .catch(() => undefined);
    return isRecord(member) && isPresent(member.membership);
  }
}
