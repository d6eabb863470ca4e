import { Refusal } from "../../base/refusal.ts";
import { shellSteps } from "../../base/shell-steps.ts";
import { paragraphs } from "../../base/text.ts";
import { SECOND } from "../../base/time/clock.ts";
import type { Client } from "../../client/client.ts";
import type { Dialect, HookEvent, Moment } from "./dialects.ts";
import { askPermission } from "./permission.ts";
import type { Session } from "./session.ts";
import { permissionText, turnEndText } from "./wording.ts";

const PATIENCE = 2 * SECOND;
const REPLACES = "This replaces the skills and rules that nudgeloop gave you earlier.";

/** These open a dialogue of the agent's own, for which a yes or no is no answer. */
const DIALOGUES = ["AskUserQuestion", "ExitPlanMode"];

export interface Situation {
  event: HookEvent;
  dialect: Dialect;
  session: Session;
  bot(): Client;
  /** Seconds to wait for a permission. Without it, nobody is asked. */
  ask?: number;
  /** Seconds from which a turn's end is worth a nudge. */
  longTurn?: number;
}

/** What the hook does at each moment, and what it then tells the agent. */
export const RESPONSES: Record<Moment, (situation: Situation) => Promise<object | undefined>> = {
  async forgot({ session }) {
    session.promptVersion = "";
    return undefined;
  },

  async start({ event, dialect, session, bot }) {
    session.startTurn();
    const request = {
      task: event.prompt,
      actor: dialect.name,
      max_chars: dialect.maxChars,
      tool_prefix: dialect.toolPrefix,
      // The time would grow stale in a prompt that is sent once.
      only: dialect.keepsContext ? "skills,directives" : undefined,
    };
    const { prompt, version } = await promptly(session, (options) => bot().prompt(request, options));
    const known = dialect.keepsContext ? session.promptVersion : "";
    if (version === known) return undefined;
    session.promptVersion = version;
    const additionalContext = paragraphs(known && REPLACES, prompt);
    return { hookSpecificOutput: { hookEventName: event.hook_event_name, additionalContext } };
  },

  async permission({ event, dialect, session, bot, ask }) {
    if (!ask || DIALOGUES.includes(event.tool_name ?? "")) return undefined;
    const text = permissionText(dialect, event);
    if (!text) return dialect.answer(undefined);
    return dialect.answer(
      await askPermission(bot(), { text, seconds: ask, promptly: (call) => promptly(session, call) }),
    );
  },

  async tool({ event: { tool_name, tool_input, agent_id }, dialect, session }) {
    if (!tool_name || agent_id) return undefined;
    const command = tool_name === dialect.shellTool && tool_input?.command;
    session.addSteps(typeof command === "string" ? shellSteps(tool_name, command) : [tool_name]);
    return undefined;
  },

  async end({ event, dialect, session, bot, longTurn }) {
    const { steps, duration } = session.endTurn();
    if (longTurn && duration >= longTurn * SECOND) {
      const nudge = { text: turnEndText(dialect, event, duration), action_class: "long-turn" };
      await promptly(session, (options) => bot().send(nudge, options));
    }
    if (steps.length > 0)
      await promptly(session, (options) => bot().record({ actor: dialect.name, tools: steps }, options));
    return undefined;
  },
};

/** A bot that is stopped refuses at once. One that hangs costs one short wait, and is then left alone for a while. */
async function promptly<Result>(
  session: Session,
  call: (options: { signal: AbortSignal }) => Promise<Result>,
): Promise<Result> {
  if (session.botHangs)
    throw new Refusal("unavailable", "The bot was too slow a moment ago, so it is skipped.");
  const signal = AbortSignal.timeout(PATIENCE);
  try {
    return await call({ signal });
  } finally {
    if (signal.aborted) session.noteHang();
  }
}
