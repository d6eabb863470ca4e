import { jsonIfMeant, type Payload } from "../body.ts";
import { classFrom, type Message } from "../format.ts";
import { asWritten, bold, clip, inline, join } from "../markup.ts";
import type { Reader } from "../reader.ts";
import { findFiles, findWords, joinWords, otherFields } from "./fields.ts";
import { holdsSecret, isSecretName, jsonBlock } from "./secrets.ts";

/** apprise's `type`. Its default, `info`, needs no sign. */
const SIGNS = new Map<unknown, string>([
  ["success", "✅"],
  ["warning", "⚠️"],
  ["failure", "❌"],
]);

function fromText(text: string): string {
  const json = jsonIfMeant(text);
  if (typeof json === "string") return asWritten(json);
  return typeof json === "object" && json !== null ? jsonBlock(json) : asWritten(text);
}

/** Text such as `disk=97% full` also reads as a form, but a real one has no spaces and seldom only one field. */
function isOnlyText({ text, fields = {} }: Payload): boolean {
  const names = Object.keys(fields);
  if (text === "" || text.trimStart().startsWith("{") || names.some(isSecretName) || holdsSecret(clip(text)))
    return false;
  return names.length === 1 || /\s/.test(text.trim());
}

async function fromFields(fields: Record<string, unknown>, payload: Payload): Promise<Message> {
  const words = await findWords(fields);
  const attachments = [...payload.files, ...findFiles(fields)];
  if (!words.text && !words.title && isOnlyText(payload)) return { text: asWritten(payload.text) };
  const others = otherFields(fields, words);
  if (!words.text && attachments.length === 0 && Object.keys(others).length > 0)
    words.text = jsonBlock(others);
  const username = typeof fields.username === "string" ? fields.username : "";
  const sign = "version" in fields ? SIGNS.get(fields.type) : undefined;
  const names = attachments.map(({ name }) => inline(name) || "A file");
  const content = joinWords(words) || (names.length > 0 ? `📎 ${names.join(", ")}` : "");
  // A code block is one only at the start of a line.
  const signed = join([sign, content], words.title || !content.startsWith("```") ? " " : "\n");
  return {
    text: content && join([bold(inline(username)), signed], "\n\n"),
    actionClass: classFrom(username),
    attachments,
  };
}

/** Finds the title, text, link and files in whatever a sender posts. */
export const anyPayload: Reader = {
  recognises: () => true,
  async read(payload, { query }, inbox) {
    const { title, text, message, msg } = query;
    const inUrl = payload.text.trim() === "" ? { title, text, message, msg } : undefined;
    const fields = payload.fields ?? inUrl;
    await inbox.send(fields ? await fromFields(fields, payload) : { text: fromText(payload.text) });
    return undefined;
  },
};
