import { Refusal } from "../../base/refusal.ts";
import type { Attachment } from "../../nudges/attachments/attachment.ts";
import { bodyBytes, bodyText, jsonObject, type Payload, readPayload } from "../body.ts";
import type { HookRequest } from "../format.ts";
import { NtfyRefusal, refusedAs } from "./errors.ts";
import { isParameter, type Parameters } from "./parameters.ts";

/** What a request's body adds to its headers. */
export interface Contents {
  fields: Record<string, unknown>;
  files: Attachment[];
}

/** With `Attach` the body is the message, and with `Filename` it is the file. Otherwise its bytes tell. */
export async function readContents(
  request: HookRequest,
  { attach, filename }: Parameters,
): Promise<Contents> {
  const data = bodyBytes(request.body);
  const asFile = { fields: {}, files: data.length > 0 ? [{ name: filename ?? "", data }] : [] };
  if (request.topic && attach)
    return {
      fields: { message: refusedAs("message", () => bodyText(data, request.headers).trim()) },
      files: [],
    };
  if (request.topic && filename && !isMultipart(request)) return asFile;
  const payload = await readPayload(request).catch((error: unknown) => {
    // Text in an unknown charset, or too large to read, arrives at a topic as a file, as it does in ntfy.
    if (!(error instanceof Refusal) || isMultipart(request)) throw error;
    if (error.code === "too_large" && !request.topic) throw error;
  });
  if (!payload || (payload.files.length > 0 && !payload.fields)) return asFile;
  return { fields: fieldsOf(payload, request), files: payload.files };
}

function isMultipart({ headers }: HookRequest): boolean {
  return /^multipart\/form-data/i.test(headers["content-type"] ?? "");
}

function fieldsOf({ text, fields }: Payload, request: HookRequest): Record<string, unknown> {
  if (isMultipart(request) && !text) return { message: fields?.text ?? fields?.body, ...fields };
  if (!request.topic && text.trimStart().startsWith("{")) {
    const json = fields ?? refusedAs("json", () => jsonObject(text));
    if ("topic" in json || "message" in json) return json;
    throw new NtfyRefusal("topic", "topic: required. To send this JSON as it is, add a topic to the URL.");
  }
  // ntfy's own fields, as a form or at a topic's URL. Any other JSON is a message like any text.
  const isMeantForNtfy = fields && "message" in fields && Object.keys(fields).every(isParameter);
  return isMeantForNtfy ? fields : { message: text.trim() };
}
