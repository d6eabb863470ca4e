import { isRecord } from "../../base/record.ts";
import { shorten } from "../../base/text.ts";
import { MAX_TEXT_BYTES } from "../../nudges/nudge.ts";
import { tryJson } from "../body.ts";
import type { Upload } from "../form.ts";
import { asWritten, bold, clip, codeBlock, inline, join, link } from "../markup.ts";
import { holdsSecret, jsonBlock } from "./secrets.ts";

/** What senders call each part, best first, in lower case and without dashes or underscores. */
const NAMES = {
  title: ["title", "subject", "heading", "headline", "activitytitle", "summary"],
  html: ["html", "formattedbody"],
  text: [
    "text",
    "markdown",
    "content",
    "message",
    "msg",
    "body",
    "description",
    "details",
    "alert",
    "value1",
  ],
  link: ["url", "link", "click", "clickurl", "htmlurl", "weburl", "permalink", "ruleurl", "href"],
  image: ["image", "imageurl", "photo", "picture", "attach", "attachment"],
  facts: ["fields", "facts"],
  files: ["attachments", "attachment", "files", "file", "image", "photo"],
  /** Discord's embeds and Teams' sections, which add to the text. */
  cards: ["embeds", "sections"],
  /** Where the whole message can be wrapped. */
  wrapper: [
    "notification",
    "message",
    "data",
    "payload",
    "event",
    "alert",
    "content",
    "text",
    "markdown",
    "body",
  ],
};

/** The names that Hookshot, Discord and Teams give to Markdown. The others usually hold a program's output. */
const MARKDOWN = ["text", "markdown", "content"];

const MAX_DEPTH = 3;
const MAX_ITEMS = 25;
/** In the whole body. Discord's largest message has ten cards with 25 facts each. */
const MAX_OBJECTS = 300;
/** Of a field's name, and of a fact's. */
const MAX_NAME_LENGTH = 256;

function fold(name: string): string {
  return name.slice(0, MAX_NAME_LENGTH).toLowerCase().replace(/[-_]/g, "");
}

/** An object's fields, found whatever their spelling. */
class Fields {
  readonly #values: Map<string, unknown>;

  /** All the objects of one body share `allowance`. */
  constructor(
    given: Record<string, unknown>,
    private readonly allowance = { objects: MAX_OBJECTS },
  ) {
    this.#values = new Map(Object.keys(given).map((name) => [fold(name), given[name]]));
  }

  /** The first of these names that has some text. */
  nameOf(names: string[]): string | undefined {
    return names.find((name) => textOf(this.#values.get(name)).trim());
  }

  text(names: string[]): string {
    return textOf(this.#values.get(this.nameOf(names) ?? ""));
  }

  values(names: string[]): unknown[] {
    return names.flatMap((name) => {
      const value = this.#values.get(name);
      return Array.isArray(value) ? value.slice(0, MAX_ITEMS) : value;
    });
  }

  objects(names: string[]): Fields[] {
    const objects = this.values(names).filter(isRecord).slice(0, this.allowance.objects);
    this.allowance.objects -= objects.length;
    return objects.map((each) => new Fields(each, this.allowance));
  }
}

function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** Each as Markdown, and empty if the sender gave none. */
export interface Words {
  title: string;
  text: string;
  links: string;
}

export function findWords(given: Record<string, unknown>): Promise<Words> {
  return wordsIn(new Fields(given), MAX_DEPTH, MARKDOWN);
}

async function wordsIn(fields: Fields, depth: number, markdown: string[]): Promise<Words> {
  const layers = (await unwrap(fields, depth, markdown)) ?? { text: "", path: [fields] };
  const titles = layers.path.map((each) => bold(inline(each.text(NAMES.title))));
  const links = layers.path.map(linksIn);
  return { title: titles.find(Boolean) ?? "", text: layers.text, links: links.findLast(Boolean) ?? "" };
}

/** The first text, and the objects that lead to it from the outside. */
async function unwrap(
  fields: Fields,
  depth: number,
  markdown: string[],
): Promise<{ text: string; path: Fields[] } | undefined> {
  const text = await bodyOf(fields, markdown, depth === MAX_DEPTH);
  if (text) return { text, path: [fields] };
  for (const wrapped of depth > 0 ? fields.objects(NAMES.wrapper) : []) {
    const found = await unwrap(wrapped, depth - 1, markdown);
    if (found) return { text: found.text, path: [fields, ...found.path] };
  }
  return undefined;
}

/** An object's own text, its facts, and as many of its cards as a message holds. */
async function bodyOf(fields: Fields, markdown: string[], isOutermost: boolean): Promise<string> {
  const facts = fields.objects(NAMES.facts).map((fact) => {
    const name = shorten(fact.text(["name", "title"]), MAX_NAME_LENGTH);
    return join([bold(inline(name)), clip(fact.text(["value"]))], ": ");
  });
  let body = join([await textIn(fields, markdown, isOutermost), join(facts, "\n")], "\n\n");
  for (const card of isOutermost ? fields.objects(NAMES.cards) : []) {
    if (body.length > MAX_TEXT_BYTES) break;
    body = join([body, joinWords(await wordsIn(card, 0, NAMES.text))], "\n\n");
  }
  return body;
}

export function joinWords({ title, text, links }: Words): string {
  return join([title, text, links], "\n\n");
}

/** HTML is slow to convert, so only the outermost object's is read. */
async function textIn(fields: Fields, markdown: string[], isOutermost: boolean): Promise<string> {
  const html = isOutermost ? fields.text(NAMES.html) : "";
  const formatted = html && (await import("./html.ts")).htmlToMarkdown(html);
  if (formatted) return formatted;
  const name = fields.nameOf(NAMES.text);
  if (!name) return formatted === undefined ? codeBlock(html, "html") : "";
  const text = fields.text([name]);
  // Amazon SNS and others pass on JSON as a text.
  const json = tryJson(text);
  if (typeof json === "object" && json !== null) return jsonBlock(json);
  return markdown.includes(name) ? clip(text) : asWritten(text);
}

function linksIn(fields: Fields): string {
  const image = fields.text(NAMES.image) || fields.objects(NAMES.image)[0]?.text(["url"]);
  const open = inline(fields.text(["urltitle"])) || "Open";
  const safeLink = (label: string, url = ""): string => {
    const markdown = link(label, url);
    return markdown && holdsSecret(url) ? "" : markdown;
  };
  return join([safeLink(open, fields.text(NAMES.link)), safeLink("Image", image)], " · ");
}

/** Files within JSON: objects with base64 in them, as apprise sends, and `data:` URLs. */
export function findFiles(given: Record<string, unknown>): Upload[] {
  const fields = new Fields(given);
  const inObjects = fields.objects(NAMES.files).map((file) => ({
    name: file.text(["filename", "name"]),
    type: file.text(["mimetype", "contenttype"]),
    base64: file.text(["base64", "data"]),
  }));
  const inUrls = fields.values(NAMES.files).map((value) => {
    const [prefix, type = ""] = /^data:([\w/.+-]{0,100});base64,/.exec(textOf(value)) ?? [];
    return { name: "", type, base64: prefix ? textOf(value).slice(prefix.length) : "" };
  });
  return [...inObjects, ...inUrls]
    .map(({ base64, ...file }) => ({ ...file, data: Buffer.from(base64, "base64") }))
    .filter(({ data }) => data.length > 0);
}

/** The fields that `findWords` has not shown, if it found no text. */
export function otherFields(given: Record<string, unknown>, { links }: Words): Record<string, unknown> {
  const fields = new Fields(given);
  const shown = [fields.nameOf(NAMES.title), links && fields.nameOf(NAMES.link), "username"];
  const isOther = ([name, value]: [string, unknown]): boolean =>
    value !== "" && value !== undefined && !shown.includes(fold(name));
  return Object.fromEntries(Object.entries(given).filter(isOther));
}
