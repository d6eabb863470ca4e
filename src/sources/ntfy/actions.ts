import { z } from "zod";
import { parseOrRefuse } from "../../base/parse.ts";
import { Refusal } from "../../base/refusal.ts";
import { shorten } from "../../base/text.ts";
import { parseJson } from "../body.ts";
import { optionalText } from "../format.ts";

export const MAX_LABEL_LENGTH = 100;
const MAX_ACTIONS = 3;
const MAX_LENGTH = 16_384;

/** `key=value` or a bare value, perhaps in quotes, and the mark that ends it. */
const FIELD = /\s*(?:([-.\w]+)\s*=\s*)?(?:(["'])(.*?)(?<!\\)\2\s*|([^\s,;"'][^,;]*)?)([,;]|$)/sy;

const KEYS = ["action", "label", "url", "value", "method", "body", "intent", "clear"];
const THIRD_KEY: Record<string, string> = { view: "url", http: "url", copy: "value" };

const given = optionalText.pipe(z.string().min(1, "required"));
const texts = z.record(z.string(), optionalText).nullish();
const clear = z.union([z.boolean(), z.stringbool()], "expected true or false").nullish();
const common = z.object({ label: given, clear });

const action = z.discriminatedUnion(
  "action",
  [
    common.extend({ action: z.literal("view"), url: given }),
    common.extend({ action: z.literal("copy"), value: given }),
    common.extend({ action: z.literal("broadcast"), intent: z.string().nullish(), extras: texts }),
    common
      .extend({
        action: z.literal("http"),
        url: given,
        method: z.string().toUpperCase().nullish(),
        headers: texts,
        body: z.string().max(MAX_LENGTH).nullish(),
      })
      .refine(
        ({ method, body }) => !(body && /^(GET|HEAD)$/.test(method ?? "")),
        "a GET or HEAD has no body",
      ),
  ],
  "expected view, http, copy or broadcast",
);

const anyCase = z.looseObject({ action: z.string().toLowerCase() });
const actions = z
  .array(z.unknown())
  .max(MAX_ACTIONS, `at most ${MAX_ACTIONS} are allowed`)
  .pipe(z.array(anyCase.pipe(action)));

export type Action = z.output<typeof action>;

/** Takes a JSON list, its text, or ntfy's short form: `view, Open, https://example.org; copy, Code, 1234`. */
export function readActions(value: unknown): Action[] {
  if (value === undefined || value === null) return [];
  return parseOrRefuse(actions, typeof value === "string" ? parseText(value.trim()) : value, "actions");
}

function parseText(text: string): unknown {
  if (text.length > MAX_LENGTH) throw new Refusal("invalid", `actions: at most ${MAX_LENGTH} characters`);
  return text.startsWith("[") ? parseJson(text) : parseShortForm(text);
}

function parseShortForm(text: string): object[] {
  const found: object[] = [];
  let fields: [key: string | undefined, value: string][] = [];
  for (let at = 0; at < text.length; at = FIELD.lastIndex) {
    FIELD.lastIndex = at;
    const [whole, key, quote, quoted = "", bare = "", end] = FIELD.exec(text) ?? [];
    if (whole === undefined)
      throw new Refusal("invalid", `actions: a quote after position ${at} is not closed`);
    fields.push([key, quote ? quoted.replaceAll(`\\${quote}`, quote) : bare.trim()]);
    if (end === "," && FIELD.lastIndex < text.length) continue;
    found.push(objectOf(fields));
    fields = [];
  }
  return found;
}

/** The first three fields need no keys. */
function objectOf(fields: [key: string | undefined, value: string][]): object {
  const named: Record<string, string> = {};
  const maps: Record<string, Record<string, string>> = {};
  for (const [index, [written, value]] of fields.entries()) {
    const key = written ?? ["action", "label", THIRD_KEY[named.action?.toLowerCase() ?? ""]][index];
    const [, map, name] = /^(headers|extras)\.(.+)/.exec(written ?? "") ?? [];
    if (map && name) maps[map] = { ...maps[map], [name]: value };
    else if (typeof key === "string" && KEYS.includes(key.toLowerCase())) named[key.toLowerCase()] = value;
    else
      throw new Refusal(
        "invalid",
        `actions: "${shorten(written ?? value, 40)}" is unknown. Quote a value that has , or ;`,
      );
  }
  return { ...named, ...maps };
}
