import { ordinaryStart } from "../../base/markdown/literal.ts";
import { codeSpan, escapeMarkdown } from "../../base/text.ts";
import { beforeLink, bold, clip, codeBlock, inline, join, link, plain } from "../markup.ts";
import { type Context, fromMrkdwn, labelOf, withEmoji } from "./mrkdwn.ts";
import type { Node } from "./nodes.ts";

function rawText({ text, url, elements }: Node): string {
  return (typeof text === "string" ? text : text && rawText(text)) || url || elements.map(rawText).join("");
}

/** Markdown's marks must touch the words, and cannot span lines. */
function styled(markdown: string, { style }: Node): string {
  if (typeof style !== "object") return markdown;
  const marks = [style.bold && "**", style.italic && "*", style.strike && "~~"].filter(Boolean);
  return markdown.replace(/\S(.*\S)?/g, (words) => [...marks, words, ...marks.toReversed()].join(""));
}

/** Markdown's tables begin with a heading, which sets their width, and have one line in each cell. */
function table(rows: string[][]): string {
  const width = Math.max(0, ...rows.map((cells) => cells.length));
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replace(/\s+/g, " ").replace(/(?<!\\)\|/g, "\\|")).join(" | ")} |`;
  const [first = [], ...body] = rows;
  const heading = Array.from({ length: width }, (_, index) => first[index] ?? "");
  return width > 0 ? [heading, Array<string>(width).fill("---"), ...body].map(line).join("\n") : "";
}

/** Block Kit as Markdown. A kind that is not named here shows the text that it holds. */
export function fromBlocks(blocks: Node[], context: Context): string {
  const render = (node: Node): string => {
    const { type, text, url, style, elements } = node;
    const parts = elements.map(render);
    switch (type) {
      case "mrkdwn":
        return fromMrkdwn(rawText(node), context);
      case "markdown":
        return clip(rawText(node));
      case "header":
        return bold(inline(withEmoji(rawText(node), context)));
      case "plain_text":
        return plain(withEmoji(rawText(node), context));
      case "text": {
        const literal =
          typeof style === "object" && style.code
            ? codeSpan
            : (line: string): string => ordinaryStart(inline(line));
        const lines = clip(rawText(node)).split("\n");
        return beforeLink(styled(lines.map((line) => line && literal(line)).join("\n"), node));
      }
      case "emoji":
        return labelOf(`:${node.name}:`, context);
      case "user":
      case "usergroup":
      case "broadcast":
        return inline(`@${node.user_id || node.usergroup_id || node.range}`);
      case "channel":
        return inline(`#${node.channel_id}`);
      case "date":
        return inline(node.fallback) || context.timeOf(node.timestamp);
      case "link":
        return styled(link(labelOf(rawText(node), context), url) || inline(rawText(node)), node);
      case "button":
        return link(labelOf(rawText(node), context), url);
      case "image":
        return link(escapeMarkdown(clip(node.alt_text) || "Image"), node.image_url);
      case "table":
        return table(node.rows.map((cells) => cells.map(render)));
      case "context":
      case "actions":
        return join(parts, " · ");
      case "rich_text_section":
        return parts.join("");
      case "rich_text_list":
        return parts
          .map((item, index) => `${style === "ordered" ? `${index + 1}.` : "-"} ${item}`)
          .join("\n");
      case "rich_text_quote":
        return parts.join("").replace(/^/gm, "> ");
      case "rich_text_preformatted":
        return codeBlock(rawText(node));
      default: {
        const lines = [text, ...node.fields, node.accessory].map((part) =>
          typeof part === "string" ? plain(part) : part ? render(part) : "",
        );
        return join([join(lines, "\n"), ...parts], "\n\n");
      }
    }
  };
  return join(blocks.map(render), "\n\n");
}
