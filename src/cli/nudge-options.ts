import type { Command } from "commander";
import { literalOutput } from "../base/markdown/literal.ts";
import type { NudgeRequest } from "../client/types.ts";
import { readAttachments } from "./attachments.ts";
import { readInput, repeatable, tokenOption } from "./subcommand.ts";

export interface NudgeOptions {
  markdown?: boolean;
  to?: string;
  class: string;
  for?: string;
  urgency?: number | string;
  benefit?: number | string;
  key?: string;
  tag?: string;
  sendAt?: string;
  expiresAt?: string;
  choice?: string[];
  ask?: boolean;
  callbackUrl?: string;
  repeatEvery?: string;
  escalateAfter?: string;
  escalateTo?: string[];
  attach?: string[];
  token?: string;
}

/** What is no number stays as it was typed, and the bot refuses it by name. */
function number(given: string): number | string {
  return given.trim() === "" || Number.isNaN(Number(given)) ? given : Number(given);
}

/** The text and the fields of a nudge, which `send` and `ask` share. */
export function withNudgeOptions(command: Command): Command {
  return command
    .argument("[text...]", "Markdown; if left out, standard input is sent as written")
    .option("--markdown", "read standard input as Markdown")
    .option("--to <recipient>", "a user id, room id or alias (default: the token's default_to)")
    .option("--class <name>", "the kind of nudge, which people rate and mute", "general")
    .option("--for <user>", "in a shared room, the person whose answer counts")
    .option("--urgency <0..1>", "from 0.9 it skips quiet hours and learning", number)
    .option("--benefit <0..1>", "how much it helps if wanted", number)
    .option("--key <key>", "a repeat with the same key is not sent again")
    .option("--tag <tag>", "it replaces an older nudge with this tag")
    .option("--send-at <time>", "such as 2027-01-31T09:30:00Z, or tomorrow 9am")
    .option("--expires-at <time>", "drop it rather than send it after this")
    .option("--choice <label>", "makes it a question; give it once for each choice", repeatable)
    .option("--ask", "makes it a question that takes words")
    .option("--callback-url <url>", "gets this nudge's events")
    .option("--repeat-every <duration>", "send it again until it is acknowledged, such as 10m")
    .option("--escalate-after <duration>", "tell the next one if nobody has acknowledged it for this long")
    .option("--escalate-to <recipient>", "the next one; give it once for each", repeatable)
    .option("--attach <file>", "a file or picture; give it once for each", repeatable)
    .addOption(tokenOption());
}

/** What is piped in is usually a program's output, whose stars and columns Markdown would lose. */
async function textOf(words: string[], { markdown }: NudgeOptions): Promise<string> {
  if (words.length > 0) return words.join(" ");
  const input = await readInput();
  return markdown ? input : literalOutput(input);
}

export async function requestOf(
  words: string[],
  options: NudgeOptions,
): Promise<{ [Field in keyof NudgeRequest]: unknown }> {
  return {
    to: options.to,
    text: await textOf(words, options),
    action_class: options.class,
    for: options.for,
    urgency: options.urgency,
    benefit_band: options.benefit,
    key: options.key,
    tag: options.tag,
    send_at: options.sendAt,
    expires_at: options.expiresAt,
    choices: options.choice,
    ask: options.ask,
    callback_url: options.callbackUrl,
    repeat_every: options.repeatEvery,
    escalate_after: options.escalateAfter,
    escalate_to: options.escalateTo,
    attachments: options.attach && readAttachments(options.attach),
  };
}
