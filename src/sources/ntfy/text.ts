import { codeSpan, escapeMarkdown, shorten } from "../../base/text.ts";
import { describeFile } from "../../nudges/attachments/describe-file.ts";
import { MAX_TEXT_BYTES } from "../../nudges/nudge.ts";
import { asWritten, bold, clip, inline, join, link, loadEmoji, parseUrl } from "../markup.ts";
import { type Action, MAX_LABEL_LENGTH } from "./actions.ts";
import type { Publication } from "./publication.ts";

/** The name of its uploaded or linked file, as ntfy would give it. */
export function fileNameOf({ files: [file], attach, filename }: Publication): string | undefined {
  if (file) return describeFile(file).name;
  if (!attach) return undefined;
  return filename || parseUrl(attach)?.pathname.split("/").findLast(Boolean) || "attachment";
}

/** With ntfy's own words for an empty one. */
export function messageOf(given: Publication): string {
  const name = fileNameOf(given);
  return given.message.trim() || (name ? `You received a file: ${name}` : "triggered");
}

/** The publication as Markdown. `offered` are the actions that are shown as choices instead. */
export async function textOf(given: Publication, offered: Action[]): Promise<string> {
  const { title, tags, click, attach, markdown, email, call } = given;
  const emojiOf = tags.length > 0 ? await loadEmoji() : (): undefined => undefined;
  const emoji = join(tags.map(emojiOf), "");
  const labels = tags.filter((tag) => !emojiOf(tag)).join(", ");
  const body = messageOf(given);
  const content = join([bold(inline(title)), markdown ? clip(body) : asWritten(body)], "\n\n");
  // A heading, list or code block is one only at the start of a line.
  const main = join([emoji, content], (markdown && !title) || content.startsWith("```") ? "\n" : " ");
  const others = given.actions.filter((action) => !offered.includes(action));
  const links = [
    click && linkOrAddress("Open", click),
    attach && linkOrAddress(fileNameOf(given) ?? "", attach),
    ...others.map(shownAs),
    labels && inline(`Tags: ${labels}`),
  ];
  const notes = [
    ...others.map(whyNotOffered),
    email && "*No e-mail was sent.*",
    call && "*No phone call was made.*",
  ];
  const parts = [main, join(links, " · "), join(notes, "\n")];
  const text = join(parts, "\n\n");
  // A long text is cut at its end, which must not cost the links.
  return Buffer.byteLength(text) > MAX_TEXT_BYTES ? join([...parts.slice(1), main], "\n\n") : text;
}

/** An app's own scheme is not safe to tap, but can still be copied. */
function linkOrAddress(label: string, url: string): string {
  return link(labelOf(label), url) || `${labelOf(label)}: ${code(url)}`;
}

function shownAs(action: Action): string | undefined {
  if (action.action === "view") return linkOrAddress(action.label, action.url);
  return action.action === "copy" ? `${labelOf(action.label)}: ${code(action.value)}` : undefined;
}

/** It names no address, as the path of a webhook is its secret. */
function whyNotOffered({ action, label }: Action): string | undefined {
  const quoted = `The action “${labelOf(label)}”`;
  if (action === "broadcast") return `*${quoted} works only in ntfy's Android app.*`;
  return action === "http" ? `*${quoted} is not allowed by its sender's* \`callbacks.allow\`.` : undefined;
}

function labelOf(label: string): string {
  return escapeMarkdown(shorten(label.trim(), MAX_LABEL_LENGTH));
}

function code(text: string): string {
  return codeSpan(shorten(text.replace(/\s+/g, " "), 2000));
}
