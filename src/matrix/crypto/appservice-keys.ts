import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { MINUTE, SECOND } from "../../base/clock.ts";
import type { Log } from "../../base/log.ts";
import { isStorageFailure } from "../../db/db.ts";
import { isFinal, isOutage, unlessFinal } from "../wire/homeserver-error.ts";
import { readDevice, updateDevice } from "./device-record.ts";
import type { Encryption, KeyDelivery } from "./encryption.ts";
import type { OwnDevice } from "./identity.ts";
import { keysInSync, keysInTransaction } from "./key-update.ts";
import { CLIENT_API } from "./request.ts";
import { NOT_PUSHED } from "./standing.ts";

const SYNC_REFUSED =
  "The bot cannot use encrypted rooms: the homeserver does not let it sync for keys. Make the bot the registration's sender_localpart, and have keys pushed; see docs/encryption.md.";
const PROBES = 10;

/** Synapse works out whose devices are new to us from the membership events that pass the filter. */
const MEMBERS = { types: ["m.room.member"] };
const NOTHING = { not_types: ["*"] };
const KEYS_ONLY = JSON.stringify({
  presence: NOTHING,
  account_data: NOTHING,
  room: {
    timeline: MEMBERS,
    state: { ...MEMBERS, lazy_load_members: true },
    ephemeral: NOTHING,
    account_data: NOTHING,
  },
});
const position = z.object({ next_batch: z.string() });

interface Options extends OwnDevice {
  log: Log;
  encryption: Encryption;
  /** The bot is the registration's `sender_localpart`, the one user whom Synapse does not let sync. */
  isSender: boolean;
  /** Called after keys have come by sync. */
  onKeys: () => Promise<void>;
}

/**
 * How keys reach an appservice. It syncs for them if it may, because Synapse leaves them out when it retries a
 * transaction: keys pushed while the bot is down are lost for good.
 */
export class AppserviceKeys implements KeyDelivery {
  readonly #stopping = new AbortController();
  #running: Promise<void> | undefined;
  #firstProbes: Promise<void> | undefined;
  #unanswered = 0;
  #syncRefused = false;

  constructor(private readonly options: Options) {
    options.encryption.dependOn(this);
  }

  start(): void {
    this.#running = this.options.isSender ? this.#probeUntilAnswered() : this.#syncForever();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
  }

  async pushed(transaction: unknown): Promise<void> {
    const { db, encryption, isSender, userId, deviceId } = this.options;
    if (!isSender) return;
    const update = keysInTransaction(transaction, userId, deviceId);
    await encryption.receive(update);
    if (update.toDevice.length > 0 && Object.keys(update.oneTimeKeys).length > 0)
      updateDevice(db, "keys_pushed", 1);
  }

  confirm(): Promise<void> {
    this.#firstProbes ??= this.#probeAtFirst();
    return this.#firstProbes;
  }

  problem(): string | undefined {
    if (this.#syncRefused) return SYNC_REFUSED;
    return this.#unanswered >= PROBES && this.isInDoubt() ? NOT_PUSHED : undefined;
  }

  /** No pushed key has ever arrived. */
  isInDoubt(): boolean {
    const { db, isSender } = this.options;
    return isSender && !this.#stopping.signal.aborted && !readDevice(db)?.keys_pushed;
  }

  async #probeAtFirst(): Promise<void> {
    while (this.#unanswered < PROBES && this.isInDoubt()) await this.#probe(SECOND);
  }

  async #probeUntilAnswered(): Promise<void> {
    await this.confirm();
    if (this.problem()) this.options.log.warn(NOT_PUSHED);
    while (this.isInDoubt()) await this.#probe(MINUTE);
  }

  /** No API tells whether keys are pushed, so the bot sends itself a to-device message. */
  async #probe(wait: number): Promise<void> {
    const { request, userId, deviceId } = this.options;
    const path = `${CLIENT_API}/sendToDevice/m.dummy/${randomUUID()}`;
    const sent = await this.#attempt(() =>
      request("PUT", path, { messages: { [userId]: { [deviceId]: {} } } }).catch(unlessFinal),
    );
    await this.#pause(wait);
    if (sent) this.#unanswered++;
  }

  async #syncForever(): Promise<void> {
    while (!this.#stopping.signal.aborted) {
      if (!(await this.#attempt(() => this.#sync()))) await this.#pause(2 * SECOND);
    }
  }

  async #sync(): Promise<void> {
    const { db, encryption, request, onKeys } = this.options;
    const since = readDevice(db)?.sync_token;
    const query = {
      filter: KEYS_ONLY,
      set_presence: "offline",
      ...(since && { since, timeout: String(30 * SECOND) }),
    };
    const response = await request("GET", `${CLIENT_API}/sync`, undefined, query).catch((error: unknown) => {
      this.#syncRefused = !since && isFinal(error);
      throw error;
    });
    this.#syncRefused = false;
    await encryption.receive(keysInSync(response));
    await db.write(() => updateDevice(db, "sync_token", position.parse(response).next_batch));
    await onKeys();
  }

  async #attempt(work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (err) {
      // Other parts report an outage and a full disk, once each.
      if (!isOutage(err) && !isStorageFailure(err))
        this.options.log.warn({ err }, "Cannot fetch encryption keys; trying again");
      return false;
    }
  }

  #pause(duration: number): Promise<void> {
    return sleep(duration, undefined, { signal: this.#stopping.signal }).catch(() => undefined);
  }
}
