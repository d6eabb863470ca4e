import { Command } from "commander";
import { VERSION } from "../base/version.ts";
import { backtestCommand } from "./backtest.ts";
import { backupCommand } from "./backup.ts";
import { doctorCommand } from "./doctor.ts";
import { encryptionCommand } from "./encryption.ts";
import { exportCommand } from "./export.ts";
import { healthCommand } from "./health.ts";
import { importCommand } from "./import.ts";
import { initCommand } from "./init.ts";
import { mcpCommand } from "./mcp.ts";
import { mineCommand } from "./mine.ts";
import { restoreCommand } from "./restore.ts";
import { runCommand } from "./run.ts";
import { sendCommand } from "./send.ts";
import { skillsSubcommand } from "./skills.ts";
import { statsCommand } from "./stats.ts";

const SUBCOMMANDS = [
  initCommand,
  runCommand,
  doctorCommand,
  healthCommand,
  sendCommand,
  statsCommand,
  mcpCommand,
  skillsSubcommand,
  importCommand,
  exportCommand,
  backupCommand,
  restoreCommand,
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
