import { ClientEvent, createClient, type MatrixClient, MatrixEvent } from "matrix-js-sdk";
import { OnlySignedDevicesIsolationMode } from "matrix-js-sdk/lib/crypto-api/index.js";
import { logger as globalLogger, type Logger } from "matrix-js-sdk/lib/logger.js";
import { type Account, type Homeserver, register, unique } from "./homeserver.ts";
import { Person, type RoomEvent } from "./person.ts";
import { until } from "./until.ts";

// matrix-js-sdk uses this, and Node 20 lacks it.
Promise.withResolvers ??= () => {
  const resolvers = {};
  const promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return { promise, ...resolvers };
};

const ignore = (): void => {};
const silent: Logger = {
  trace: ignore,
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  getChild: () => silent,
};
globalLogger.methodFactory = () => ignore;
globalLogger.rebuild();

/**
 * A person on Element Web's own SDK. Their device is cross-signed, and it neither shares keys with nor reads
 * from a device that is not. Call `close` at the end.
 */
export class EncryptedPerson extends Person {
  readonly #client: MatrixClient;
  readonly #decrypted = new Map<string, RoomEvent>();

  private constructor(server: Homeserver, account: Account) {
    super(server, account);
    const { userId, accessToken, deviceId } = account;
    this.#client = createClient({ baseUrl: server.url, userId, accessToken, deviceId, logger: silent });
    // The SDK never clears a request's timer, which would keep the process alive for two minutes after `close`.
    const { http } = this.#client;
    const request = http.authedRequest.bind(http);
    http.authedRequest = (method, path, query, body, options) =>
      request(method, path, query, body, { ...options, localTimeoutMs: undefined });
  }

  static override async register(server: Homeserver, name: string): Promise<EncryptedPerson> {
    return EncryptedPerson.start(server, await register(server, unique(name)));
  }

  /** For an account that has not used encryption before. */
  static async start(server: Homeserver, account: Account): Promise<EncryptedPerson> {
    const person = new EncryptedPerson(server, account);
    const client = person.#client;
    await client.initRustCrypto({ useIndexedDB: false });
    client.getCrypto()?.setDeviceIsolationMode(new OnlySignedDevicesIsolationMode());
    const synced = new Promise((resolve) => client.once(ClientEvent.Sync, resolve));
    await client.startClient();
    await synced;
    await client
      .getCrypto()
      ?.bootstrapCrossSigning({ authUploadDeviceSigningKeys: async (upload) => void (await upload(null)) });
    return person;
  }

  override async send(room: string, type: string, content: object): Promise<string> {
    await this.#catchUp(room);
    return (await this.#client.sendEvent(room, type, content)).event_id;
  }

  override async timeline(room: string): Promise<RoomEvent[]> {
    return Promise.all((await super.timeline(room)).map((event) => this.#decrypt(event)));
  }

  /** Makes the next message start a new Megolm session, as `/discardsession` does. */
  async discardSession(room: string): Promise<void> {
    await this.#client.getCrypto()?.forceDiscardSession(room);
  }

  /** Waits until this client has heard of the user's cross-signed device, and so will share keys with it. */
  async waitForDevice(user: string, device: string): Promise<void> {
    await until(`${device} to be cross-signed`, async () => {
      const status = await this.#client.getCrypto()?.getDeviceVerificationStatus(user, device);
      return status?.signedByOwner;
    });
  }

  override async close(): Promise<void> {
    this.#client.stopClient();
  }

  /** A person writes only once their client shows the room as it is. */
  async #catchUp(room: string): Promise<void> {
    const { chunk } = await this.call("GET", `/rooms/${room}/messages?dir=b&limit=1`);
    const [{ event_id, origin_server_ts }] = chunk;
    await until("the client to sync", () => {
      const shown = this.#client.getRoom(room);
      // In a busy room, that event can fall into a gap between two syncs.
      return shown && (shown.findEventById(event_id) || shown.getLastActiveTimestamp() > origin_server_ts);
    });
  }

  async #decrypt(raw: RoomEvent): Promise<RoomEvent> {
    // A redacted event keeps its type and loses its content.
    if (raw.type !== "m.room.encrypted" || !raw.content.ciphertext) return raw;
    const known = this.#decrypted.get(raw.event_id);
    if (known) return known;
    const event = new MatrixEvent(raw);
    await this.#client.decryptEventIfNeeded(event);
    if (event.isDecryptionFailure()) {
      return { ...raw, encrypted: true, content: { ...raw.content, failure: event.decryptionFailureReason } };
    }
    const clear = { ...raw, encrypted: true, type: event.getType(), content: event.getOriginalContent() };
    this.#decrypted.set(raw.event_id, clear);
    return clear;
  }
}
