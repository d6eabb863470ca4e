import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { Refusal } from "./refusal.ts";

/** Reads a UTF-8 file that a person named, without its byte order mark and with \n for each line end. */
export function readTextFile(path: string, maxBytes: number): string {
  try {
    if (statSync(path).size > maxBytes) throw new Error(`it is over ${maxBytes / 2 ** 20} MiB`);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)).replace(/\r\n?/g, "\n");
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** The same, a line at a time, for a file or pipe of any size. `node:readline` neither limits nor checks a line. */
export function* readLines(path: string, maxLineBytes: number): Generator<string, void> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const buffer = Buffer.alloc(2 ** 16);
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    let [line, afterReturn] = ["", false];
    for (let size = -1; size !== 0; ) {
      size = readSync(file, buffer);
      const text = decoder.decode(buffer.subarray(0, size), { stream: size > 0 });
      const [rest, ...starts] = text.slice(Number(afterReturn && text[0] === "\n")).split(/\r\n?|\n/);
      afterReturn = text.endsWith("\r");
      line += rest;
      if (line.length > maxLineBytes) throw new Error(`it has a line of over ${maxLineBytes / 2 ** 20} MiB`);
      for (const start of starts) {
        yield line;
        line = start;
      }
    }
    yield line;
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function unreadable(path: string, error: unknown): Refusal {
  const { code, message } = error as NodeJS.ErrnoException;
  const notText = "it is not UTF-8 text. Save it as UTF-8, or unpack it if it is compressed.";
  const cause = code === "ERR_ENCODING_INVALID_ENCODED_DATA" ? notText : message;
  return new Refusal("invalid", `Cannot read ${path}: ${cause}`);
}
