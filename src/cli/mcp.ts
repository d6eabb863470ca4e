import { sharedOptions, subcommand } from "./subcommand.ts";

export const mcpCommand = subcommand("mcp", "Serve MCP to an agent on standard input and output")
  .option("--token <name>", "the token in the configuration to act as (default: the first)")
  .action(async ({ token }: { token?: string }, command) => {
    const { connectToBot } = await import("./bot-api.ts");
    const { relayStdio } = await import("./mcp-relay.ts");
    await relayStdio(connectToBot({ config: sharedOptions(command).config, token }));
  });
