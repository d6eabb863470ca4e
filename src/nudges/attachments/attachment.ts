import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { escapeMarkdown } from "../../base/text.ts";
import { MAX_FILE_BYTES, MAX_FILES, MIB } from "./limits.ts";

/** Holds a nudge with two of the largest files, or with one of them in base64. */
export const MAX_UPLOAD_BYTES = 32 * MIB;

/** A file as its sender hands it in. Its type is read from its bytes and its name. */
export interface Attachment {
  name: string;
  data: Uint8Array;
}

const DATA_URL_PREFIX = /^data:[^,]{0,200};base64,/;

/** Either alphabet, and the line breaks that `base64` writes. Node's decoder would skip anything else in silence. */
const NOT_BASE64 = /[^\w+/=\s-]/;

const base64 = z
  .string()
  .transform((text) => text.replace(DATA_URL_PREFIX, ""))
  .refine((text) => !NOT_BASE64.test(text), "expected the file's content in base64")
  .transform((text) => Buffer.from(text, "base64"));

/** A multipart request brings bytes, which have no place in a JSON schema. */
const content = z
  .unknown()
  .transform((given, context): Uint8Array => {
    if (given instanceof Uint8Array) return given;
    const { data, error } = base64.safeParse(given);
    for (const { message } of error?.issues ?? []) context.addIssue(message);
    return data ?? z.NEVER;
  })
  .meta({ type: "string", contentEncoding: "base64" });

const TOO_MANY = `a nudge takes at most ${MAX_FILES} files`;

export const attachments = z
  .array(z.strictObject({ name: z.string().max(255), data: content }))
  .max(MAX_FILES, TOO_MANY);

export function requireWithinLimits(files: Attachment[]): void {
  if (files.length > MAX_FILES) throw new Refusal("invalid", `attachments: ${TOO_MANY}`);
  for (const [index, { data }] of files.entries()) {
    if (data.length === 0) throw new Refusal("invalid", `attachments.${index}: the file is empty`);
    if (data.length > MAX_FILE_BYTES)
      throw new Refusal(
        "too_large",
        `attachments.${index}: a file may have at most ${MAX_FILE_BYTES / MIB} MiB`,
      );
  }
}

/** A line of Markdown for the nudge's text. */
export function notSentNote(name: string, cause: string): string {
  return `*${escapeMarkdown(`The file ${name} could not be sent: ${cause}.`)}*`;
}
