import { z } from "zod";
import { address, userId } from "../base/ids.ts";
import { DEFAULT_ADDRESS } from "./address.ts";
import { callbacksConfig } from "./callbacks.ts";
import { escalationsOf, followUp } from "./follow-up.ts";
import { tokenSkills } from "./skills.ts";

export const ntfyTopic = z
  .string()
  .regex(/^[\w-]{1,64}$/, "expected up to 64 letters, digits, dashes or underscores");

const token = z.strictObject({
  name: z
    .string()
    .regex(/^[\w.-]{1,64}$/, "expected up to 64 letters, digits, dots, dashes or underscores")
    .describe("Nudges and agents belong to this name, so the secret can change."),
  token: z
    .string()
    .min(24)
    .max(256)
    .regex(/^[!-~]+$/, "must be ASCII without spaces, to fit in a header")
    .refine((secret) => !/^\$(\w+$|\{)/.test(secret), `is a variable's name, not a secret. Write \${NAME}`)
    .describe("The secret, such as one from `openssl rand -hex 24`."),
  default_to: address.optional().describe("The recipient for webhooks, which name none."),
  to: z
    .array(address)
    .optional()
    .describe("The only recipients that this token may nudge, besides those of default_to and topics."),
  topics: z.record(ntfyTopic, address).default({}).describe("ntfy topics that go to another recipient."),
  webhook_secret: z
    .string()
    .min(16)
    .optional()
    .describe("The secret with which GitHub or Gitea signs. The token then takes only their signed events."),
  authors: z
    .array(userId)
    .default([])
    .describe("Its own Matrix accounts. It may read replies only to their logged messages."),
  scopes: z
    .array(z.enum(["admin", "metrics"]))
    .default([])
    .describe(
      "admin reads everything, and metrics reads /metrics. Without them, a token reads only what it sent.",
    ),
  callbacks: callbacksConfig.optional().describe("Where this token's callbacks may go. Default: nowhere."),
  urgent: followUp
    .refine(
      ({ escalate_after, escalate_to }) => !escalate_after === !escalate_to,
      "needs both escalate_after and escalate_to, or neither",
    )
    .optional()
    .describe("Repeats and escalation for this token's urgent nudges and alerts that name none."),
  skills: tokenSkills.optional().describe("This token's own settings for skills, over the global ones."),
});

/** All of a token but its secret. */
export const tokenSettings = token.omit({ token: true });

export type Token = z.output<typeof tokenSettings>;

/** The addresses that a token may nudge, or undefined if it may nudge anyone. */
export function reachOf({ to, default_to, topics }: Token): z.output<typeof address>[] | undefined {
  return to && [...to, ...(default_to ? [default_to] : []), ...Object.values(topics)];
}

function escalatesWithinReach(given: Token): boolean {
  return escalationsOf(given.urgent ?? {}).every((each) => reachOf(given)?.includes(each) ?? true);
}

function distinct(values: string[]): boolean {
  return new Set(values).size === values.length;
}

export const httpConfig = z.strictObject({
  host: z
    .string()
    .min(1)
    .default(DEFAULT_ADDRESS.host)
    .describe("Where to listen. NUDGELOOP_HTTP_HOST changes the default."),
  port: z
    .int()
    .min(0)
    .max(65_535)
    .default(DEFAULT_ADDRESS.port)
    .describe("The port of the API, webhooks and MCP."),
  public_url: z
    .url({ protocol: /^https?$/, error: "expected a URL such as https://nudge.example.org" })
    .regex(/^[^?#]*$/, "must have no query or fragment")
    .overwrite((url) => url.replace(/\/+$/, ""))
    .optional()
    .describe("Where senders reach the bot. It begins the URLs that !hook and `nudgeloop token` hand out."),
  tokens: z
    .array(
      token.refine(escalatesWithinReach, {
        path: ["urgent", "escalate_to"],
        error: "must be in the token's `to`",
      }),
    )
    .refine((tokens) => distinct(tokens.map((each) => each.name)), "two tokens have the same name")
    .refine((tokens) => distinct(tokens.map((each) => each.token)), "two tokens have the same secret")
    .default([])
    .describe("One for each program that sends nudges."),
});
