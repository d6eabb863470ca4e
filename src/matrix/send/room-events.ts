import { z } from "zod";
import { type EventId, eventId, type RoomId } from "../../base/ids.ts";
import { isRecord } from "../../base/record.ts";
import { Refusal } from "../../base/refusal.ts";
import { SECOND } from "../../base/time/clock.ts";
import { HomeserverError } from "../client/homeserver-error.ts";
import { api } from "../client/http.ts";
import { fetchStateContent } from "../client/room-calls.ts";
import type { Session } from "../client/session.ts";
import type { Encryption } from "../crypto/encryption.ts";
import type { Content } from "../rooms/room-state.ts";
import type { Rooms } from "../rooms/rooms.ts";
import type { RateLimiter } from "./rate-limiter.ts";

export const NO_DEVICE = "the homeserver gave the bot no device, which encryption needs";

interface Parts {
  session: Session;
  rooms: Rooms;
  rateLimiter: RateLimiter;
  encryption: Encryption | undefined;
}

/** Wraps content and files as one room requires. */
export interface Envelope {
  isEncrypted: boolean;
  seal(content: Content): Promise<{ type: string; content: object }>;
  /** The fields that point a message at the file. */
  upload(bytes: Uint8Array, type: string): Promise<Content>;
}

/** Puts events into rooms, encrypted wherever the room is. */
export class RoomEvents {
  constructor(private readonly parts: Parts) {}

  /** The news that a room is now encrypted may still be on its way, so plaintext needs the homeserver's word. */
  async envelopeFor(room: RoomId): Promise<Envelope> {
    const { session, rooms, encryption } = this.parts;
    const settings =
      rooms.state.get(room, "m.room.encryption")?.content ??
      (await fetchStateContent(session, room, "m.room.encryption"));
    const deliverable = (content: Content): Content =>
      rooms.isBridged(room) ? withoutNotice(content) : content;
    if (!settings) {
      return {
        isEncrypted: false,
        seal: async (content) => ({ type: "m.room.message", content: deliverable(content) }),
        upload: async (bytes, type) => ({ url: await this.#upload(bytes, type) }),
      };
    }
    if (!encryption) throw new Refusal("unavailable", `the room is encrypted, and ${NO_DEVICE}`);
    return {
      isEncrypted: true,
      seal: async (content) => {
        const audience = { id: room, members: [rooms.botId, ...rooms.people(room)], settings };
        return {
          type: "m.room.encrypted",
          content: await encryption.encrypt(audience, "m.room.message", deliverable(content)),
        };
      },
      upload: async (bytes) => {
        const { data, file } = encryption.encryptAttachment(bytes);
        return { file: { ...file, url: await this.#upload(data, "application/octet-stream") } };
      },
    };
  }

  async put(room: RoomId, type: string, txn: string, body: object): Promise<EventId> {
    const path = api`/rooms/${room}/send/${type}/${txn}`;
    const answer = await this.#counted(this.parts.session.call({ method: "PUT", path, body }));
    return z.object({ event_id: eventId }).parse(answer).event_id;
  }

  async redact(room: RoomId, event: EventId): Promise<void> {
    await this.#counted(this.parts.session.client.redactEvent(room, event));
  }

  /** Every event counts against one rate limit. */
  async #counted(call: Promise<unknown>): Promise<unknown> {
    const { rateLimiter } = this.parts;
    try {
      const answer = await call;
      rateLimiter.sent();
      return answer;
    } catch (error) {
      if (error instanceof HomeserverError && error.status === 429)
        rateLimiter.limited(error.retryAfterMs ?? 5 * SECOND);
      throw error;
    }
  }

  async #upload(bytes: Uint8Array, contentType: string): Promise<string> {
    const view = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    return z.string().parse(await this.parts.session.client.uploadContent(view, contentType));
  }
}

/** By default, a mautrix bridge drops every notice. */
function withoutNotice(content: Content): Content {
  if (content.msgtype !== "m.notice") return content;
  const edited = content["m.new_content"];
  return {
    ...content,
    msgtype: "m.text",
    ...(isRecord(edited) && { "m.new_content": withoutNotice(edited) }),
  };
}
