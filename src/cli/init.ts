import { Option } from "commander";
import { DEFAULT_ADDRESS } from "../config/address.ts";
import type { Flags } from "./init/interview.ts";
import { print, sharedOptions, subcommand } from "./subcommand.ts";

export const initCommand = subcommand("init", "write a configuration, asking for what the options leave out")
  .option("--user <id>", "the bot's account, such as @nudgeloop:example.org")
  .option("--admin <id>", "your own account")
  .option("--homeserver <url>", "where the client API is (default: found by .well-known)")
  .addOption(new Option("--password <secret>", "the bot's password").env("NUDGELOOP_PASSWORD"))
  .addOption(
    new Option("--access-token <secret>", "instead of a password")
      .env("NUDGELOOP_ACCESS_TOKEN")
      .conflicts("password"),
  )
  .addOption(
    new Option("--appservice [url]", "also write registration.yaml; the homeserver reaches the bot at url")
      .preset("http://127.0.0.1:8441")
      .conflicts(["password", "accessToken"]),
  )
  .option("--timezone <zone>", "such as Europe/Berlin (default: this host's)")
  .option("--port <number>", "of the HTTP API", String(DEFAULT_ADDRESS.port))
  .option("--no-check", "do not try the homeserver or the login")
  .option("--force", "replace files that exist")
  .action(async (flags: Flags & { force?: boolean }, command) => {
    const [{ dataFolderOf, planFiles, writeFiles }, { interview }, { nextSteps }] = await Promise.all([
      import("./init/files.ts"),
      import("./init/interview.ts"),
      import("./init/next-steps.ts"),
    ]);
    const shared = sharedOptions(command);
    const paths = planFiles(shared.config, flags);
    const { answers, needsReset } = await interview(flags, dataFolderOf(shared.config));
    const written = await writeFiles(paths, answers);
    print(shared, { ...written, needs_encryption_reset: needsReset }, () =>
      nextSteps(answers, written, needsReset),
    );
  });
