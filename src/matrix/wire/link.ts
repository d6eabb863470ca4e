import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../base/clock.ts";
import type { Registration } from "../../config/registration.ts";
import { AppserviceKeys } from "../crypto/appservice-keys.ts";
import { Encryption } from "../crypto/encryption.ts";
import { Appservice } from "./appservice.ts";
import { Courier } from "./courier.ts";
import { DirectRooms } from "./direct-rooms.ts";
import { Inbound } from "./inbound.ts";
import { Joiner } from "./joiner.ts";
import type { Ledger } from "./ledger.ts";
import { Pace } from "./pace.ts";
import { NO_DEVICE, Poster } from "./poster.ts";
import { Retrace } from "./retrace.ts";
import { Sender } from "./sender.ts";
import type { Session } from "./session.ts";
import { Sync } from "./sync.ts";
import type { WireEvent } from "./wire-event.ts";

const PING_EVERY = 10 * SECOND;

interface Dependencies extends Ledger {
  session: Session;
  registration: Registration | undefined;
  signal: AbortSignal;
}

/** The half of the Matrix layer that talks to the homeserver. It needs an open session, for the device. */
export class Link {
  readonly sender: Sender;
  readonly joiner: Joiner;
  readonly #inbound: Inbound;
  readonly #source: Sync | Appservice;
  readonly #keys: AppserviceKeys | undefined;
  #published = false;

  static async open(deps: Dependencies): Promise<Link> {
    const { deviceId, request } = deps.session;
    const device = deviceId ? { ...deps, userId: deps.rooms.botId, deviceId, request } : undefined;
    return new Link(deps, device && (await Encryption.open(device)));
  }

  private constructor(
    private readonly deps: Dependencies,
    private readonly encryption: Encryption | undefined,
  ) {
    const { session, registration, rooms } = deps;
    const inbound = new Inbound(deps, encryption);
    const pace = new Pace(() => performance.now());
    const poster = new Poster({ ...deps, pace, encryption });
    const directRooms = new DirectRooms({ ...deps, canEncrypt: async () => encryption?.usable() ?? false });
    const courier = new Courier({ ...deps, poster, directRooms });
    this.sender = new Sender({ ...deps, courier, poster, pace });
    this.joiner = new Joiner(deps);
    this.#inbound = inbound;
    this.#source = registration
      ? new Appservice({ ...deps, inbound, registration })
      : new Sync({ ...deps, inbound, encryption });
    if (registration && encryption && session.deviceId) {
      this.#keys = new AppserviceKeys({
        ...deps,
        encryption,
        userId: rooms.botId,
        deviceId: session.deviceId,
        request: session.request,
        isSender: registration.isSender,
        onKeys: () => inbound.unpark(),
      });
    }
  }

  /** Learns what happened while the bot was away. Nothing is sent before that. */
  async catchUp(): Promise<void> {
    await this.#publish();
    const source = this.#source;
    const retrace = new Retrace({ ...this.deps, inbound: this.#inbound, hasCursor: source instanceof Sync });
    await retrace.around(async () => {
      if (source instanceof Sync) return source.poll(false);
      await source.catchUp();
      await this.#inbound.unpark();
    });
    this.#keys?.start();
  }

  /** Resolves on the next sign that traffic flows. */
  async keepInTouch(patiently: boolean): Promise<void> {
    await this.#publish();
    if (this.#source instanceof Sync) return this.#source.poll(patiently);
    if (patiently) {
      await sleep(PING_EVERY, undefined, { signal: this.deps.signal });
      await this.#source.mend();
    }
    await this.#source.ping();
  }

  async receive(events: WireEvent[], transaction: unknown): Promise<void> {
    if (this.deps.registration?.isSender) {
      await this.#keys?.pushed(transaction);
      await this.#inbound.unpark();
    }
    if (this.#source instanceof Appservice) await this.#source.receive(events);
  }

  /** A logout deletes the device's keys on the homeserver. */
  republish(): void {
    this.#published = false;
    this.#publish().catch((error) => this.deps.log.debug({ err: error }, "Keys will be published later"));
  }

  describeEncryption(): string {
    if (!this.encryption) return `off: ${NO_DEVICE}`;
    const working = this.#keys?.isInDoubt() ? "checking that the homeserver sends keys" : "on, cross-signed";
    return this.encryption.problem() ?? working;
  }

  /** Abort the session's requests first. */
  async close(): Promise<void> {
    await Promise.all([this.sender.stop(), this.joiner.idle(), this.#keys?.stop()]);
    await this.#inbound.idle();
    await this.encryption?.close();
  }

  async #publish(): Promise<void> {
    if (!this.#published) await this.encryption?.publish();
    this.#published = true;
  }
}
