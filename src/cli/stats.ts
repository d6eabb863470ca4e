import { percent } from "../base/text.ts";
import type { ClassStats } from "../client/types.ts";
import { connectToBot } from "./bot-api.ts";
import { print, sharedOptions, subcommand, tokenOption } from "./subcommand.ts";

const COUNTS = [
  "accepted",
  "dismissed",
  "irrelevant",
  "ignored",
  "pending",
  "not_sent",
  "total_all_time",
] as const;

interface Options {
  recipient?: string;
  room?: string;
  token?: string;
}

function table({ stats }: { stats: ClassStats[] }): string {
  if (stats.length === 0) return "No nudges yet. A token without the admin scope sees only what it sent.";
  const width = Math.max("class".length, ...stats.map((row) => row.action_class.length));
  const headings = ["chance", ...COUNTS];
  const line = (name: string, cells: (string | number)[]): string =>
    [
      name.padEnd(width),
      ...cells.map((cell, index) => String(cell).padStart(headings[index]?.length ?? 0)),
    ].join("  ");
  const rows = stats.map((row) =>
    line(row.action_class, [percent(row.accept_prob), ...COUNTS.map((key) => row[key])]),
  );
  return [line("class", headings), ...rows].join("\n");
}

export const statsCommand = subcommand("stats", "show how each class is received, from the running bot")
  .option("--recipient <id>", "only this person's or room's nudges")
  .option("--room <room>", "only nudges in this room, by id or alias")
  .addOption(tokenOption())
  .action(async ({ token, ...filter }: Options, command) => {
    const shared = sharedOptions(command);
    const bot = await connectToBot({ config: shared.config, token });
    print(shared, await bot.stats(filter), table);
  });
