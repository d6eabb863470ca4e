import { randomBytes } from "node:crypto";
import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { SECOND } from "../../base/time/clock.ts";
import type { MatrixConfig } from "../../config/matrix.ts";
import type { Registration } from "../../config/registration.ts";
import type { Db } from "../../db/db.ts";
import type { Request } from "../crypto/request.ts";
import { isRestored } from "../crypto/store/restore.ts";
import { Client } from "./client.ts";
import {
  HomeserverError,
  hasErrcode,
  isFinal,
  isOutage,
  unlessFinal,
  wasRejected,
} from "./homeserver-error.ts";
import { api, type Call, callHomeserver, type Endpoint } from "./http.ts";
import { explainRefusedLogin } from "./login-help.ts";
import { SessionStore } from "./session-store.ts";
import { localpartOf } from "./wire-event.ts";

export const PATIENCE = 3 * SECOND;
const DEVICE_NAME = "nudgeloop";
const identity = z.object({ user_id: z.string(), device_id: z.string().optional() });
const login = z.object({ access_token: z.string() });

interface Parts {
  db: Db;
  config: MatrixConfig;
  registration: Registration | undefined;
  signal: AbortSignal;
  /** A dead token was replaced. The homeserver may have dropped the device's keys with it. */
  onRenewed?: () => void;
  onLimited?: () => void;
}

/** Who the bot is to the homeserver: by password, by access token or as an appservice's user. */
export class Session {
  /** Known once `open` resolves. An access token or an older homeserver may offer none. */
  deviceId: string | undefined;
  /** Why the homeserver no longer takes the bot's credentials. */
  refusal: Refusal | undefined;
  /** How many requests have found the homeserver away. Each time, it may have been restarting. */
  outages = 0;
  readonly client: Client;
  /** For a call that someone is waiting on: it gives up after `PATIENCE`. */
  readonly impatientClient: Client;
  readonly #parts: Parts;
  readonly #store: SessionStore;
  readonly #endpoint: Endpoint;
  #token: string | undefined;
  #loggingIn: Promise<void> | undefined;

  constructor(parts: Parts) {
    const { db, config, registration, signal } = parts;
    this.#parts = parts;
    this.#store = new SessionStore(db);
    this.client = new Client(config.user_id, (call) => this.call(call));
    this.impatientClient = new Client(config.user_id, (call) => this.call({ ...call, timeout: PATIENCE }));
    this.#endpoint = { url: config.homeserver.replace(/\/+$/, ""), signal };
    const owner = this.#store.get("user_id");
    if (owner && owner !== config.user_id) {
      throw new Refusal(
        "conflict",
        `The data folder belongs to ${owner}, not to ${config.user_id}. Correct matrix.user_id, or choose another data_dir.`,
      );
    }
    this.#token = registration?.asToken ?? config.access_token ?? this.#store.get("access_token");
  }

  /** A `Refusal` means that the configuration is wrong. After any other error, try again. */
  async open(): Promise<void> {
    const { config, registration } = this.#parts;
    try {
      if (registration) await this.#openAsAppservice(registration);
      else if (config.password) await this.#openByPassword();
      else this.deviceId = await this.#whoAmI();
    } catch (error) {
      throw this.refusal ?? error;
    }
    this.#store.set("user_id", config.user_id);
  }

  /** One try, or two if the token had died. */
  async call(call: Call): Promise<unknown> {
    const token = this.#token;
    try {
      return await this.#call(call);
    } catch (error) {
      if (!hasErrcode(error, "M_UNKNOWN_TOKEN") || !this.#parts.config.password) throw error;
      if (token === this.#token) {
        this.#loggingIn ??= this.#logIn()
          .then(this.#parts.onRenewed)
          .finally(() => {
            this.#loggingIn = undefined;
          });
        await this.#loggingIn;
      }
      return this.#call(call);
    }
  }

  /** `call`, in the form that the encryption engine takes. */
  readonly request: Request = (method, path, body, query) => this.call({ method, path, body, query });

  async #call(call: Call): Promise<unknown> {
    const { config, registration } = this.#parts;
    const query = registration ? { ...call.query, ...this.#impersonation() } : call.query;
    try {
      const answer = await callHomeserver(this.#endpoint, { ...call, query }, this.#token);
      this.refusal = undefined;
      return answer;
    } catch (error) {
      if (isOutage(error) && !wasRejected(error)) this.outages++;
      if (hasErrcode(error, "M_LIMIT_EXCEEDED")) this.#parts.onLimited?.();
      if (hasErrcode(error, "M_UNKNOWN_TOKEN") && !config.password) this.#refuseToken();
      throw error;
    }
  }

  #impersonation(): Record<string, string> {
    const { user_id } = this.#parts.config;
    const device = this.deviceId;
    // Synapse before 1.141 knows only the unstable name.
    return device ? { user_id, device_id: device, "org.matrix.msc3202.device_id": device } : { user_id };
  }

  async #openByPassword(): Promise<void> {
    this.deviceId ??= await this.#ownDevice();
    if (!this.#token) await this.#logIn();
    await this.#whoAmI();
  }

  async #openAsAppservice({ asToken, isSender }: Registration): Promise<void> {
    const { user_id } = this.#parts.config;
    if (!isSender) {
      const username = localpartOf(user_id);
      const body = { type: "m.login.application_service", username, inhibit_login: true };
      // The user usually exists already. Any other refusal shows in the next call.
      await callHomeserver(this.#endpoint, { method: "POST", path: api`/register`, body }, asToken).catch(
        (error) => hasErrcode(error, "M_UNKNOWN_TOKEN") || unlessFinal(error),
      );
    }
    await this.#whoAmI().catch((error) => {
      if (!isFinal(error)) throw error;
      throw new Refusal(
        "forbidden",
        `The homeserver does not let this appservice act as ${user_id}. Check that namespaces.users in the registration matches it.`,
      );
    });
    const device = await this.#ownDevice();
    const body = { display_name: DEVICE_NAME };
    const made = await this.call({ method: "PUT", path: api`/devices/${device}`, body }).catch(unlessFinal);
    this.deviceId = made === undefined ? undefined : device;
  }

  /** Chosen and stored before the homeserver hears of it, so that a crash leaves no second device behind. */
  async #ownDevice(): Promise<string> {
    const { db, config } = this.#parts;
    const stored = this.#store.get("device_id");
    // After a restore, the old device's ratchets have moved on since the backup.
    if (stored && !isRestored(db)) return stored;
    if (config.password && this.#token) {
      await this.#call({ method: "POST", path: api`/logout`, body: {} }).catch(
        (error) => hasErrcode(error, "M_UNKNOWN_TOKEN") || unlessFinal(error),
      );
      this.#token = undefined;
    }
    const device = randomBytes(5).toString("hex").toUpperCase();
    db.transaction(() => {
      this.#store.delete("access_token");
      this.#store.set("device_id", device);
    });
    return device;
  }

  /** The SDK's `passwordLogin` cannot name a device, and the bot must stay on the one that its keys belong to. */
  async #logIn(): Promise<void> {
    // Trying a wrong password again and again could lock the account.
    if (this.refusal) throw new HomeserverError(401, "M_UNKNOWN_TOKEN");
    const { user_id, password } = this.#parts.config;
    const body = {
      type: "m.login.password",
      identifier: { type: "m.id.user", user: user_id },
      password,
      device_id: this.deviceId,
      initial_device_display_name: DEVICE_NAME,
    };
    try {
      const answer = await callHomeserver(this.#endpoint, { method: "POST", path: api`/login`, body });
      this.#token = login.parse(answer).access_token;
      this.#store.set("access_token", this.#token);
    } catch (error) {
      if (!isFinal(error)) throw error;
      this.refusal = await explainRefusedLogin(this.#endpoint, user_id, error);
      throw new HomeserverError(401, "M_UNKNOWN_TOKEN");
    }
  }

  #refuseToken(): void {
    this.refusal = new Refusal(
      "unauthorized",
      this.#parts.registration
        ? "The homeserver does not know the registration's as_token. List the file under app_service_config_files, and restart the homeserver."
        : "The homeserver does not accept matrix.access_token: it is wrong, expired or revoked. Put a new one there, then start again.",
    );
  }

  async #whoAmI(): Promise<string | undefined> {
    const { user_id, device_id } = identity.parse(await this.client.getWhoAmI());
    if (user_id === this.#parts.config.user_id) return device_id;
    throw new Refusal("invalid", `These credentials belong to ${user_id}. Correct matrix.user_id.`);
  }
}
