import { homedir } from "node:os";
import { join } from "node:path";
import { SECOND } from "../../base/time/clock.ts";
import { DIALECTS } from "../hook/dialects.ts";
import type { Agent, Setup } from "./agent.ts";
import { editCodexServer } from "./codex-server.ts";
import { setHooks } from "./hooks.ts";
import { editJson, type Settings, update } from "./settings-file.ts";

/** Gemini CLI would call the hook before every tool, even one that only reads. */
const GEMINI_CHANGES_THINGS = "^(run_shell_command|write_file|replace)$";

export const claude: Agent = {
  title: DIALECTS.claude.title,
  nextStep: "Start Claude Code anew.",
  edits(setup) {
    const folder = process.env.CLAUDE_CONFIG_DIR;
    return [
      editJson(join(folder || join(homedir(), ".claude"), "settings.json"), (settings) =>
        setHooks(settings, DIALECTS.claude, setup),
      ),
      editJson(join(folder || homedir(), ".claude.json"), (settings) => setServer(settings, setup)),
    ];
  },
};

export const codex: Agent = {
  title: DIALECTS.codex.title,
  nextStep: "Start Codex anew, and trust the hooks under /hooks. Until then it skips them.",
  edits(setup) {
    const folder = process.env.CODEX_HOME || join(homedir(), ".codex");
    return [
      editJson(join(folder, "hooks.json"), (settings) => setHooks(settings, DIALECTS.codex, setup)),
      editCodexServer(join(folder, "config.toml"), setup.undo ? undefined : serverOf(setup)),
    ];
  },
};

export const gemini: Agent = {
  title: DIALECTS.gemini.title,
  nextStep: "Start Gemini CLI anew.",
  edits: (setup) => [
    editJson(join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini", "settings.json"), (settings) => {
      setHooks(settings, DIALECTS.gemini, setup, { second: SECOND, permissionFor: GEMINI_CHANGES_THINGS });
      setServer(settings, setup);
    }),
  ],
};

function serverOf({ program, credentials }: Setup): { command: string; args: string[] } {
  return { command: process.execPath, args: [program, "mcp", "--credentials", credentials] };
}

/** A server of this name that the user set up stays as it is. */
function setServer(settings: Settings, setup: Setup): void {
  update(settings, ["mcpServers", "nudgeloop"], (server) => {
    if (server && !JSON.stringify(server).includes('"--credentials"')) return server;
    return setup.undo ? undefined : { ...(server as Settings | undefined), ...serverOf(setup) };
  });
}
