import type { RoomId, UserId } from "../../base/ids.ts";
import type { Session } from "../client/session.ts";
import type { Reach } from "../crypto/devices.ts";
import type { Encryption } from "../crypto/encryption.ts";
import type { Unreadable } from "../events.ts";
import type { Records } from "../records.ts";
import { awaitsDeviceOf, ENCRYPTION, mayBecomePortal } from "../rooms/opened-dm.ts";

/** Who must be able to read a message: a person in a room, a person whose DM is not open yet, or anyone in a room. */
export interface Audience {
  room?: RoomId;
  person?: UserId;
}

export type Obstacle = Unreadable["cause"];

/** Finds out whether a message could be read if it were sent now. */
export class Readers {
  constructor(private readonly parts: Records & { session: Session; encryption: Encryption | undefined }) {}

  /** Undefined also where the send would fail for a reason of its own, which the send then reports. */
  async obstacleFor({ room, person }: Audience, isEncrypted = false): Promise<Obstacle | undefined> {
    const { rooms } = this.parts;
    if (!room) return person && (await this.#reach([person])) === "unreachable" ? "unreachable" : undefined;
    if (!rooms.isJoined(room)) return undefined;
    if (isEncrypted || rooms.state.get(room, "m.room.encryption")) return this.#inEncrypted(room, person);
    const awaited = awaitsDeviceOf(rooms, room);
    return awaited && this.#inNewDm(room, awaited);
  }

  async #inEncrypted(room: RoomId, person: UserId | undefined): Promise<Obstacle | undefined> {
    const { rooms } = this.parts;
    const people = rooms.people(room);
    if (person && !people.includes(person)) return undefined;
    const reach = await this.#reach(person ? [person, ...rooms.bridges.botsFor(room, person)] : people);
    return reach === "readable" ? undefined : reach;
  }

  /** Nothing is sent until they have a device, or have joined without one: as a ghost, or with a simple client. */
  async #inNewDm(room: RoomId, person: UserId): Promise<Obstacle | undefined> {
    const { db, rooms, session, clock } = this.parts;
    const isUndecided = mayBecomePortal(rooms, room, clock());
    if (rooms.soleMember(room) !== person) return isUndecided ? "no-device" : undefined;
    const reach = await this.#reach([person]);
    if (reach === "no-device" && rooms.hasJoined(room, person) && !isUndecided) return undefined;
    if (reach !== "readable") return reach;
    const type = "m.room.encryption";
    await session.client.sendStateEvent(room, type, "", ENCRYPTION);
    await db.write(() =>
      rooms.apply(room, { type, state_key: "", sender: rooms.botId, content: ENCRYPTION }),
    );
    return undefined;
  }

  /** The best that holds for any of them. */
  async #reach(users: UserId[]): Promise<Reach | undefined> {
    const { encryption } = this.parts;
    const reaches = encryption?.usable() ? await encryption.reach(users) : [];
    return (["readable", "unreachable", "no-device"] as const).find((reach) => reaches.includes(reach));
  }
}
