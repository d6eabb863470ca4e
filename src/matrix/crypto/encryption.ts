import {
  Attachment,
  DecryptionSettings,
  RoomId as EngineRoomId,
  type OlmMachine,
  ShieldStateCode,
  TrustRequirement,
} from "@matrix-org/matrix-sdk-crypto-wasm";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { RoomId } from "../../base/ids.ts";
import type { Log } from "../../base/log.ts";
import { PromiseQueue } from "../../base/promise-queue.ts";
import { Refusal } from "../../base/refusal.ts";
import { MINUTE } from "../../base/time/clock.ts";
import { isOutage } from "../client/homeserver-error.ts";
import { type CrossSigningStatus, PROBLEMS } from "./cross-signing-status.ts";
import { Devices, type Reach } from "./devices.ts";
import { type DeviceKeys, Engine } from "./engine.ts";
import { Identity, type OwnDevice } from "./identity.ts";
import type { KeyUpdate } from "./key-update.ts";
import { type EncryptedRoom, RoomKeys } from "./room-keys.ts";
import { adoptDevice } from "./store/device-record.ts";
import { retryUndecrypted } from "./unable-to-decrypt.ts";

const payload = z.object({ type: z.string(), content: z.record(z.string(), z.unknown()) });

interface Parts extends OwnDevice {
  log: Log;
}

/** A way for keys to reach the bot that may turn out not to work. */
export interface KeyDelivery {
  problem(): string | undefined;
}

/** End-to-end encryption for one device. Whatever a method changes is durable when it resolves. */
export class Encryption {
  /** The requests about the bot's own keys go one at a time. No message waits for them. */
  readonly #network = new PromiseQueue();
  readonly #identity: Identity;
  readonly #devices: Devices;
  readonly #roomKeys: RoomKeys;
  /** Most syncs only repeat the key counts, and each update costs the engine a commit. Once a minute is enough. */
  readonly #lastCounts = new LRUCache<string, true>({ max: 1, ttl: MINUTE });
  #status: CrossSigningStatus | undefined;
  #delivery: KeyDelivery | undefined;
  #flushIsQueued = false;

  private constructor(
    private readonly own: Parts,
    private readonly engine: Engine,
  ) {
    this.#identity = new Identity(own, engine);
    this.#devices = new Devices(own, engine);
    this.#roomKeys = new RoomKeys(engine, this.#devices);
  }

  /** Needs no network. */
  static async open(own: Parts): Promise<Encryption> {
    adoptDevice(own.db, own.userId, own.deviceId);
    return new Encryption(own, await Engine.open(own.db, own.userId, own.deviceId, own.request));
  }

  /** Uploads the device's keys and cross-signs it. For the start, and after each new login. */
  async publish(): Promise<void> {
    this.#status = await this.#network.run(() => this.#identity.publish());
    this.#lastCounts.clear();
    const problem = PROBLEMS[this.#status];
    if (problem) this.own.log.warn(problem);
  }

  /** Gives the account a new cross-signing identity, and signs this device with it. */
  async resetIdentity(auth: object | undefined): Promise<void> {
    await this.#network.run(() => this.#identity.reset(auth));
    await this.publish();
  }

  dependOn(delivery: KeyDelivery): void {
    this.#delivery = delivery;
  }

  /** What is wrong and what to do about it. */
  problem(): string | undefined {
    return this.#obstacle() ?? (this.#status && PROBLEMS[this.#status]);
  }

  usable(): boolean {
    return this.#obstacle() === undefined;
  }

  /** Never waits for the network. Call it before the cursor moves, which makes the homeserver forget these keys. */
  async receive(update: KeyUpdate): Promise<void> {
    const counts = JSON.stringify([update.oneTimeKeys, update.unusedFallbackKeys]);
    const isRepeat = update.toDevice.length + update.changed.length === 0 && this.#lastCounts.has(counts);
    if (isRepeat || this.#status === "foreign") return;
    this.#devices.changed(update.changed);
    // Anyone can send the rest, such as verification requests, which the engine would keep in memory.
    const toDevice = update.toDevice.filter(({ type }) => type === "m.room.encrypted");
    await this.engine.receive({ ...update, toDevice });
    for (const sender of new Set(toDevice.map((event) => event.sender)))
      retryUndecrypted(this.own.db, sender);
    this.#lastCounts.set(counts, true);
    this.#flushSoon();
  }

  /** Undefined if there is no key for it yet, or if neither its sender nor one of their `bridges` encrypted it. */
  async decrypt(
    room: RoomId,
    event: { content: object },
    bridges: () => string[] = () => [],
  ): Promise<z.output<typeof payload> | undefined> {
    const opened = await this.engine.step((machine) => open(machine, room, event).catch(() => undefined));
    if (!opened) return undefined;
    const { type, content, foreignKeys } = opened;
    if (foreignKeys) {
      const isIt = ({ curve25519, ed25519 }: DeviceKeys): boolean =>
        curve25519 === foreignKeys.curve25519 && ed25519 === foreignKeys.ed25519;
      if (!(await this.engine.devicesOf(bridges())).some(isIt)) return undefined;
    }
    return { type, content: { ...content, ...relationOf(event.content) } };
  }

  /** Whether each of them could be given a room key now. */
  reach(users: string[]): Promise<Reach[]> {
    return this.#devices.reach(users);
  }

  /** The content of an `m.room.encrypted` event, whose key every member within reach has been sent. */
  async encrypt(room: EncryptedRoom, type: string, content: object): Promise<object> {
    const obstacle = this.#obstacle();
    if (obstacle) throw new Refusal("unavailable", obstacle);
    return { ...JSON.parse(await this.#roomKeys.encrypt(room, type, content)), ...relationOf(content) };
  }

  /** Upload `data`, and put `file`, with the upload's `url` added, in the message. */
  encryptAttachment(bytes: Uint8Array): { data: Uint8Array; file: object } {
    const attachment = Attachment.encrypt(bytes);
    const encrypted = {
      data: attachment.encryptedData,
      file: JSON.parse(String(attachment.mediaEncryptionInfo)),
    };
    attachment.free();
    return encrypted;
  }

  /** Waits for requests under way, so abort those first. */
  async close(): Promise<void> {
    await this.#roomKeys.idle();
    await this.#devices.idle();
    await this.#network.run(() => this.engine.close());
  }

  #obstacle(): string | undefined {
    return this.#status === "foreign" ? PROBLEMS.foreign : this.#delivery?.problem();
  }

  /** Before `publish` it would upload keys that might replace another client's. */
  #flushSoon(): void {
    if (this.#flushIsQueued || !this.#status) return;
    this.#flushIsQueued = true;
    this.#network
      .run(async () => {
        this.#flushIsQueued = false;
        await this.engine.mendSessions();
        await this.#identity.flush();
      })
      .catch((err: unknown) => {
        if (!isOutage(err)) this.own.log.warn({ err }, "Keys could not be uploaded; will try again");
      });
  }
}

interface Opened extends z.output<typeof payload> {
  /** Of the device that encrypted it, if that is not its sender's. The engine only flags such an event. */
  foreignKeys?: Pick<DeviceKeys, "curve25519" | "ed25519">;
}

/** The engine's objects are freed by hand, because the garbage collector does not see the memory behind them. */
async function open(machine: OlmMachine, room: RoomId, event: object): Promise<Opened> {
  const [id, settings] = [new EngineRoomId(room), new DecryptionSettings(TrustRequirement.Untrusted)];
  const decrypted = await machine.decryptRoomEvent(JSON.stringify(event), id, settings);
  const shield = decrypted.shieldState(false);
  try {
    const clear = payload.parse(JSON.parse(decrypted.event));
    if (shield.code !== ShieldStateCode.MismatchedSender) return clear;
    return {
      ...clear,
      foreignKeys: { curve25519: decrypted.senderCurve25519Key, ed25519: decrypted.senderClaimedEd25519Key },
    };
  } finally {
    for (const object of [id, settings, shield, decrypted]) object.free();
  }
}

/** The homeserver aggregates by the relation, so it travels outside the ciphertext, and that copy counts. */
function relationOf(content: object): object {
  return "m.relates_to" in content ? { "m.relates_to": content["m.relates_to"] } : {};
}
