import { setMaxListeners } from "node:events";
import { SECOND } from "../base/clock.ts";
import type { Recipient, RoomAlias, UserId } from "../base/ids.ts";
import { Refusal } from "../base/refusal.ts";
import { loadRegistration, type Registration } from "../config/registration.ts";
import type { Config } from "../config/schema.ts";
import { isStorageFailure } from "../db/db.ts";
import { Contact } from "./wire/contact.ts";
import { Directory } from "./wire/directory.ts";
import { type Ledger, type LedgerDependencies, openLedger } from "./wire/ledger.ts";
import { Link } from "./wire/link.ts";
import { Listener } from "./wire/listener.ts";
import { Session } from "./wire/session.ts";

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
  readonly #deps: Ledger & { session: Session; registration: Registration | undefined; signal: AbortSignal };
  readonly #contact: Contact;
  readonly #directory: Directory;
  #listener: Listener | undefined;
  #link: Link | undefined;
  #running: Promise<void> | undefined;
  #ticker: NodeJS.Timeout | undefined;

  constructor(deps: LedgerDependencies & { config: Config }) {
    const { matrix } = deps.config;
    const { signal } = this.#stopping;
    // Every request under way listens to it.
    setMaxListeners(0, signal);
    const registration = matrix.appservice && loadRegistration(matrix.appservice, matrix.user_id);
    const onRenewed = (): void => this.#link?.republish();
    const session = new Session({ db: deps.db, config: matrix, registration, signal, onRenewed });
    this.#deps = { ...openLedger(deps), session, registration, signal };
    this.#contact = new Contact(this.#deps);
    this.#directory = new Directory(this.#deps);
  }

  /** Refuses wrong credentials. If the homeserver is down it resolves, and keeps trying in the background. */
  async start(): Promise<void> {
    const { registration, log, session, signal } = this.#deps;
    let connected: Promise<Link>;
    if (registration) {
      const listener = new Listener({
        log,
        registration,
        receive: async (events, body) => (await connected).receive(events, body),
      });
      await listener.listen();
      this.#listener = listener;
    }
    const firstTry = session.open();
    connected = this.#connect(firstTry);
    this.#running = connected
      .then((link) => this.#stayConnected(link))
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
    this.#listener?.close();
    if (this.#link) await atMost(STOP_PATIENCE, this.#link.sender.stop());
    this.#stopping.abort();
    await this.#running;
    clearInterval(this.#ticker);
    await this.#link?.close();
    this.#link = undefined;
  }

  /**
   * Refuses an unknown user or alias, and a room that the bot is not in. If `member` has only just come
   * into the room, it waits until `Rooms` knows that too.
   */
  resolve(address: Recipient | RoomAlias, member?: UserId): Promise<Recipient> {
    return this.#directory.resolve(address, member);
  }

  status(): MatrixStatus {
    const { session, registration } = this.#deps;
    const problem = session.refusal?.message ?? this.#contact.problem;
    return {
      healthy: problem === undefined,
      mode: registration ? "appservice" : "bot",
      lastContact: this.#contact.lastAt,
      problem,
      encryption: this.#link?.describeEncryption() ?? "not started",
    };
  }

  async #connect(firstTry: Promise<void>): Promise<Link> {
    const { session } = this.#deps;
    const tries = [firstTry];
    await this.#contact.persist(() => tries.pop() ?? session.open());
    const link = await this.#contact.persist(() => Link.open(this.#deps));
    this.#link = link;
    await this.#contact.persist(() => link.catchUp());
    return link;
  }

  async #stayConnected(link: Link): Promise<void> {
    const { moves, intake, signal, log } = this.#deps;
    const runDue = (): void => {
      try {
        link.joiner.runDue();
        link.sender.runDue();
        // No key can come during an outage.
        if (!this.#contact.problem) intake.reportLocked();
      } catch (error) {
        // The storage watch reports a full disk once.
        if (isStorageFailure(error)) return;
        log.error({ err: error }, "Waiting messages and invites could not be looked after");
      }
    };
    moves.onAdded(runDue);
    this.#ticker = setInterval(runDue, SECOND);
    link.sender.resume();
    runDue();
    while (!signal.aborted) {
      await this.#contact.persist(() => link.keepInTouch(!this.#contact.problem));
      if (this.#contact.problem) link.sender.resume();
      this.#contact.made();
    }
  }
}

async function atMost(patience: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise((resolve) => {
    timer = setTimeout(resolve, patience);
  });
  await Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}
