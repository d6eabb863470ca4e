import { ok } from "node:assert";
import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import type { EventId, Recipient, RoomId, UserId } from "../../src/base/ids.ts";
import { parseConfig } from "../../src/config/load.ts";
import { openDataFolder } from "../../src/db/open.ts";
import { createFeatures, type Features } from "../../src/features.ts";
import { createInterfaces, type Interfaces } from "../../src/interfaces.ts";
import type { MatrixEvent } from "../../src/matrix/events.ts";
import type { Queued } from "../../src/matrix/send/outbox.ts";
import { paginate } from "../../src/matrix/send/paging.ts";
import type { Draft } from "../../src/nudges/nudge.ts";
import { runDue } from "../../src/runtime.ts";
import { Client } from "./client.ts";
import { newEventId } from "./history.ts";

const BOT: UserId = "@bot:bench";
const PERSON: UserId = "@person:bench";
const ROOM: RoomId = "!direct";

export interface Shown {
  id: EventId;
  body: string;
}

/** The bot above its Matrix layer, in this process, with one person's direct chat. Its database is on the disk. */
export class BareBot {
  readonly token = randomUUID();
  readonly features: Features;
  url = "";
  client = new Client("");
  readonly #interfaces: Interfaces;
  readonly #closeData: () => void;
  #skipped = 0;
  #position = 0;

  private constructor(readonly folder: string) {
    const config = parseConfig(
      {
        matrix: { homeserver: "http://127.0.0.1:1", user_id: BOT, password: randomUUID() },
        admins: [PERSON],
        timezone: "UTC",
        http: { tokens: [{ name: "bench", token: this.token, default_to: PERSON }] },
      },
      join(folder, "config.yaml"),
    );
    const { db, close } = openDataFolder(config.data_dir);
    this.#closeData = close;
    const clock = (): number => Date.now() + this.#skipped;
    this.features = createFeatures({ db, clock, config, log: pino({ level: "error" }) });
    this.#interfaces = createInterfaces(this.features, {
      status: () => ({ healthy: true, mode: "bot", encryption: "on" }),
      resolve: async (address) => address as Recipient,
    });
    const { rooms } = this.features;
    rooms.apply(ROOM, { type: "m.room.create", state_key: "", content: {}, sender: PERSON });
    for (const user of [BOT, PERSON])
      rooms.apply(ROOM, {
        type: "m.room.member",
        state_key: user,
        content: { membership: "join" },
        sender: user,
      });
    rooms.setDm(PERSON, ROOM);
  }

  static async start(parent: string): Promise<BareBot> {
    const bot = new BareBot(mkdtempSync(join(parent, "bot-")));
    bot.url = await bot.#interfaces.server.listen({ host: "127.0.0.1", port: 0 });
    bot.client = new Client(bot.url, bot.token);
    bot.say("!quiet off");
    bot.deliver();
    return bot;
  }

  async close(): Promise<void> {
    await this.#interfaces.server.close();
    this.#closeData();
  }

  /** For the bodies and headers that `client` cannot send. */
  async post(
    path: string,
    body: string | Buffer | FormData,
    more: Record<string, string> = {},
  ): Promise<void> {
    const headers = { authorization: `Bearer ${this.token}`, ...more };
    const response = await fetch(this.url + path, { method: "POST", body, headers });
    ok(response.ok, await response.text());
  }

  /** Stores a nudge without a request, to build up a history. */
  submit(fields: Partial<Draft>): void {
    const { db, nudges } = this.features;
    db.transaction(() => nudges.submit({ source: "bench", kind: "nudge", to: PERSON, ...fields } as Draft));
  }

  say(text: string, replyTo?: EventId): void {
    this.#happen(PERSON, { kind: "message", text, replyTo, addressed: false, notice: false, live: true });
  }

  react(target: EventId, key: string): void {
    this.#happen(PERSON, { kind: "reaction", target, key });
  }

  /** Skips so much time, does what has come due, and renders all that waits as if the homeserver took it. */
  deliver(milliseconds = 0): Shown[] {
    const { db, outbox } = this.features;
    this.#skipped += milliseconds;
    while (runDue(this.features));
    const shown: Shown[] = [];
    while (outbox.depth() > 0)
      shown.push(...db.transaction(() => outbox.waiting().flatMap((queued) => this.#send(queued) ?? [])));
    return shown;
  }

  #send(queued: Queued): Shown | undefined {
    const { outbox, composer, fileMessages } = this.features;
    const { messageId } = queued;
    if (messageId) fileMessages.fileOf(messageId)?.read();
    const content = outbox.prepare(queued, (each) => composer.compose(each));
    if (!content) return undefined;
    const pages = [...paginate(content.markdown)];
    const id = newEventId();
    outbox.remove(queued.id);
    if (messageId) this.#interfaces.handle({ kind: "delivered", messageId, room: ROOM, id });
    if (!content.replaces) this.#happen(BOT, { kind: "echo", id, about: content.about });
    return { id, body: content.file?.name ?? pages.map(({ body }) => body).join("\n") };
  }

  #happen(sender: UserId, fields: Partial<MatrixEvent>): void {
    const { db, clock } = this.features;
    const event = {
      id: newEventId(),
      room: ROOM,
      sender,
      at: clock(),
      position: ++this.#position,
      ...fields,
    };
    db.transaction(() => this.#interfaces.handle(event as MatrixEvent));
  }
}
