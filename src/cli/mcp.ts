import { sharedOptions, subcommand } from "./subcommand.ts";

export const mcpCommand = subcommand("mcp", "serve MCP to an agent on standard input and output")
  .option("--token <name>", "which of the configuration's tokens to use (default: the first)")
  .action(async ({ token }: { token?: string }, command) => {
    const { connectToBot } = await import("./bot-api.ts");
    const { relayStdio } = await import("./mcp-relay.ts");
    await relayStdio(connectToBot({ config: sharedOptions(command).config, token }));
  });
