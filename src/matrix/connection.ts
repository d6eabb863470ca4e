import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../base/time/clock.ts";
import type { Registration } from "../config/registration.ts";
import type { Session } from "./client/session.ts";
import type { WireEvent } from "./client/wire-event.ts";
import { AppserviceKeys } from "./crypto/appservice-keys.ts";
import { Encryption } from "./crypto/encryption.ts";
import { Appservice } from "./receive/appservice.ts";
import { RestoreBackfill } from "./receive/backfill/after-restore.ts";
import { FederationBackfill } from "./receive/backfill/federation.ts";
import { Decrypter } from "./receive/decrypt.ts";
import { Sync } from "./receive/sync.ts";
import type { Records } from "./records.ts";
import { DirectRooms } from "./rooms/direct-rooms.ts";
import { Joiner } from "./rooms/joiner.ts";
import { RateLimiter } from "./send/rate-limiter.ts";
import { Readers } from "./send/readers.ts";
import { NO_DEVICE, RoomEvents } from "./send/room-events.ts";
import { MessageSender } from "./send/send-message.ts";
import { SendQueue } from "./send/send-queue.ts";
import { UnreadableMessages } from "./send/unreadable.ts";

const PING_EVERY = 10 * SECOND;

interface Parts extends Records {
  session: Session;
  registration: Registration | undefined;
  signal: AbortSignal;
}

/** The half of the Matrix layer that talks to the homeserver. It needs an open session, for the device. */
export class Connection {
  readonly sendQueue: SendQueue;
  readonly unreadable: UnreadableMessages;
  readonly joiner: Joiner;
  readonly federationBackfill: FederationBackfill;
  readonly #decrypter: Decrypter;
  readonly #source: Sync | Appservice;
  readonly #keys: AppserviceKeys | undefined;
  #published = false;

  static async open(parts: Parts): Promise<Connection> {
    const { deviceId, request } = parts.session;
    const device = deviceId ? { ...parts, userId: parts.rooms.botId, deviceId, request } : undefined;
    return new Connection(parts, device && (await Encryption.open(device)));
  }

  private constructor(
    private readonly parts: Parts,
    private readonly encryption: Encryption | undefined,
  ) {
    const { session, registration, rooms } = parts;
    const decrypter = new Decrypter(parts, encryption);
    const rateLimiter = new RateLimiter(() => performance.now(), registration?.rateLimited === false);
    const roomEvents = new RoomEvents({ ...parts, rateLimiter, encryption });
    const directRooms = new DirectRooms({ ...parts, encryption });
    this.unreadable = new UnreadableMessages({ ...parts, readers: new Readers({ ...parts, encryption }) });
    const messageSender = new MessageSender({
      ...parts,
      roomEvents,
      directRooms,
      unreadable: this.unreadable,
    });
    this.sendQueue = new SendQueue({ ...parts, messageSender, roomEvents, rateLimiter });
    this.joiner = new Joiner(parts);
    this.federationBackfill = new FederationBackfill({ ...parts, decrypter });
    this.#decrypter = decrypter;
    this.#source = registration
      ? new Appservice({ ...parts, decrypter, registration })
      : new Sync({ ...parts, decrypter, encryption });
    if (registration && encryption && session.deviceId) {
      this.#keys = new AppserviceKeys({
        ...parts,
        encryption,
        userId: rooms.botId,
        deviceId: session.deviceId,
        request: session.request,
        isSender: registration.isSender,
        onKeys: () => decrypter.retryUndecrypted(),
      });
    }
  }

  /** Learns what happened while the bot was away. Nothing is sent before that. */
  async catchUp(): Promise<void> {
    await this.#publish();
    const source = this.#source;
    const backfill = new RestoreBackfill({
      ...this.parts,
      decrypter: this.#decrypter,
      hasCursor: source instanceof Sync,
    });
    await backfill.around(async () => {
      if (source instanceof Sync) return source.poll(false);
      await source.catchUp();
      await this.#decrypter.retryUndecrypted();
    });
    this.#keys?.start();
  }

  /** Resolves on the next sign that traffic flows. */
  async keepInTouch(patiently: boolean): Promise<void> {
    await this.#publish();
    if (this.#source instanceof Sync) return this.#source.poll(patiently);
    if (patiently) {
      await sleep(PING_EVERY, undefined, { signal: this.parts.signal });
      await this.#source.mend();
    }
    await this.#source.ping();
  }

  async receive(events: WireEvent[]): Promise<void> {
    if (this.#source instanceof Appservice) await this.#source.receive(events);
  }

  /** A logout deletes the device's keys on the homeserver. */
  republish(): void {
    this.#published = false;
    this.#publish().catch((error) => this.parts.log.debug({ err: error }, "Keys will be published later"));
  }

  describeEncryption(): string {
    if (!this.encryption) return `off: ${NO_DEVICE}`;
    return this.encryption.problem() ?? "on, cross-signed";
  }

  /** Abort the session's requests first. */
  async close(): Promise<void> {
    await Promise.all([
      this.sendQueue.stop(),
      this.joiner.idle(),
      this.unreadable.idle(),
      this.federationBackfill.idle(),
      this.#keys?.stop(),
    ]);
    await this.#decrypter.idle();
    await this.encryption?.close();
  }

  async #publish(): Promise<void> {
    if (!this.#published) await this.encryption?.publish();
    this.#published = true;
  }
}
