import { isRoomId, type RoomId, type UserId } from "../../base/ids.ts";
import type { Log } from "../../base/log.ts";
import { isRecord } from "../../base/record.ts";
import type { Config } from "../../config/schema.ts";
import type { Db } from "../../db/db.ts";
import { isolate } from "../../db/isolate.ts";
import { isMembershipOf, serverOf } from "../client/wire-event.ts";
import type { EventHandler, MatrixEvent } from "../events.ts";
import { openedPlainFor } from "./opened-dm.ts";
import type { RoomMoves } from "./room-moves.ts";
import type { StateEvent } from "./room-state.ts";
import type { Rooms } from "./rooms.ts";

interface Parts {
  db: Db;
  log: Log;
  config: Pick<Config, "admins" | "allow">;
  rooms: Rooms;
  moves: RoomMoves;
  handle: EventHandler;
}

/** Records changes of state, and draws their consequences: invites, arrivals, departures and upgrades. */
export class RoomLife {
  constructor(private readonly parts: Parts) {}

  /** The bot's own membership goes last, so that it arrives in a room that it knows. */
  applyAll(room: RoomId, state: readonly StateEvent[]): void {
    const isOwn = (event: StateEvent): number => Number(isMembershipOf(this.parts.rooms.botId, event));
    for (const event of state.toSorted((a, b) => isOwn(a) - isOwn(b))) this.apply(room, event);
  }

  apply(room: RoomId, event: StateEvent): void {
    const { rooms } = this.parts;
    const user = event.state_key as UserId;
    const hadJoined = rooms.hasJoined(room, user);
    rooms.apply(room, event);
    if (event.type === "m.room.tombstone" && rooms.isJoined(room)) this.#chase(room);
    if (event.type !== "m.room.member") return;
    const { membership } = event.content;
    if (membership === "join" && hadJoined) return;
    if (user !== rooms.botId) {
      const person = membership === "invite" && openedPlainFor(rooms, room);
      if (person === event.sender) rooms.bridges.vouch(person, user);
      if (membership === "join" && rooms.isJoined(room)) this.#raise({ kind: "member-joined", room, user });
    } else if (membership === "join") this.#arrive(room);
    else if (membership === "invite") this.#answerInvite(room, event.sender);
    else this.parts.moves.take(room);
  }

  #answerInvite(room: RoomId, inviter: string): void {
    const { config, rooms, moves, log } = this.parts;
    const patterns = [inviter, `*:${serverOf(inviter)}`, "*"];
    if (
      [...config.admins, ...config.allow].some((entry) => patterns.includes(entry)) ||
      rooms.bridges.isListed(inviter)
    ) {
      moves.add(room, "accept", inviter);
    } else if (rooms.joined().some((old) => this.#replacementOf(old) === room)) {
      moves.add(room, "follow", inviter);
    } else {
      log.info({ room, inviter }, "Declining an invite from someone who is not in admins or allow");
      moves.add(room, "leave", inviter);
    }
  }

  #arrive(room: RoomId): void {
    const { moves, log } = this.parts;
    const asked = moves.take(room);
    const predecessor = this.#predecessorOf(room);
    if (predecessor && this.#replacementOf(predecessor) === room) this.#carryOver(predecessor, room);
    else if (asked?.move === "follow") {
      log.warn({ room }, "Leaving a room that does not name the upgraded room as its predecessor");
      moves.add(room, "leave", asked.askedBy);
      return;
    } else {
      this.#adoptAsDm(room);
      if (asked?.move === "accept") this.#raise({ kind: "entered", room, invited: true });
    }
    this.#chase(room);
  }

  #adoptAsDm(room: RoomId): void {
    const { rooms } = this.parts;
    const person = rooms.soleMember(room);
    if (!person || !rooms.isPrivateWith(room, person)) return;
    const current = rooms.dmOf(person);
    if (!current || !rooms.hasJoined(current, person)) rooms.setDm(person, room);
  }

  #chase(room: RoomId): void {
    const { rooms, moves } = this.parts;
    const replacement = this.#replacementOf(room);
    if (!replacement || rooms.successor(room) !== room) return;
    if (rooms.isJoined(replacement)) {
      if (this.#predecessorOf(replacement) === room) this.#carryOver(room, replacement);
    } else if (!rooms.state.member(replacement, rooms.botId)) {
      moves.add(replacement, "follow", rooms.state.get(room, "m.room.tombstone")?.sender ?? rooms.botId);
    }
  }

  #carryOver(from: RoomId, to: RoomId): void {
    const { rooms } = this.parts;
    if (rooms.successor(from) !== from) return;
    rooms.setSuccessor(from, to);
    this.#raise({ kind: "upgraded", from, to });
  }

  #replacementOf(room: RoomId): RoomId | undefined {
    return asRoomId(this.parts.rooms.state.get(room, "m.room.tombstone")?.content.replacement_room);
  }

  #predecessorOf(room: RoomId): RoomId | undefined {
    const predecessor = this.parts.rooms.state.get(room, "m.room.create")?.content.predecessor;
    return isRecord(predecessor) ? asRoomId(predecessor.room_id) : undefined;
  }

  #raise(event: MatrixEvent): void {
    isolate(this.parts, () => this.parts.handle(event));
  }
}

function asRoomId(value: unknown): RoomId | undefined {
  return typeof value === "string" && isRoomId(value) ? value : undefined;
}
