import type { RoomId, UserId } from "../../base/ids.ts";
import { RowCache } from "../../db/cache.ts";
import type { Db } from "../../db/db.ts";
import { Bridges } from "./bridges.ts";
import { type Content, RoomState, type StateEvent } from "./room-state.ts";

const MODERATOR_LEVEL = 50;
/** From version 12, a room's creators outrank everyone and are not listed in its power levels. */
const CREATORS_ARE_LISTED = /^([1-9]|1[01])$/;
/** A restricted room is open to all members of a space. */
const OPEN_JOIN_RULES: readonly unknown[] = ["public", "restricted", "knock_restricted"];

/** What the bot knows of its rooms. It reads the database only. */
export class Rooms {
  readonly botId: UserId;
  /** For the Matrix layer. Features ask the methods below. */
  readonly state: RoomState;
  readonly bridges: Bridges;
  readonly #db: Db;
  readonly #dms: RowCache<UserId, RoomId | undefined>;
  readonly #successors: RowCache<RoomId, RoomId | undefined>;

  constructor({ db, botId, bridges = [] }: { db: Db; botId: UserId; bridges?: UserId[] }) {
    this.botId = botId;
    this.state = new RoomState(db, botId);
    this.bridges = new Bridges(db, this.state, bridges);
    this.#db = db;
    this.#dms = new RowCache(db, (user) =>
      db.sql<RoomId>("SELECT room FROM direct_rooms WHERE user = ?").pluck().get(user),
    );
    this.#successors = new RowCache(db, (room) =>
      db.sql<RoomId>("SELECT successor FROM room_successors WHERE room = ?").pluck().get(room),
    );
  }

  apply(room: RoomId, event: StateEvent): void {
    this.state.apply(room, event);
  }

  isJoined(room: RoomId): boolean {
    return this.hasJoined(room, this.botId);
  }

  hasJoined(room: RoomId, user: UserId): boolean {
    return this.state.present(room).get(user) === "join";
  }

  /** Those who have joined or are invited, without the bot. */
  people(room: RoomId): UserId[] {
    return [...this.state.present(room).keys()].filter((user) => user !== this.botId);
  }

  /** The bot of their bridge does not count. */
  soleMember(room: RoomId): UserId | undefined {
    if (this.state.present(room).size > 3) return undefined;
    const [one, other, third] = this.people(room);
    if (third) return undefined;
    if (!one || !other || this.bridges.serves(room, other, one)) return one;
    return this.bridges.serves(room, one, other) ? other : undefined;
  }

  isBridged(room: RoomId): boolean {
    const hasServiceMember = this.soleMember(room) !== undefined && this.people(room).length > 1;
    return hasServiceMember || this.bridges.announcedIn(room).length > 0;
  }

  anyoneJoined(room: RoomId): boolean {
    for (const [user, membership] of this.state.present(room)) {
      if (membership === "join" && user !== this.botId) return true;
    }
    return false;
  }

  isModerator(room: RoomId, user: UserId): boolean {
    return this.#levelOf(room, user) >= MODERATOR_LEVEL;
  }

  /** Whether an `@room` from the bot notifies. */
  mayMentionRoom(room: RoomId): boolean {
    const notifications = this.state.get(room, "m.room.power_levels")?.content.notifications as
      | Content
      | undefined;
    return this.#levelOf(room, this.botId) >= Number(notifications?.room ?? MODERATOR_LEVEL);
  }

  #levelOf(room: RoomId, user: UserId): number {
    const create = this.state.get(room, "m.room.create");
    const levels = this.state.get(room, "m.room.power_levels")?.content;
    if (create && !CREATORS_ARE_LISTED.test(String(create.content.room_version ?? "1"))) {
      if ([create.sender, create.content.additional_creators].flat().includes(user))
        return Number.POSITIVE_INFINITY;
    }
    if (!levels) return create?.sender === user ? 100 : 0;
    // Before version 10 a level may be a string.
    return Number((levels.users as Content | undefined)?.[user] ?? levels.users_default ?? 0);
  }

  /** They are, or were, in a room with the bot. */
  hasMet(user: UserId): boolean {
    return this.#db.sql("SELECT 1 FROM room_members WHERE user = ?").get(user) !== undefined;
  }

  /** The two of them are alone in it, and nobody else can walk in or read along. */
  isPrivateWith(room: RoomId, user: UserId): boolean {
    const joinRule = this.state.get(room, "m.room.join_rules")?.content.join_rule;
    const visibility = this.state.get(room, "m.room.history_visibility")?.content.history_visibility;
    const isOpen = OPEN_JOIN_RULES.includes(joinRule) || visibility === "world_readable";
    return !isOpen && this.isJoined(room) && this.soleMember(room) === user;
  }

  /** Only while it is private. */
  dmOf(user: UserId): RoomId | undefined {
    const room = this.lastDmOf(user);
    return room && this.isPrivateWith(room, user) ? room : undefined;
  }

  /** Whatever has become of it since. */
  lastDmOf(user: UserId): RoomId | undefined {
    const room = this.#dms.get(user);
    return room && this.successor(room);
  }

  setDm(user: UserId, room: RoomId): void {
    this.#db.sql("REPLACE INTO direct_rooms (user, room) VALUES (?, ?)").run(user, room);
    this.#dms.clear();
  }

  /** The room that stands for this one after any upgrades. */
  successor(room: RoomId): RoomId {
    return this.#successors.get(room) ?? room;
  }

  setSuccessor(room: RoomId, successor: RoomId): void {
    this.#db.sql("UPDATE room_successors SET successor = ? WHERE successor = ?").run(successor, room);
    this.#db.sql("REPLACE INTO room_successors (room, successor) VALUES (?, ?)").run(room, successor);
    this.#successors.clear();
  }

  /** Its name, alias or id. The first two are other people's text. */
  name(room: RoomId): string {
    const names = [
      this.state.get(room, "m.room.name")?.content.name,
      this.state.get(room, "m.room.canonical_alias")?.content.alias,
    ];
    return names.find((name): name is string => typeof name === "string" && name !== "") ?? room;
  }

  joined(): RoomId[] {
    return this.joinedBy(this.botId);
  }

  joinedBy(user: UserId): RoomId[] {
    return this.#db
      .sql<{ room: RoomId }>("SELECT room FROM room_members WHERE user = ? AND membership = 'join'")
      .all(user)
      .map(({ room }) => room);
  }

  /** An upgraded room and its successor count as one. */
  count(): number {
    return this.joined().filter((room) => this.successor(room) === room).length;
  }
}
