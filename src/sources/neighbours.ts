import { alertGroup } from "./alerts/alertmanager.ts";
import { type Payload, readPayload } from "./body.ts";
import type { HookRequest, Inbox } from "./format.ts";
import { findWords } from "./generic/fields.ts";
import { anyPayload } from "./generic/generic.ts";
import { forge } from "./github/github.ts";
import { ntfy } from "./ntfy/ntfy.ts";
import type { Reader } from "./reader.ts";
import { slackMessage } from "./slack/slack.ts";

const ntfyJson: Reader = {
  recognises: ({ text, fields: { topic, message, priority } = {} }) =>
    text.trimStart().startsWith("{") &&
    typeof topic === "string" &&
    /^[\w-]{1,64}$/.test(topic) &&
    typeof message === "string" &&
    /^[0-5]$/.test(String(priority ?? 0)),
  async read(_payload, request, inbox) {
    await ntfy.receive(request, inbox);
    return undefined;
  },
};

const DISTINCTIVE = [forge, alertGroup, slackMessage, ntfyJson];

/** People paste the wrong one of these URLs, so the payload decides who reads it, and `own` is the last resort. */
export async function readByContent(
  own: Reader,
  request: HookRequest,
  inbox: Inbox,
): Promise<string | undefined> {
  const payload = await readPayload(request);
  const reader =
    DISTINCTIVE.find((each) => each.recognises(payload, request)) ??
    ((await isOrdinaryMessage(payload, own)) ? anyPayload : own);
  return reader.read(payload, request, inbox);
}

async function isOrdinaryMessage({ text, fields, files }: Payload, own: Reader): Promise<boolean> {
  if (own === anyPayload || files.length > 0) return true;
  if (!fields) return !["", "{", "["].includes(text.trim());
  // Anyone can have a field named `text`, so only its URL says that it holds Slack's markup.
  if (own === slackMessage && "text" in fields) return false;
  return (await findWords(fields)).text !== "";
}
