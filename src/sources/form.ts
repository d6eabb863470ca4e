import { buffer } from "node:stream/consumers";
import type { MIMEType } from "node:util";
import { Refusal } from "../base/refusal.ts";
import { decode } from "./charset.ts";

const MAX_FIELDS = 200;
const MAX_TEXT_BYTES = 4 * 2 ** 20;
const MAX_PART_HEADER_BYTES = 4096;
const SPACE = 0x20;

/** A file that came with a request. Its name and type are the sender's word. */
export interface Upload {
  name: string;
  type: string;
  data: Buffer;
}

export interface Form {
  /** The first value of a repeated name. */
  fields: Record<string, string>;
  files: Upload[];
}

/** Undefined if the body does not begin as a form does: `curl -d` labels any text as one. */
export function urlEncodedForm(body: Buffer, charset?: string | null): Form | undefined {
  if (!/^[\w.%[\]+-]{1,100}=/.test(body.toString("latin1", 0, 101))) return undefined;
  if (body.length > MAX_TEXT_BYTES)
    throw new Refusal("too_large", "A URL-encoded form can be up to 4 MiB. Send files in a multipart form.");
  // Latin-1 keeps each byte, so that the escaped ones and the others are decoded together.
  const source = body.toString("latin1").replace(/\r?\n$/, "");
  const read = (part: string): string =>
    decode(percentDecoded(part), charset) ?? decode(Buffer.from(part, "latin1"), charset) ?? "";
  const fields = new Map<string, string>();
  for (const pair of source.split("&", MAX_FIELDS).filter(Boolean)) {
    const [written = ""] = pair.split("=", 1);
    const name = read(written);
    if (!fields.has(name)) fields.set(name, read(pair.slice(written.length + 1)));
  }
  return { fields: Object.fromEntries(fields), files: [] };
}

/** `URLSearchParams` knows only UTF-8. */
function percentDecoded(part: string): Buffer {
  const bytes = Buffer.alloc(part.length);
  let length = 0;
  for (let at = 0; at < part.length; at++) {
    const hex = part[at] === "%" && part.slice(at + 1, at + 3);
    if (hex && /^[\da-f]{2}$/i.test(hex)) {
      bytes[length++] = Number.parseInt(hex, 16);
      at += 2;
    } else bytes[length++] = part[at] === "+" ? SPACE : part.charCodeAt(at);
  }
  return bytes.subarray(0, length);
}

/** Busboy has such a limit too, but makes a stream for each part beyond it all the same. */
function hasTooManyParts(body: Buffer, type: MIMEType): boolean {
  const delimiter = `\r\n--${type.params.get("boundary")}`;
  let parts = 0;
  for (let at = body.indexOf(delimiter); at >= 0 && parts <= MAX_FIELDS; at = body.indexOf(delimiter, at + 1))
    parts++;
  return parts > MAX_FIELDS;
}

export async function multipartForm(body: Buffer, type: MIMEType): Promise<Form> {
  if (hasTooManyParts(body, type))
    throw new Refusal("invalid", `The multipart form has more than ${MAX_FIELDS} parts.`);
  const form = await readParts(body, String(type));
  const length = Object.values(form.fields).reduce((sum, value) => sum + Buffer.byteLength(value), 0);
  if (length > MAX_TEXT_BYTES)
    throw new Refusal("too_large", "A form's fields can hold up to 4 MiB. Send more as a file.");
  return form;
}

async function readParts(body: Buffer, contentType: string): Promise<Form> {
  const { Busboy } = await import("@fastify/busboy");
  const fields = new Map<string, string>();
  const uploads: Promise<Upload>[] = [];
  try {
    await new Promise<void>((resolve, reject) => {
      const limits = { fieldSize: MAX_TEXT_BYTES + 1, headerSize: MAX_PART_HEADER_BYTES };
      new Busboy({ headers: { "content-type": contentType }, limits })
        .on("field", (name, value) => fields.has(name) || fields.set(name, value))
        .on("file", (field, stream, name, _encoding, type) => {
          const upload = buffer(stream).then((data) => ({ name: name || field, type, data }));
          upload.catch(reject);
          uploads.push(upload);
        })
        .on("error", reject)
        .on("finish", resolve)
        .end(body);
    });
    // A browser sends an empty part for a file that nobody chose.
    const files = (await Promise.all(uploads)).filter(({ data }) => data.length > 0);
    return { fields: Object.fromEntries(fields), files };
  } catch (error) {
    const cause = error instanceof Error ? error.message : "It is malformed";
    throw new Refusal("invalid", `The multipart form cannot be read. ${cause}.`);
  }
}
