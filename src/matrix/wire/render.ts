import MarkdownIt, { type Token } from "markdown-it";
import { plainText } from "./plain-text.ts";

export interface Rendered {
  body: string;
  formatted_body: string;
}

// A link reference is copied to every use, so a small text could render to a huge one.
const markdownIt = new MarkdownIt({ html: false, breaks: true }).disable("reference");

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
  // Half a surrogate pair is not UTF-8, and a homeserver would refuse the event.
  return markdownIt.parse(Buffer.from(markdown).toString(), {});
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
