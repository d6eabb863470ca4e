import type { Command } from "commander";
import { count } from "../base/text.ts";
import type { Backup } from "../transfer/backup/backup.ts";
import { print, sharedOptions, subcommand } from "./subcommand.ts";

export const backupCommand = subcommand(
  "backup",
  "copy the database, with its keys; the bot can keep running",
)
  .argument("<file>", "a new private file")
  .option("--force", "replace the file if it exists")
  .action(async (path: string, { force }: { force?: boolean }, command: Command) => {
    const { loadConfig } = await import("../config/load.ts");
    const { backUp } = await import("../transfer/backup/backup.ts");

    const shared = sharedOptions(command);
    print(shared, await backUp(loadConfig(shared.config).data_dir, { path, force }, Date.now), describe);
  });

function describe({ file, nudges, bytes }: Backup): string {
  return [
    `Wrote and checked ${file}: ${count(nudges, "nudge")}, ${(bytes / 1e6).toFixed(1)} MB.`,
    "It holds the bot's login and encryption keys, so keep it as you would a password.",
  ].join("\n");
}
