import { once } from "node:events";
import { Command, Option } from "commander";
import { Refusal } from "../base/refusal.ts";

/** Twice what the bot takes in one request. */
const MAX_INPUT_MILLIONS = 64;

interface SharedOptions {
  config: string;
  json?: boolean;
}

/** `-c` and `--json` belong to the program, so they work before or after the subcommand's name. */
export function sharedOptions(command: Command): SharedOptions {
  return command.optsWithGlobals<SharedOptions>();
}

/**
 * Each subcommand is a file that exports a `Command`. It loads what it needs with `await import` inside its
 * action, so that one subcommand does not wait for another's libraries.
 */
export function subcommand(name: string, description: string): Command {
  return new Command(name).description(description).configureHelp({ showGlobalOptions: true });
}

/** Collects an option that may be given again. Commander's variadic options would swallow the words after them. */
export function repeatable(given: string, earlier: string[] = []): string[] {
  return [...earlier, given];
}

export function tokenOption(): Option {
  return new Option("--token <name>", "which of the configuration's tokens to use (default: the first)");
}

export async function readInput(): Promise<string> {
  let text = "";
  // Loading `node:stream/consumers` for this would add a tenth to the time that `hook` takes.
  process.stdin.setEncoding("utf8").on("data", (chunk) => {
    text += chunk;
    if (text.length > MAX_INPUT_MILLIONS * 1e6)
      process.stdin.destroy(
        new Refusal("too_large", `The input has over ${MAX_INPUT_MILLIONS} million characters.`),
      );
  });
  await once(process.stdin, "end");
  return text.replace(/^\uFEFF/, "");
}

/** The output quotes strangers' files, and these characters in them could steer the terminal. */
const CONTROLS = /[^\P{Cc}\n\t]/gu;

/** Prints `value` as JSON under `--json`, and otherwise as `render` words it. */
export function print<Value>(options: SharedOptions, value: Value, render: (value: Value) => string): void {
  process.stdout.write(`${options.json ? JSON.stringify(value) : render(value).replace(CONTROLS, " ")}\n`);
}
