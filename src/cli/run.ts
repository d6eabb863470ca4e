import { once } from "node:events";
import { sharedOptions, subcommand } from "./subcommand.ts";

export const runCommand = subcommand("run", "run the bot").action(async (_options, command) => {
  const stopping = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  const [{ loadConfig }, { createLog }, { createApp }] = await Promise.all([
    import("../config/load.ts"),
    import("../base/log.ts"),
    import("../app.ts"),
  ]);
  const config = loadConfig(sharedOptions(command).config);
  const log = await createLog(config.log_level);
  const app = createApp(config, log);
  try {
    await app.start();
    await stopping;
    log.info("Stopping");
  } finally {
    await app.stop();
  }
});
