import TurndownService from "turndown";
import { ordinaryStart } from "../../base/markdown/literal.ts";
import { escapeMarkdown } from "../../base/text.ts";
import { beforeLink, codeBlock, link } from "../markup.ts";

const MAX_LENGTH = 32_768;
const MAX_TAGS = 1000;
const MAX_DEPTH = 10;
/** Turndown's time grows with the square of a run of white space. */
const LONG_SPACE = /(\s{100})\s+/g;

/** Each of these that is open multiplies the work: HTML reopens styles in every block, and Markdown indents. */
const NESTING = /<(\/?)(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u|blockquote|ol|ul)(?=[\s/>])/g;

const turndown = new TurndownService({
  headingStyle: "atx",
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
    replacement: (_content, node) => {
      const label = escapeMarkdown(node.getAttribute("alt") || "Image");
      // Links do not nest.
      return node.closest("a[href]") ? label : link(label, node.getAttribute("src") ?? "");
    },
  })
  .addRule("preformatted", {
    filter: "pre",
    replacement: (_content, node) => {
      for (const br of Array.from<typeof node>(node.querySelectorAll("br"))) br.replaceWith("\n");
      return `\n\n${codeBlock((node.textContent ?? "").trimEnd())}\n\n`;
    },
  })
  .addRule("strikethrough", { filter: ["del", "s"], replacement: (content) => `~~${content}~~` })
  .addRule("row", { filter: "tr", replacement: (cells) => `\n${cells}\n` })
  .addRule("cell", {
    filter: ["td", "th"],
    replacement: (cell, node) => (node.previousSibling ? ` · ${cell}` : cell),
  });

// Turndown leaves these marks as they are.
const escapeSome = turndown.escape;
turndown.escape = (text): string => ordinaryStart(beforeLink(escapeSome(text).replace(/[<&~|]|^#/g, "\\$&")));

function isTooDeep(html: string): boolean {
  const open: string[] = [];
  for (const [, closes, name = ""] of html.toLowerCase().matchAll(NESTING)) {
    if (!closes) open.push(name);
    else if (open.includes(name)) open.splice(open.lastIndexOf(name), 1);
    if (open.length > MAX_DEPTH) return true;
  }
  return false;
}

/** Keeps HTML's text and formatting, and none of its tags or attributes. Undefined if it cannot be converted. */
export function htmlToMarkdown(html: string): string | undefined {
  const tooLarge = html.length > MAX_LENGTH || html.split("<").length - 1 > MAX_TAGS || isTooDeep(html);
  if (tooLarge) return undefined;
  try {
    return turndown.turndown(html.replace(LONG_SPACE, "$1"));
  } catch {
    // Turndown fails on a page without a body, such as a frameset.
    return undefined;
  }
}
