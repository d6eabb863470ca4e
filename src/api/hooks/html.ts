import TurndownService from "turndown";
import { escapeMarkdown } from "../../base/text.ts";
import { link } from "./markup.ts";

/** The parser's time grows faster than its input, and its depth is the stack's. */
const MAX_LENGTH = 65_536;
const MAX_TAGS = 600;

const turndown = new TurndownService({
  headingStyle: "atx",
  codeBlockStyle: "fenced",
  emDelimiter: "*",
  br: "",
})
  .remove(["script", "style", "title", "iframe", "object", "template"])
  .addRule("link", {
    filter: "a",
    replacement: (label, node) => link(label, node.getAttribute("href") ?? "") || label,
  })
  .addRule("image", {
    filter: "img",
    replacement: (_content, node) =>
      link(escapeMarkdown(node.getAttribute("alt") || "Image"), node.getAttribute("src") ?? ""),
  })
  .addRule("strikethrough", { filter: ["del", "s"], replacement: (content) => `~~${content}~~` })
  .addRule("row", { filter: "tr", replacement: (cells) => `\n${cells}\n` })
  .addRule("cell", {
    filter: ["td", "th"],
    replacement: (cell, node) => (node.previousSibling ? ` · ${cell}` : cell),
  });

/** Keeps HTML's text and formatting, and none of its tags or attributes. Undefined if it is past the limits. */
export function htmlToMarkdown(html: string): string | undefined {
  const tooLarge = html.length > MAX_LENGTH || (html.match(/<[a-z]/gi)?.length ?? 0) > MAX_TAGS;
  return tooLarge ? undefined : turndown.turndown(html);
}
