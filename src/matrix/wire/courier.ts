import { DAY, HOUR } from "../../base/clock.ts";
import { isUserId, type RoomId } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import { isStorageFailure } from "../../db/db.ts";
import type { Queued } from "../outbox.ts";
import type { Outgoing } from "../outgoing.ts";
import { compose } from "./compose.ts";
import type { DirectRooms } from "./direct-rooms.ts";
import {
  HomeserverError,
  hasErrcode,
  isFinal,
  isOutage,
  unlessFinal,
  wasRejected,
} from "./homeserver-error.ts";
import type { Ledger } from "./ledger.ts";
import { MARKER, markerIn } from "./marker.ts";
import type { Poster } from "./poster.ts";
import { CLOCK_SKEW, failsAlone, fetchOwnMessages, fetchStateContent } from "./room-calls.ts";
import type { Session } from "./session.ts";
import type { WireEvent } from "./wire-event.ts";

/** How long a message waits for the bot to be let into a room's successor. */
const UPGRADE_WAIT = HOUR;
/** A message is given up if the homeserver, though reachable, has failed on it this often and it is a day old. */
const MAX_FAILURES = 10;

interface Dependencies extends Ledger {
  session: Session;
  poster: Poster;
  directRooms: DirectRooms;
}

/** Takes one message one step towards its room. */
export class Courier {
  constructor(private readonly deps: Dependencies) {}

  /** Resolves if the step was made or the message has failed for good. Throws if it is worth another try. */
  async advance(id: number, failures: number): Promise<void> {
    const { db, outbox, deliveries, clock } = this.deps;
    const queued = outbox.byId(id);
    if (!queued) return;
    const { expiresAt = Number.POSITIVE_INFINITY } = queued.message;
    let room: RoomId | undefined;
    try {
      if (queued.progress === "unsure") await this.#lookFor(queued);
      else if (queued.pagesSent === 0 && expiresAt < clock()) await db.write(() => deliveries.expire(id));
      else {
        room = await this.#roomFor(queued.message);
        await this.#send(queued, room);
      }
    } catch (error) {
      const cause = await this.#finalCause(error, queued, room, failures);
      if (!cause) throw error;
      await db.write(() => deliveries.fail(id, cause));
    }
  }

  async #roomFor({ to, replaces }: Outgoing): Promise<RoomId> {
    const { rooms, directRooms } = this.deps;
    if (isUserId(to)) return directRooms.of(to);
    const room = replaces ? to : rooms.successor(to);
    if (rooms.isJoined(room)) return room;
    const banned = rooms.state.member(room, rooms.botId)?.membership === "ban";
    throw new Refusal(
      "forbidden",
      banned ? "the bot is banned from that room" : "the bot is not in that room",
    );
  }

  async #send({ id, progress, pagesSent, message: { to, image } }: Queued, room: RoomId): Promise<void> {
    const { db, outbox, rooms, poster, deliveries, clock } = this.deps;
    const envelope = await poster.envelopeFor(room);
    const picture = image && pagesSent === 0 ? await envelope.upload(image.png) : undefined;
    // It is read again, as it may have been revised, cancelled or echoed, or its DM may have become a group.
    const queued = await db.write(() => {
      const current = outbox.byId(id);
      if (current?.pagesSent !== pagesSent || (isUserId(to) && rooms.dmOf(to) !== room)) return undefined;
      outbox.setProgress(id, "unsure", room);
      return current;
    });
    if (!queued) return;
    // A relation cannot point into the room that was upgraded.
    const moved = !isUserId(to) && to !== room;
    const message = moved ? { ...queued.message, replyTo: undefined, thread: undefined } : queued.message;
    const { content, marker } = compose({ ...queued, message }, { now: clock(), picture });
    let posted = false;
    try {
      const sealed = await envelope.seal(content);
      posted = true;
      const body = { ...sealed.content, [MARKER]: marker };
      const event = await poster.put(room, sealed.type, `${marker.txn}-${marker.page}`, body);
      await db.write(() => deliveries.confirm(marker, room, event));
    } catch (error) {
      if (!posted || wasRejected(error)) await db.write(() => outbox.setProgress(id, progress, room));
      throw error;
    }
  }

  /** Reads the bot's own messages back to when this one was queued, and confirms those that are waiting. */
  async #lookFor(queued: Queued): Promise<void> {
    const { db, outbox, rooms, session, deliveries } = this.deps;
    const { to } = queued.message;
    const room = queued.triedIn ?? (isUserId(to) ? await this.deps.directRooms.of(to) : rooms.successor(to));
    const found: WireEvent[] = [];
    for await (const { chunk: own } of fetchOwnMessages(session, room, rooms.botId)) {
      found.push(...own.filter(({ content }) => outbox.byTxn(markerIn(content)?.txn ?? "")));
      const reachedStart = own.some(({ content, origin_server_ts }) => {
        const marker = markerIn(content);
        return (
          (marker?.txn === queued.txn && marker.page === 0) || origin_server_ts < queued.queuedAt - CLOCK_SKEW
        );
      });
      if (reachedStart) break;
    }
    await db.write(() => {
      for (const { content, event_id } of found.reverse()) {
        const marker = markerIn(content);
        if (marker) deliveries.confirm(marker, room, event_id);
      }
      outbox.markLookedFor(queued);
    });
  }

  async #finalCause(
    error: unknown,
    { queuedAt }: Queued,
    room: RoomId | undefined,
    failures: number,
  ): Promise<string | undefined> {
    const { session, clock } = this.deps;
    if (error instanceof Refusal) return error.message.replace(/\.$/, "");
    const age = clock() - queuedAt;
    if (room && hasErrcode(error, "M_FORBIDDEN")) {
      // An upgrade silences the old room, and that can be felt before it is heard of.
      const tombstone = await fetchStateContent(session, room, "m.room.tombstone").catch(unlessFinal);
      if (!tombstone) return "the bot may not post in that room";
      return age > UPGRADE_WAIT ? "the room was upgraded, and the bot is not in the new one" : undefined;
    }
    if (isFinal(error)) return error.message;
    if (failures < MAX_FAILURES || isStorageFailure(error)) return undefined;
    if (!(error instanceof HomeserverError))
      return age < DAY ? undefined : "nudgeloop has a fault; see its log";
    // A web application firewall turns away text that looks like an attack, and alerts can quote such text.
    const isBlocked = error.status === 403;
    const isHopeless = isBlocked || (!isOutage(error) && age >= DAY);
    if (!isHopeless || !(await failsAlone(session, error))) return undefined;
    return isBlocked
      ? "a proxy or firewall in front of the homeserver refuses it (403)"
      : `${error.message} again and again`;
  }
}
