import { Command } from "commander";
import { VERSION } from "../base/version.ts";
import { backtestCommand } from "./backtest.ts";
import { encryptionCommand } from "./encryption.ts";
import { mcpCommand } from "./mcp.ts";
import { mineCommand } from "./mine.ts";
import { runCommand } from "./run.ts";
import { sendCommand } from "./send.ts";
import { skillsSubcommand } from "./skills.ts";
import { statsCommand } from "./stats.ts";

const SUBCOMMANDS = [
  runCommand,
  sendCommand,
  statsCommand,
  mcpCommand,
  skillsSubcommand,
  encryptionCommand,
  backtestCommand,
  mineCommand,
];

export function createProgram(): Command {
  const program = new Command("nudgeloop")
    .description("A Matrix bot that sends nudges and learns which ones each person wants.")
    .version(VERSION)
    .option("-c, --config <file>", "the configuration file", "config.yaml")
    .option("--json", "print JSON");
  for (const subcommand of SUBCOMMANDS) program.addCommand(subcommand);
  return program;
}
