import { headerText } from "../body.ts";
import type { HookRequest } from "../format.ts";

/** Every spelling that ntfy's server reads, in its order. Each serves as a header or in the query. */
const SPELLINGS = {
  title: ["x-title", "title", "t"],
  message: ["x-message", "message", "m"],
  priority: ["x-priority", "priority", "prio", "p"],
  tags: ["x-tags", "tags", "tag", "ta"],
  click: ["x-click", "click"],
  attach: ["x-attach", "attach", "a"],
  filename: ["x-filename", "filename", "file", "f"],
  icon: ["x-icon", "icon"],
  actions: ["x-actions", "actions", "action"],
  delay: ["x-delay", "delay", "x-at", "at", "x-in", "in"],
  sequence_id: ["x-sequence-id", "sequence-id", "sid"],
  markdown: ["x-markdown", "markdown", "md"],
  email: ["x-email", "x-e-mail", "email", "e-mail", "mail", "e"],
  call: ["x-call", "call"],
  cache: ["x-cache", "cache"],
  firebase: ["x-firebase", "firebase"],
  template: ["x-template", "template", "tpl"],
  unifiedpush: ["x-unifiedpush", "unifiedpush", "up"],
};

/** Browsers and proxies add RFC 9218's header of the same name, such as `Priority: u=3, i`. */
const HTTP_PRIORITY = /^u=\d/;

export type Parameters = Partial<Record<keyof typeof SPELLINGS, string>>;

const PARAMETER_OF = new Map(
  Object.entries(SPELLINGS).flatMap(([parameter, names]) =>
    names.map((name) => [name, parameter as keyof Parameters] as const),
  ),
);

export function isParameter(name: string): boolean {
  return name === "topic" || Object.hasOwn(SPELLINGS, name);
}

export async function readParameters({ headers, query }: HookRequest): Promise<Parameters> {
  const given: Parameters = {};
  const inQuery = new Map(Object.entries(query).map(([name, value]) => [name.toLowerCase(), value]));
  const named = new Set([...Object.keys(headers), ...inQuery.keys()].map((name) => PARAMETER_OF.get(name)));
  for (const parameter of named) {
    if (!parameter) continue;
    const names = SPELLINGS[parameter];
    const header = names.find(
      (name) => headers[name] && !(parameter === "priority" && HTTP_PRIORITY.test(String(headers[name]))),
    );
    const value = header
      ? await headerText(header, String(headers[header]))
      : names.map((name) => inQuery.get(name)).find(Boolean);
    given[parameter] = value?.trim();
  }
  if (/^text\/markdown/i.test(headers["content-type"] ?? "")) given.markdown = "yes";
  if (given.message) given.message = given.message.replaceAll("\\n", "\n");
  return given;
}
