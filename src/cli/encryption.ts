import type { Recovery } from "../matrix/crypto/recovery.ts";
import { print, sharedOptions, subcommand } from "./subcommand.ts";

function describe({ device, replaced }: Recovery): string {
  return replaced
    ? `The account has a new cross-signing identity, and the bot's device ${device} is signed with it. People's clients will say that the bot's identity changed.`
    : `The bot's device ${device} is cross-signed, so nothing was changed. To replace the identity anyway, add --force.`;
}

const reset = subcommand("reset", "replace the account's cross-signing identity; stop the bot first")
  .option("--force", "also if the bot's device is cross-signed already")
  .action(async ({ force = false }: { force?: boolean }, command) => {
    const [{ loadConfig }, { createLog }, { openDataFolder }, { resetIdentity }] = await Promise.all([
      import("../config/load.ts"),
      import("../base/log.ts"),
      import("../db/open.ts"),
      import("../matrix/crypto/recovery.ts"),
    ]);
    const shared = sharedOptions(command);
    const { matrix, data_dir } = loadConfig(shared.config);
    const password = process.env.NUDGELOOP_PASSWORD || matrix.password;
    const log = await createLog("silent");
    const folder = openDataFolder(data_dir);
    try {
      print(shared, await resetIdentity({ db: folder.db, log, config: matrix, password, force }), describe);
    } finally {
      folder.close();
    }
  });

export const encryptionCommand = subcommand("encryption", "recover from lost encryption keys").addCommand(
  reset,
);
