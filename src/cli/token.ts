import type { Command } from "commander";
import type { NewToken, TokenList } from "../api/operations/tokens.ts";
import { lines } from "../base/text.ts";
import { connectToBot } from "./bot-api.ts";
import { print, sharedOptions, subcommand, tokenOption } from "./subcommand.ts";

async function call<Answer>(command: Command, path: string, body?: object): Promise<Answer> {
  const bot = await connectToBot({ config: sharedOptions(command).config, token: command.opts().token });
  return bot.call<Answer>(path, body);
}

function table({ tokens }: TokenList): string {
  const rows = tokens.map(({ name, default_to, created_at }) => ({
    name,
    to: default_to ?? "-",
    origin: created_at ? `added ${created_at.slice(0, 10)}` : "in the configuration",
  }));
  const width = (column: "name" | "to"): number => Math.max(...rows.map((row) => row[column].length));
  return lines(
    ...rows.map(
      ({ name, to, origin }) => `${name.padEnd(width("name"))}  ${to.padEnd(width("to"))}  ${origin}`,
    ),
  );
}

const add = subcommand("add", "make a token, which works at once")
  .argument("<name>", "such as doorbell")
  .option("--to <recipient...>", "all whom it may nudge; the first is its default (default: your token's)")
  .addOption(tokenOption())
  .action(async (name: string, { to }: { to?: string[] }, command: Command) => {
    print(sharedOptions(command), await call<NewToken>(command, "/v1/tokens", { name, to }), (added) =>
      lines(
        `Added ${added.name}, which may nudge ${added.to.join(", ")}. Its secret cannot be shown again.`,
        `token: ${added.token}`,
        `webhook: ${added.hook_url}`,
      ),
    );
  });

const list = subcommand("list", "show the tokens, without their secrets")
  .addOption(tokenOption())
  .action(async (_options, command: Command) => {
    print(sharedOptions(command), await call<TokenList>(command, "/v1/tokens"), table);
  });

const remove = subcommand("remove", "end a token that was added, and cancel what it has waiting")
  .argument("<name>")
  .addOption(tokenOption())
  .action(async (name: string, _options, command: Command) => {
    const answer = await call(command, `/v1/tokens/${encodeURIComponent(name)}/remove`, {});
    print(sharedOptions(command), answer, () => `Removed ${name}.`);
  });

export const tokenCommand = subcommand("token", "add and remove tokens through the running bot")
  .addCommand(add)
  .addCommand(list)
  .addCommand(remove);
