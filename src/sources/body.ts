import type { IncomingHttpHeaders } from "node:http";
import { tryJson as tryAnyJson } from "../base/json.ts";
import { isRecord } from "../base/record.ts";
import { Refusal } from "../base/refusal.ts";
import { decode, mediaType } from "./charset.ts";
import { multipartForm, type Upload, urlEncodedForm } from "./form.ts";
import { jsonExcess } from "./json-limits.ts";

/** Where Slack, GitHub and Discord put their JSON when it travels in a form. */
const JSON_FIELDS = ["payload", "payload_json"];
/** Shown as text, such JSON could give away its secrets. */
const BEGINS_AS_JSON = /^(\[\s*)?\{\s*["']/;
const SAMPLE_BYTES = 2 ** 16;

/** A body without its wrapping. */
export interface Payload {
  /** The body as text. Empty for a multipart form, and for a body that is a file. */
  text: string;
  /** What a JSON object or a form holds. Text such as `a=b` reads as a form too, so `text` may be meant. */
  fields?: Record<string, unknown>;
  /** A multipart form's files, or the body itself, without a name, if it is not text. */
  files: Upload[];
}

interface Request {
  body: unknown;
  headers: IncomingHttpHeaders;
}

/** Goes by the content, as `curl -d` and many webhooks name the wrong content type. */
export async function readPayload({ body, headers }: Request): Promise<Payload> {
  const bytes = bodyBytes(body);
  const type = mediaType(headers["content-type"]);
  if (type?.essence === "multipart/form-data" && type.params.has("boundary")) {
    const { fields, files } = await multipartForm(bytes, type);
    return { text: "", fields: unwrap(fields), files };
  }
  const charset = type?.params.get("charset");
  const text = decode(bytes, charset);
  if (text === undefined || text.includes("\0")) {
    if (isMeantAsText(bytes)) throw notText();
    return { text: "", files: [{ name: "", type: type?.essence ?? "", data: bytes }] };
  }
  const json = tryJson(text);
  const form = json === undefined ? urlEncodedForm(bytes, charset) : undefined;
  return { text, fields: isRecord(json) ? json : form && unwrap(form.fields), files: [] };
}

/** For a format that takes nothing but an object, as JSON or as a form. */
export function fieldsOf({ text, fields }: Payload): Record<string, unknown> {
  return fields ?? jsonObject(text);
}

function unwrap(form: Record<string, string>): Record<string, unknown> {
  // Uptime Kuma's is `data`, a name that others give to one field among several.
  const names = Object.keys(form).length === 1 ? [...JSON_FIELDS, "data"] : JSON_FIELDS;
  return names.map((name) => tryJson(form[name] ?? "")).find(isRecord) ?? form;
}

/** Text in an undeclared charset has no control characters, and nearly every kind of file has. */
function isMeantAsText(bytes: Buffer): boolean {
  return !bytes.subarray(0, SAMPLE_BYTES).some((byte) => byte < 0x09 || (byte > 0x0d && byte < 0x1b));
}

export function bodyBytes(body: unknown): Buffer {
  return Buffer.isBuffer(body) ? body : Buffer.alloc(0);
}

/** The body as text, in the charset that `headers` declare or else UTF-8. */
export function bodyText(body: unknown, headers: IncomingHttpHeaders = {}): string {
  const text = decode(bodyBytes(body), mediaType(headers["content-type"])?.params.get("charset"));
  if (text === undefined) throw notText();
  return text;
}

function notText(): Refusal {
  return new Refusal(
    "invalid",
    "The body is not UTF-8 text. Send UTF-8, or name its charset in Content-Type.",
  );
}

/** Node hands over a header as Latin-1. Senders write UTF-8, or RFC 2047 encoded words. */
export async function headerText(name: string, value: string): Promise<string> {
  const text = decode(Buffer.from(value, "latin1"));
  if (text === undefined) {
    const remedy = "Send it as UTF-8, encode it as RFC 2047 says, or put it in the query.";
    throw new Refusal("invalid", `The ${name} header is not UTF-8. ${remedy}`);
  }
  return text.includes("=?") ? (await import("libmime")).default.decodeWords(text) : text;
}

/** Undefined if it is not JSON. Past a limit, it is refused if it begins as an object, and is otherwise text. */
export function tryJson(text: string): unknown {
  const excess = /^[{[]/.test(text.trimStart()) && jsonExcess(text);
  if (!excess) return tryAnyJson(text);
  if (BEGINS_AS_JSON.test(text.trimStart())) throw excess;
  return undefined;
}

/** The same, but a mistake in what begins as an object is refused too. */
export function jsonIfMeant(text: string): unknown {
  return BEGINS_AS_JSON.test(text.trimStart()) ? parseJson(text) : tryJson(text);
}

export function parseJson(text: string): unknown {
  const excess = jsonExcess(text);
  if (excess) throw excess;
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = error instanceof SyntaxError && text !== "" ? error.message : "it is empty";
    throw new Refusal("invalid", `The body is not valid JSON: ${cause}.`);
  }
}

export function jsonObject(text: string): Record<string, unknown> {
  const value = parseJson(text);
  if (!isRecord(value)) throw new Refusal("invalid", "The body must be a JSON object.");
  return value;
}
