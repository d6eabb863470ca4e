import { extname } from "node:path";
import { GIF } from "image-size/types/gif";
import { JPG } from "image-size/types/jpg";
import { PNG } from "image-size/types/png";
import { WEBP } from "image-size/types/webp";
import mime from "mime/lite";
import { shorten } from "../../base/text.ts";
import type { FileInfo } from "../../matrix/send/outgoing.ts";
import type { Attachment } from "./attachment.ts";

/** The kinds that every Matrix client shows inline. */
const PICTURES = { "image/png": PNG, "image/jpeg": JPG, "image/gif": GIF, "image/webp": WEBP };

/** From this EXIF orientation on, a picture is shown turned by a quarter. */
const FIRST_TURNED = 5;

const FRAME_MARKERS = [0xffc0, 0xffc1, 0xffc2];
const MAX_SEGMENTS = 300;
const SEARCHED_BYTES = 2 ** 15;

const UNKNOWN_TYPE = "application/octet-stream";
const MAX_NAME_LENGTH = 255;

/** A picture is known by its bytes, as cameras and scripts often name no type, or the wrong one. */
export function describeFile({ name: given, data }: Attachment): FileInfo {
  const picture = measure(data);
  const base = baseName(given) || "attachment";
  const name = picture && !extname(base) ? `${base}.${mime.getExtension(picture.type)}` : base;
  return { name, type: mime.getType(name) ?? UNKNOWN_TYPE, size: data.length, ...picture };
}

/** Without folders, and without the marks that hide or reorder a name's ending. */
function baseName(path: string): string {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
  const visible = name.slice(0, 2 * MAX_NAME_LENGTH).replace(/[\p{Cc}\p{Bidi_Control}]/gu, "");
  return shorten(visible.trim(), MAX_NAME_LENGTH);
}

/** Where a JPEG's segments do not lead to its size, the library searches the rest slowly, byte by byte. */
function headOfJpeg(data: Uint8Array): Uint8Array {
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  for (let at = 2, segments = 0; data[at] === 0xff && segments < MAX_SEGMENTS; segments++) {
    const hasSize = FRAME_MARKERS.includes(view.getUint16(at));
    at += 2 + view.getUint16(at + 2);
    if (hasSize) return data.subarray(0, at);
  }
  return data.subarray(0, SEARCHED_BYTES);
}

function measure(data: Uint8Array): Required<Pick<FileInfo, "type" | "width" | "height">> | undefined {
  try {
    const [type, format] = Object.entries(PICTURES).find(([, each]) => each.validate(data)) ?? [];
    if (!type || !format) return undefined;
    const { width, height, orientation = 1 } = format.calculate(format === JPG ? headOfJpeg(data) : data);
    return orientation >= FIRST_TURNED ? { type, width: height, height: width } : { type, width, height };
  } catch {
    // A damaged picture still goes out, as a file.
    return undefined;
  }
}
