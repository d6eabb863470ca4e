import { Command } from "commander";

interface OutputOptions {
  json?: boolean;
}

interface ConfigOptions extends OutputOptions {
  config: string;
}

/** `-c` and `--json` belong to the program, so they work before or after the subcommand's name. */
export function sharedOptions(command: Command): ConfigOptions {
  return command.optsWithGlobals<ConfigOptions>();
}

/**
 * Each subcommand is a file that exports a `Command`. It loads what it needs with `await import` inside its
 * action, so that one subcommand does not wait for another's libraries.
 */
export function subcommand(name: string, description: string): Command {
  return new Command(name).description(description).configureHelp({ showGlobalOptions: true });
}

/** Prints `value` as JSON under `--json`, and otherwise as `render` words it. */
export function print<Value>(options: OutputOptions, value: Value, render: (value: Value) => string): void {
  process.stdout.write(`${options.json ? JSON.stringify(value) : render(value)}\n`);
}
