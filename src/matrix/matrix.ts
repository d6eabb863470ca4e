import { setMaxListeners } from "node:events";
import { atMost } from "../base/at-most.ts";
import type { Recipient, RoomAlias, UserId } from "../base/ids.ts";
import { Refusal } from "../base/refusal.ts";
import { SECOND } from "../base/time/clock.ts";
import { loadRegistration, type Registration } from "../config/registration.ts";
import type { Config } from "../config/schema.ts";
import { isStorageFailure } from "../db/db.ts";
import { noteRateLimit } from "./client/rate-limit-record.ts";
import { Session } from "./client/session.ts";
import { Connection } from "./connection.ts";
import { ConnectionHealth } from "./connection-health.ts";
import { Listener } from "./receive/listener.ts";
import { openRecords, type Records, type RecordsDependencies } from "./records.ts";
import { Directory } from "./rooms/directory.ts";

/** How long `start` waits to hear whether the credentials are right. */
const START_PATIENCE = 5 * SECOND;
/** How long `stop` lets sends finish. Those that do not are looked for after the next start. */
const STOP_PATIENCE = SECOND;

export interface MatrixStatus {
  healthy: boolean;
  mode: "bot" | "appservice";
  lastContact?: number;
  problem?: string;
  encryption: string;
}

/** The connection to the homeserver: events come out through `handle`, and the outbox is sent. */
export class Matrix {
  readonly #stopping = new AbortController();
  readonly #parts: Records & {
    session: Session;
    registration: Registration | undefined;
    signal: AbortSignal;
  };
  readonly #health: ConnectionHealth;
  readonly #directory: Directory;
  #listener: Listener | undefined;
  #connection: Connection | undefined;
  #running: Promise<void> | undefined;
  /** Set while the bot has caught up, and has not been stopped. */
  #active: Connection | undefined;

  constructor(parts: RecordsDependencies & { config: Config }) {
    const { matrix } = parts.config;
    const { signal } = this.#stopping;
    // Every request under way listens to it.
    setMaxListeners(0, signal);
    const registration = matrix.appservice && loadRegistration(matrix.appservice, matrix.user_id);
    const onRenewed = (): void => this.#connection?.republish();
    const onLimited = (): void => noteRateLimit(parts);
    const session = new Session({ db: parts.db, config: matrix, registration, signal, onRenewed, onLimited });
    this.#parts = { ...openRecords(parts), session, registration, signal };
    this.#health = new ConnectionHealth(this.#parts);
    this.#directory = new Directory(this.#parts);
  }

  /** Refuses wrong credentials. If the homeserver is down it resolves, and keeps trying in the background. */
  async start(): Promise<void> {
    const { registration, log, session, signal } = this.#parts;
    let connected: Promise<Connection>;
    if (registration) {
      const listener = new Listener({
        log,
        registration,
        receive: async (events) => (await connected).receive(events),
      });
      await listener.listen();
      this.#listener = listener;
    }
    const firstTry = session.open();
    connected = this.#connect(firstTry);
    this.#running = connected
      .then((connection) => this.#stayConnected(connection))
      .catch((error) => {
        if (!signal.aborted) throw error;
      });
    try {
      await atMost(START_PATIENCE, firstTry);
    } catch (error) {
      if (!(error instanceof Refusal)) return;
      await this.stop();
      throw error;
    }
  }

  async stop(): Promise<void> {
    this.#active = undefined;
    this.#listener?.close();
    if (this.#connection) await atMost(STOP_PATIENCE, this.#connection.sendQueue.stop());
    this.#stopping.abort();
    await this.#running;
    await this.#connection?.close();
    this.#connection = undefined;
  }

  /**
   * Refuses an unknown user or alias, and a room that the bot is not in. If `member` has only just come
   * into the room, it waits until `Rooms` knows that too.
   */
  resolve(address: Recipient | RoomAlias, member?: UserId): Promise<Recipient> {
    return this.#directory.resolve(address, member);
  }

  /** Retries the joins that are owed, looks for missed events, and looks after the messages that wait for keys. */
  tick(): void {
    try {
      this.#active?.joiner.runDue();
      this.#active?.federationBackfill.runDue();
      // No key can come during an outage.
      if (!this.#active || this.#health.problem) return;
      this.#parts.dispatcher.reportUnableToDecrypt();
      this.#active.unreadable.checkAll();
    } catch (error) {
      // The storage watch reports a full disk once.
      if (!isStorageFailure(error))
        this.#parts.log.error({ err: error }, "Invites and late keys could not be looked after");
    }
  }

  status(): MatrixStatus {
    const { session, registration } = this.#parts;
    const problem = session.refusal?.message ?? this.#health.problem;
    return {
      healthy: problem === undefined,
      mode: registration ? "appservice" : "bot",
      lastContact: this.#health.lastAt,
      problem,
      encryption: this.#connection?.describeEncryption() ?? "not started",
    };
  }

  async #connect(firstTry: Promise<void>): Promise<Connection> {
    const { session } = this.#parts;
    const tries = [firstTry];
    await this.#health.persist(() => tries.pop() ?? session.open());
    const connection = await this.#health.persist(() => Connection.open(this.#parts));
    this.#connection = connection;
    await this.#health.persist(() => connection.catchUp());
    return connection;
  }

  async #stayConnected(connection: Connection): Promise<void> {
    const { moves, signal } = this.#parts;
    this.#active = connection;
    moves.onAdded(() => this.tick());
    connection.sendQueue.resume();
    this.tick();
    while (!signal.aborted) {
      await this.#health.persist(() => connection.keepInTouch(!this.#health.problem));
      if (this.#health.problem) connection.sendQueue.resume();
      this.#health.made();
    }
  }
}
