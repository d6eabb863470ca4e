import { z } from "zod";
import type { Agents } from "../../agents/agents.ts";
import { habitJson } from "../../agents/habit-json.ts";
import { actorName, rationale, ruleText, toolSequence, whyUnusable } from "../../agents/inputs.ts";
import type { Db } from "../../db/db.ts";
import { describeRule } from "../../rules/describe.ts";
import { type Directive, STATUSES, WITHIN } from "../../rules/directive.ts";
import type { Directives } from "../../rules/directives.ts";
import { isAdmin, type Operation, operation } from "../operation.ts";

const status = z.enum(STATUSES);

const directiveView = z.object({
  id: z.string(),
  kind: z.enum(["nudge", "sequence", "text"]),
  status: status.describe("Only an accepted rule is an instruction."),
  text: z.string(),
  evidence: z.string(),
  recipient: z.string().optional(),
  action_class: z.string().optional(),
  mentioning: z.string().optional().describe("The rule covers only the nudges with this word or phrase."),
  token: z.string().optional(),
  actor: z.string().optional(),
  after: z.array(z.string()).optional(),
  // biome-ignore lint/suspicious/noThenProperty: the public name; only a function would make it a thenable.
  then: z.string().optional(),
  within: z.enum(WITHIN).optional().describe("Whether `then` is the next step, or comes later in the turn."),
  count: z.int().optional(),
  of: z.int().optional(),
  confidence: z.number().optional(),
  changes: z.array(z.object({ status, by: z.string(), at: z.iso.datetime() })),
});

export function directiveOperations({
  db,
  directives,
  agents,
}: {
  db: Db;
  directives: Directives;
  agents: Agents;
}): Operation[] {
  return [
    operation({
      description:
        "Report the tools that you ran in one turn. Orders that recur are proposed to an admin as rules for your prompt.",
      http: { method: "POST", path: "/v1/sequences", status: 202 },
      tool: "record_tool_sequence",
      input: toolSequence,
      output: z.object({ recorded: z.boolean(), reason: z.string().optional() }),
      async run(sequence, { token }) {
        const reason = whyUnusable(sequence);
        if (reason) return { recorded: false, reason };
        const agent = { token: token.name, actor: sequence.actor };
        await db.write(() => agents.recordSequence(agent, sequence.tools));
        return { recorded: true };
      },
    }),
    operation({
      description: "List rules and proposals. Follow only those whose status is `accepted`.",
      http: { method: "GET", path: "/v1/directives" },
      tool: "list_directives",
      input: z.object({
        actor: actorName.optional().describe("Only what binds this agent of yours."),
        status: status.optional(),
      }),
      output: z.object({ directives: z.array(directiveView) }),
      run(input, { token }) {
        const { store } = directives;
        const all = isAdmin(token) && !input.actor ? store.all() : store.ofToken(token.name, input.actor);
        return { directives: all.filter((each) => each.status === (input.status ?? each.status)).map(view) };
      },
    }),
    operation({
      description:
        "Propose a standing rule for your own prompt. It has no effect until an admin accepts it. " +
        "Proposing a known rule again returns it as it stands.",
      http: { method: "POST", path: "/v1/directives", status: 201 },
      tool: "propose_directive",
      input: z.object({
        text: ruleText.describe("The rule, as one short instruction."),
        rationale: rationale.describe("What you saw that calls for it."),
        actor: actorName.optional().describe("The agent that it binds. Default: all agents of your token."),
      }),
      output: directiveView,
      async run({ text, rationale, actor }, { token }) {
        const rule = { kind: "text", token: token.name, actor, text } as const;
        return view(await db.write(() => directives.proposals.proposeInWords(rule, rationale)));
      },
    }),
  ];
}

function view({ id, rule, status, evidence, changes }: Directive): z.input<typeof directiveView> {
  return {
    id,
    kind: rule.kind,
    status,
    text: describeRule(rule),
    evidence,
    ...(rule.kind === "nudge"
      ? { recipient: rule.recipient, action_class: rule.actionClass, mentioning: rule.mentioning }
      : { token: rule.token, actor: rule.actor }),
    ...(rule.kind === "sequence" && habitJson(rule)),
    changes: changes.map((change) => ({ ...change, at: new Date(change.at).toISOString() })),
  };
}
