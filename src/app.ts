import type { FastifyInstance } from "fastify";
import { HOUR } from "./base/clock.ts";
import type { Log } from "./base/log.ts";
import { Refusal } from "./base/refusal.ts";
import type { Config } from "./config/schema.ts";
import { openDataFolder } from "./db/open.ts";
import { createDoors } from "./doors.ts";
import { Features } from "./features.ts";
import { Matrix } from "./matrix/matrix.ts";

/** Timed work is looked for, not scheduled, so that a jump of the clock or a long sleep misses none. */
const TICK_MILLISECONDS = 500;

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
  let scrubber: NodeJS.Timeout | undefined;
  return {
    async start(): Promise<void> {
      await features.skills.start();
      await matrix.start();
      const url = await listen(doors.server, config.http);
      ticker = setInterval(() => features.runDue(), TICK_MILLISECONDS);
      scrubber = setInterval(() => data.db.scrub(), HOUR);
      log.info({ url, user: config.matrix.user_id }, "Listening");
    },
    async stop(): Promise<void> {
      clearInterval(ticker);
      clearInterval(scrubber);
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
