import { createHash } from "node:crypto";
import { Temporal } from "temporal-polyfill";
import { z } from "zod";
import type { Agents } from "../../agents/agents.ts";
import { actorName } from "../../agents/inputs.ts";
import { address, isRoomId, isUserId } from "../../base/ids.ts";
import { paragraphs } from "../../base/text.ts";
import type { Clock } from "../../base/time/clock.ts";
import type { Token } from "../../config/http.ts";
import type { Config } from "../../config/schema.ts";
import type { Preferences } from "../../people/preferences.ts";
import { contextUsed, skillsPrompt } from "../../skills/prompt.ts";
import type { Skills } from "../../skills/skills.ts";
import { type Caller, type Operation, operation } from "../operation.ts";
import { forbidden, type Recipients } from "../recipients.ts";

const READ_OF_A_TASK = 10_000;
const SECTIONS = ["skills", "directives", "time"] as const;

const input = z.object({
  task: z
    .string()
    .overwrite((task) => task.slice(0, READ_OF_A_TASK))
    .optional()
    .describe("What you are about to do, in a sentence or two."),
  context_used: contextUsed.optional().describe("How full your context is: 0.45, or 45%."),
  actor: actorName.optional().describe("The name under which you record tool sequences."),
  max_chars: z.coerce.number().int().min(500).optional().describe("The most characters that it may take."),
  only: z
    .string()
    .max(100)
    .transform((list) => list.split(",").map((section) => section.trim()))
    .pipe(z.array(z.enum(SECTIONS)))
    .optional()
    .describe(`Which of ${SECTIONS.join(", ")} to include, separated by commas. Default: all.`),
  tool_prefix: z
    .string()
    .regex(/^[\w.:/-]{0,64}$/, "expected the start of a tool's name, such as mcp__nudgeloop__")
    .optional()
    .describe("What your program puts before the names of these tools, such as mcp__nudgeloop__."),
  to: address.optional().describe("Whose time zone to give. Default: the token's default_to."),
});

const output = z.object({
  prompt: z.string().describe("Ready for a system prompt."),
  version: z.string().describe("Changes when anything in the prompt changes, other than the time."),
});

interface Parts {
  clock: Clock;
  config: Pick<Config, "timezone">;
  skills: Pick<Skills, "catalogFor">;
  agents: Pick<Agents, "prompt">;
  preferences: Pick<Preferences, "zone">;
  recipients: Recipients;
}

export function promptOperations(parts: Parts): Operation[] {
  const { clock, config, skills, agents, preferences, recipients } = parts;

  /** Only an alias needs the homeserver, and a prompt should not fail with it. */
  async function zoneOf(token: Token, to = token.default_to): Promise<string> {
    if (!to) return config.timezone;
    if (!(await recipients.allows(token, to))) throw forbidden("to", to);
    if (isUserId(to) || isRoomId(to)) return preferences.zone(to);
    return recipients.authorise(token, to).then(
      (room) => preferences.zone(room),
      () => config.timezone,
    );
  }

  /** The time and the directives get the room first. The time comes last, which lets a model's prompt cache work. */
  async function run(given: z.output<typeof input>, { token }: Caller): Promise<z.input<typeof output>> {
    const { only = [...SECTIONS], max_chars = Number.POSITIVE_INFINITY, tool_prefix: toolPrefix } = given;
    const time = only.includes("time") && describeTime(clock(), await zoneOf(token, given.to));
    const roomBeside = (...taken: (string | false)[]): number =>
      max_chars - paragraphs(...taken, "\n").length;
    const directives =
      only.includes("directives") &&
      agents.prompt(token, given.actor, { room: roomBeside(time), toolPrefix });
    const situation = { task: given.task, contextUsed: given.context_used, toolPrefix };
    const standing = paragraphs(
      only.includes("skills") &&
        skillsPrompt(skills.catalogFor(token), { ...situation, room: roomBeside(directives, time) }),
      directives,
    );
    const version = createHash("sha256").update(standing).digest("hex").slice(0, 16);
    return { prompt: paragraphs(standing, time), version };
  }

  return [
    operation({
      description:
        "Returns what you should know before a task: the catalog of skills, the skills that are always " +
        "active, the rules that people have accepted, and the person's local time. Call it when a task " +
        "starts, and again as your context fills.",
      http: { method: "GET", path: "/v1/prompt" },
      tool: "get_prompt",
      input,
      output,
      run,
    }),
    operation({
      description: "The same as GET /v1/prompt, for a task that is too long or too private for a URL.",
      http: { method: "POST", path: "/v1/prompt" },
      input,
      output,
      run,
    }),
  ];
}

function describeTime(now: number, zone: string): string {
  const local = Temporal.Instant.fromEpochMilliseconds(now).toZonedDateTimeISO(zone);
  const weekday = local.toLocaleString("en", { weekday: "long" });
  const moment = local.toString({ smallestUnit: "minute", timeZoneName: "never" });
  return `It is now ${weekday}, ${moment}. The person's time zone is ${zone}.`;
}
