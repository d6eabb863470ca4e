import { stripVTControlCharacters } from "node:util";
import { literalLine, literalLines, literalOutput } from "../base/markdown/literal.ts";
import { escapeMarkdown, fenced } from "../base/text.ts";
import { MAX_TEXT_BYTES } from "../nudges/nudge.ts";

const MAX_URL_LENGTH = 2000;

/** More than a message holds, as colour codes take no room in it. */
export const READ_OF_A_TEXT = 4 * MAX_TEXT_BYTES;

/** Drops a terminal's colour codes, and what cannot fit in a message anyway, before any work is spent on it. */
export function clip(text: string): string {
  return stripVTControlCharacters(text.slice(0, READ_OF_A_TEXT)).slice(0, MAX_TEXT_BYTES + 1);
}

export function inline(text: string): string {
  return literalLine(clip(text));
}

export function plain(text: string): string {
  return literalLines(clip(text));
}

/** For a whole body, which may turn into a code block. */
export function asWritten(text: string): string {
  return literalOutput(clip(text));
}

/** Keeps a final `!` from turning a link that follows into an image. */
export function beforeLink(markdown: string): string {
  return markdown.replace(/!$/, "\\!");
}

export function bold(markdown: string): string {
  return markdown.trim() && `**${markdown.trim()}**`;
}

/** Null also for a very long one: the time for a host name grows with the square of its length. */
export function parseUrl(url: string): URL | null {
  return url.length <= MAX_URL_LENGTH ? URL.parse(url) : null;
}

/** A link, or nothing if `url` is not one that is safe to tap. */
export function link(label: string, url: string): string {
  const parsed = parseUrl(url);
  if (!parsed || !/^(https?|mailto|matrix|geo|tel):$/.test(parsed.protocol)) return "";
  const target = parsed.href.replace(
    /[\s()<>\\]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `[${label.trim() || escapeMarkdown(url)}](${target})`;
}

export function codeBlock(code: string, language?: string): string {
  return fenced(clip(code), language);
}

/** Joins the parts that are not empty. */
export function join(parts: (string | undefined)[], separator: string): string {
  return parts.filter((part) => part?.trim()).join(separator);
}

/** The emoji for a short name such as `warning`, as ntfy and Slack spell them. */
export type EmojiOf = (name: string) => string | undefined;

export async function loadEmoji(): Promise<EmojiOf> {
  const { nameToEmoji } = await import("gemoji");
  return (name) => (Object.hasOwn(nameToEmoji, name) ? nameToEmoji[name] : undefined);
}
