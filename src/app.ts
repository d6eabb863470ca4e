import type { FastifyInstance } from "fastify";
import { Webhooks } from "./api/hooks/webhooks.ts";
import { createOperations } from "./api/operations/index.ts";
import { Recipients } from "./api/recipients.ts";
import { createServer } from "./api/server.ts";
import type { Log } from "./base/log.ts";
import { Refusal } from "./base/refusal.ts";
import { Chat } from "./chat/chat.ts";
import { createCommands } from "./chat/commands/index.ts";
import type { Config } from "./config/schema.ts";
import { openDataFolder } from "./db/open.ts";
import { Features } from "./features.ts";
import type { EventHandler } from "./matrix/events.ts";
import { Matrix } from "./matrix/matrix.ts";
import { readCounts } from "./nudges/counts.ts";

/** Timed work is looked for, not scheduled, so that a jump of the clock or a long sleep misses none. */
const TICK_MILLISECONDS = 500;

export interface Doors {
  handle: EventHandler;
  server: FastifyInstance;
}

/** Chat and HTTP over the features. `link` is all that they need of the homeserver. */
export function createDoors(features: Features, link: Pick<Matrix, "status" | "resolve">): Doors {
  const { db, outbox, rooms, directives } = features;
  const chat = new Chat({ ...features, commands: createCommands({ ...features, link }) });
  const recipients = new Recipients((address) => link.resolve(address));
  const server = createServer({
    ...features,
    operations: createOperations({
      ...features,
      recipients,
      directivesPrompt: (token, actor) => directives.prompt(token, actor),
    }),
    webhooks: new Webhooks({ ...features, recipients }),
    health: () => link.status(),
    readings: () => ({ ...readCounts(db), outboxDepth: outbox.depth(), rooms: rooms.count() }),
  });
  const handle: EventHandler = (event) => {
    features.handle(event, event.kind === "message" && chat.isCommand(event));
    chat.handle(event);
  };
  return { handle, server };
}

export interface App {
  start(): Promise<void>;
  /** Safe after a `start` that failed. */
  stop(): Promise<void>;
}

export function createApp(config: Config, log: Log): App {
  const data = openDataFolder(config.data_dir);
  const features = new Features({ db: data.db, clock: Date.now, config, log });
  const matrix: Matrix = new Matrix({ ...features, handle: (event) => doors.handle(event) });
  const doors = createDoors(features, matrix);
  let ticker: NodeJS.Timeout | undefined;
  return {
    async start(): Promise<void> {
      await features.skills.start();
      await matrix.start();
      const url = await listen(doors.server, config.http);
      ticker = setInterval(() => features.runDue(), TICK_MILLISECONDS);
      log.info({ url, user: config.matrix.user_id }, "Listening");
    },
    async stop(): Promise<void> {
      clearInterval(ticker);
      await doors.server.close();
      await Promise.all([matrix.stop(), features.skills.stop()]);
      data.close();
    },
  };
}

async function listen(server: FastifyInstance, { host, port }: Config["http"]): Promise<string> {
  return server.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
    if (!error.syscall) throw error;
    throw new Refusal(
      "invalid",
      `Cannot listen on ${host}:${port} (${error.code}). Change http.host or http.port.`,
    );
  });
}
