import type { Dialect, Moment } from "../hook/dialects.ts";
import { shellWord } from "../shell-word.ts";
import type { Setup } from "./agent.ts";
import { replaceItems, type Settings, update } from "./settings-file.ts";

const HOOK_SECONDS = 10;

interface Peculiarities {
  /** One second, in the unit of the agent's timeouts. */
  second?: number;
  /** Matches the tools for which it is to call the permission hook. */
  permissionFor?: string;
}

/** All three agents list groups of hooks under `hooks.<event>`. */
export function setHooks(
  settings: Settings,
  dialect: Dialect,
  setup: Setup,
  peculiarities: Peculiarities = {},
): void {
  const words = ["hook", "--agent", dialect.name, "--credentials"];
  const isOurs = (hook: unknown): boolean =>
    String((hook as Settings | null)?.command).includes(words.join(" "));
  const isOurGroup = (group: unknown): boolean => hooksOf(group).length > 0 && hooksOf(group).every(isOurs);
  const command = [process.execPath, setup.program, ...words, setup.credentials].map(shellWord).join(" ");

  for (const [event, moment] of Object.entries(dialect.events)) {
    // The user may have put a hook of their own into our group.
    update(settings, ["hooks", event], (groups) => {
      for (const group of Array.isArray(groups) ? groups : [])
        if (!isOurGroup(group) && hooksOf(group).some(isOurs))
          group.hooks = hooksOf(group).filter((hook) => !isOurs(hook));
      return groups;
    });
    replaceItems(
      settings,
      ["hooks", event],
      isOurGroup,
      setup.undo ? [] : groupsFor(moment, command, setup, peculiarities),
    );
  }
}

function groupsFor(
  moment: Moment,
  command: string,
  { ask, longTurn }: Setup,
  { second = 1, permissionFor }: Peculiarities,
): object[] {
  const group = (options = "", wait = 0): object => ({
    hooks: [{ type: "command", command: command + options, timeout: (HOOK_SECONDS + wait) * second }],
  });
  if (moment === "permission")
    return ask ? [{ ...(permissionFor && { matcher: permissionFor }), ...group(` --ask ${ask}`, ask) }] : [];
  return [moment === "end" && longTurn ? group(` --long-turn ${longTurn}`) : group()];
}

function hooksOf(group: unknown): unknown[] {
  const hooks = (group as Settings | null)?.hooks;
  return Array.isArray(hooks) ? hooks : [];
}
