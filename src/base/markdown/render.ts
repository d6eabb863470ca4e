import MarkdownIt, { type Token } from "markdown-it";
import { shorten } from "../text.ts";
import { limitDepth, mayHaveHugeTable } from "./bounds.ts";
import { plainText } from "./plain-text.ts";

export interface Rendered {
  body: string;
  formatted_body: string;
}

// A link reference is copied to every use, so a small text could render to a huge one.
const markdownIt = new MarkdownIt({ html: false, breaks: true }).disable("reference").use(limitDepth);

// Decoded, an address with a `%20` in it would no longer work where the body is shown as text.
markdownIt.normalizeLinkText = (url): string => url;

// Matrix shows only images that were uploaded to it, so any other becomes a link.
markdownIt.renderer.rules.image = (tokens, index): string => {
  const { escapeHtml } = markdownIt.utils;
  const url = String(tokens[index]?.attrGet("src"));
  return `<a href="${escapeHtml(url)}">${escapeHtml(tokens[index]?.content || url)}</a>`;
};
// Some clients would show the newline that usually follows the tag as a second break.
markdownIt.renderer.rules.softbreak = (): string => "<br>";
markdownIt.renderer.rules.hardbreak = (): string => "<br>";

export function parseMarkdown(markdown: string): Token[] {
  const isHuge = mayHaveHugeTable(markdown);
  if (isHuge) markdownIt.disable("table");
  try {
    // Half a surrogate pair is not UTF-8, and a homeserver would refuse the event.
    return markdownIt.parse(Buffer.from(markdown).toString(), {});
  } finally {
    if (isHuge) markdownIt.enable("table");
  }
}

/** The first words of a text on one line, without its Markdown, which a cut would leave open. */
export function previewOf(markdown: string, length: number): string {
  // Enough for a text that is mostly links. Their addresses and the marks of lists are no part of a preview.
  const spans = parseMarkdown(markdown.slice(0, 20 * length)).filter(({ nesting }) => nesting === 0);
  for (const block of spans)
    block.children &&= block.children.filter(({ type }) => !type.startsWith("link_"));
  return shorten(plainText(spans).replace(/\s+/g, " ").trim(), length);
}

/** HTML that follows a message's own. */
export function smallPrint(text: string): string {
  return ` <sub>${markdownIt.utils.escapeHtml(text)}</sub>`;
}

/** The line that closes, or reopens, a block of code in which the text breaks off. Empty if it does not. */
export function openFence(text: string): string {
  if (!/```|~~~/.test(text)) return "";
  // Whatever follows an open fence becomes part of it.
  const last = parseMarkdown(`${text}\n.`).at(-1);
  return last?.type === "fence" ? `${last.markup.slice(0, 100)}\n` : "";
}

export function render(markdown: string): Rendered {
  const tokens = parseMarkdown(markdown);
  const isOneParagraph = tokens.length === 3 && tokens[0]?.type === "paragraph_open";
  const html = markdownIt.renderer.render(
    isOneParagraph ? tokens.slice(1, 2) : tokens,
    markdownIt.options,
    {},
  );
  return { body: plainText(tokens), formatted_body: html.trimEnd() };
}
