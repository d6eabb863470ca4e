import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { sharedOptions, subcommand } from "./subcommand.ts";

export const runCommand = subcommand("run", "run the bot").action(async (_options, command) => {
  // V8 would trade about 50 MB for a little speed, and a bot that mostly waits is better off small.
  setFlagsFromString("--optimize-for-size");
  // Optimising the encryption engine's large, lukewarm functions takes up to 30 MB that never come back.
  setFlagsFromString("--wasm-tiering-budget=200000000");
  const stopping = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  const [{ loadConfig }, { createLog }, { createApp }] = await Promise.all([
    import("../config/load.ts"),
    import("../base/log.ts"),
    import("../app.ts"),
  ]);
  const config = loadConfig(sharedOptions(command).config);
  // A log that cannot be written loses lines, and must not stop the bot.
  process.stdout.removeAllListeners("error").on("error", () => {});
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
