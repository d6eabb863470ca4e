import { isUserId, type RoomId, type UserId } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import { DAY, HOUR } from "../../base/time/clock.ts";
import { isStorageFailure } from "../../db/db.ts";
import {
  HomeserverError,
  hasErrcode,
  isFinal,
  isOutage,
  unlessFinal,
  wasRejected,
} from "../client/homeserver-error.ts";
import { CLOCK_SKEW, failsAlone, fetchOwnMessages, fetchStateContent } from "../client/room-calls.ts";
import type { Session } from "../client/session.ts";
import type { WireEvent } from "../client/wire-event.ts";
import type { Records } from "../records.ts";
import type { DirectRooms } from "../rooms/direct-rooms.ts";
import { ownPicture, pageContent } from "./content.ts";
import { MARKER, markerIn } from "./marker.ts";
import type { Queued } from "./outbox.ts";
import { sendRedaction } from "./redactions.ts";
import type { Envelope, RoomEvents } from "./room-events.ts";
import { NotReadableYet, type UnreadableMessages } from "./unreadable.ts";
import { Uploads } from "./uploads.ts";

/** How long a message waits for the bot to be let into a room's successor. */
const UPGRADE_WAIT = HOUR;
/** A message is given up if the homeserver, though reachable, has failed on it this often and it is a day old. */
const MAX_FAILURES = 10;

interface Parts extends Records {
  session: Session;
  roomEvents: RoomEvents;
  directRooms: DirectRooms;
  unreadable: UnreadableMessages;
}

/** Takes one message one step towards its room. */
export class MessageSender {
  readonly #uploads: Uploads;

  constructor(private readonly parts: Parts) {
    this.#uploads = new Uploads(parts.session);
  }

  /** Resolves if the step was made, or the message is set aside or has failed. Throws if it is worth another try. */
  async advance(id: number, failures: number): Promise<void> {
    const { db, outbox, results, unreadable } = this.parts;
    const queued = outbox.byId(id);
    if (!queued) return;
    let room: RoomId | undefined;
    try {
      if (queued.progress === "unsure") await this.#lookFor(queued);
      else {
        const opensDm = isUserId(queued.to) && !this.parts.rooms.dmOf(queued.to);
        room = await this.#roomFor(queued);
        // Opening a DM is a step of its own, so that the greeting which it queues can go first.
        if (opensDm) return;
        const redaction = queued.content?.redacts;
        await (redaction
          ? sendRedaction(this.parts, queued, room, redaction)
          : this.#send(queued, room, failures));
      }
    } catch (error) {
      if (error instanceof NotReadableYet) return db.write(() => unreadable.hold(id, error.audience));
      const cause = await this.#finalCause(error, queued, room, failures);
      if (!cause) throw error;
      await db.write(() => results.fail(id, cause));
    }
  }

  async #roomFor({ to, content }: Queued): Promise<RoomId> {
    const { rooms, directRooms, unreadable } = this.parts;
    if (isUserId(to)) {
      if (!rooms.dmOf(to)) await unreadable.require({ person: to });
      return directRooms.of(to);
    }
    const room = content?.replaces || content?.redacts ? to : rooms.successor(to);
    if (rooms.isJoined(room)) return room;
    const banned = rooms.state.member(room, rooms.botId)?.membership === "ban";
    throw new Refusal(
      "forbidden",
      banned ? "the bot is banned from that room" : "the bot is not in that room",
    );
  }

  async #send(
    { id, to, txn, messageId, progress, pagesSent, content: given }: Queued,
    room: RoomId,
    failures: number,
  ): Promise<void> {
    const { db, outbox, rooms, roomEvents, results, clock, compose, fileOf, unreadable } = this.parts;
    const envelope = await this.#envelopeFor(room, isUserId(to) ? to : undefined);
    const file = messageId ? fileOf(messageId) : given && ownPicture(given);
    if (given?.file && !file) throw new Refusal("not_found", "its nudge has been withdrawn");
    const attempt = { txn, room, envelope, failures };
    const picture = file && pagesSent === 0 ? await this.#uploads.upload(file, attempt) : undefined;
    // It is read again, as it may have been cancelled or echoed, or its DM may have become a group.
    const queued = await db.write(() => {
      const current = outbox.byId(id);
      if (current?.pagesSent !== pagesSent || (isUserId(to) && rooms.dmOf(to) !== room)) return undefined;
      const message = outbox.prepare(current, compose);
      if (message) outbox.setProgress(id, "unsure", room);
      return message && { ...current, message };
    });
    if (!queued) return;
    // A relation cannot point into the room that was upgraded.
    const moved = !isUserId(to) && to !== room;
    const message = moved ? { ...queued.message, replyTo: undefined, thread: undefined } : queued.message;
    const { content, marker } = pageContent({ ...queued, message }, { now: clock(), picture });
    let posted = false;
    try {
      if (message.addressee && envelope.isEncrypted)
        await unreadable.require({ room, person: message.addressee }, true);
      const sealed = await envelope.seal(content);
      posted = true;
      const body = { ...sealed.content, [MARKER]: marker };
      const event = await roomEvents.put(room, sealed.type, `${marker.txn}-${marker.page}`, body);
      await db.write(() => results.confirm(marker, room, event));
    } catch (error) {
      if (!posted || wasRejected(error)) await db.write(() => outbox.setProgress(id, progress, room));
      throw error;
    }
  }

  /** Finding a reader may switch on the room's encryption, so the envelope is chosen afterwards. */
  async #envelopeFor(room: RoomId, person: UserId | undefined): Promise<Envelope> {
    const { rooms, roomEvents, unreadable } = this.parts;
    const audience = { room, person: person ?? rooms.soleMember(room) };
    await unreadable.require(audience);
    const envelope = await roomEvents.envelopeFor(room);
    if (envelope.isEncrypted) await unreadable.require(audience, true);
    return envelope;
  }

  /** Reads the bot's own messages back to when this one was queued, and confirms those that are waiting. */
  async #lookFor(queued: Queued): Promise<void> {
    const { db, outbox, rooms, session, results } = this.parts;
    const { to } = queued;
    const room = queued.triedIn ?? (isUserId(to) ? await this.parts.directRooms.of(to) : rooms.successor(to));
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
        if (marker) results.confirm(marker, room, event_id);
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
    const { session, clock } = this.parts;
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
