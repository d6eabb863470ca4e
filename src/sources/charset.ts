import { isUtf8 } from "node:buffer";
import { MIMEType } from "node:util";

const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };
const UTF_8 = new TextDecoder();
/** Node's parser takes time with the square of a run of spaces. A boundary has up to 70 characters. */
const MAX_TYPE_LENGTH = 1000;

/** Undefined for a `Content-Type` that is absent, empty, malformed or too long. */
export function mediaType(header: string | undefined): MIMEType | undefined {
  try {
    return header && header.length <= MAX_TYPE_LENGTH ? new MIMEType(header) : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if the bytes are not text in that charset. An unknown charset counts as UTF-8. */
export function decode(bytes: Uint8Array, charset?: string | null): string | undefined {
  if (!charset && isUtf8(bytes)) return UTF_8.decode(bytes);
  const marked = BYTE_ORDER_MARKS[Buffer.from(bytes.subarray(0, 2)).toString("hex")];
  const declared = marked ?? encodingOf(charset);
  // Java's HTTP clients declare Latin-1 unless told otherwise, whatever they send.
  const encoding = declared === "windows-1252" && isUtf8(bytes) ? "utf-8" : declared;
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    // Unless it streams, Node 20 loses the € and the quotation marks of windows-1252.
    return decoder.decode(bytes, { stream: encoding !== "utf-8" }) + decoder.decode();
  } catch {
    return undefined;
  }
}

function encodingOf(charset: string | null | undefined): string {
  try {
    return new TextDecoder(charset ?? undefined).encoding;
  } catch {
    return "utf-8";
  }
}
