import { isUtf8 } from "node:buffer";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { createPatch, FILE_HEADERS_ONLY } from "diff";
import jju from "jju";
import { isRecord } from "../../base/record.ts";
import { Refusal } from "../../base/refusal.ts";

export type Settings = Record<string, unknown>;

/** A file of an agent, and what becomes of its text. A file that is missing or to be deleted has the text "". */
export interface Edit {
  path: string;
  rewrite(text: string): string;
}

export interface Change {
  path: string;
  before: string;
  after: string;
}

const AS_JSON = { mode: "json5", quote: '"', quote_keys: true, no_trailing_comma: true, indent: 2 } as const;

export function plan(edits: Edit[]): Change[] {
  return edits
    .map(({ path, rewrite }) => {
      const before = textOf(path);
      const endsLinesInCrlf = before.includes("\r\n") && !/(^|[^\r])\n/.test(before);
      const after = endsLinesInCrlf
        ? rewrite(before.replaceAll("\r\n", "\n")).replaceAll("\n", "\r\n")
        : rewrite(before);
      return { path, before, after };
    })
    .filter(({ before, after }) => before !== after);
}

/** Without the lines around a change, which may hold other programs' secrets. */
export function show({ path, before, after }: Change): string {
  return createPatch(path, before, after, undefined, undefined, {
    context: 0,
    headerOptions: FILE_HEADERS_ONLY,
  });
}

/** A running agent never reads half a file, and a file keeps its mode and any link to it. */
export function write(path: string, text: string): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  if (text === "" && target === path) {
    rmSync(path, { force: true });
    return;
  }
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  const temporary = `${target}.${process.pid}.tmp`;
  writeFileSync(temporary, text, { mode: exists ? statSync(target).mode : 0o600 });
  renameSync(temporary, target);
}

function textOf(path: string): string {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  if (!isUtf8(bytes))
    throw new Refusal("invalid", `${path} is not UTF-8. Save it as UTF-8. Nothing was written.`);
  return bytes.toString();
}

/** Changes a file of JSON or JSON5, and keeps its comments and layout. */
export function editJson(path: string, change: (settings: Settings) => void): Edit {
  const refuse = (problem: string): Refusal =>
    new Refusal("invalid", `${path} ${problem}. Nothing was written.`);
  const parse = (text: string): Settings => {
    try {
      return text.trim() === ""
        ? {}
        : asSettings(jju.parse(text, { reserved_keys: "replace" }), "its content");
    } catch (error) {
      // The parser's own message quotes the line, which may hold a secret.
      throw refuse(
        error instanceof Refusal ? error.message : `is not JSON in line ${(error as { row: number }).row}`,
      );
    }
  };
  return {
    path,
    rewrite(text) {
      const [before, after] = [parse(text), parse(text)];
      try {
        change(after);
      } catch (error) {
        throw error instanceof Refusal ? refuse(error.message) : error;
      }
      if (isDeepStrictEqual(before, after)) return text;
      if (/^\s*(\{\s*\})?\s*$/.test(text)) return `${JSON.stringify(after, null, 2)}\n`;
      const updated = jju.update(text, after, AS_JSON);
      if (!isDeepStrictEqual(parse(updated), after))
        throw refuse("has a layout that cannot be changed safely");
      return updated;
    },
  };
}

function asSettings(value: unknown, name: string): Settings {
  if (isRecord(value)) return value;
  throw new Refusal("invalid", `needs an object as ${name}`);
}

/** Changes the value at a path of keys. It makes the objects on the way, and drops those that it leaves empty. */
export function update(
  settings: Settings,
  [key = "", ...rest]: string[],
  change: (value: unknown) => unknown,
): void {
  const before = settings[key];
  const inner = rest.length > 0 ? { ...asSettings(before ?? {}, key) } : undefined;
  if (inner) update(inner, rest, change);
  const after = inner ?? change(before);
  if (!isEmpty(after)) settings[key] = after;
  else if (!isEmpty(before)) delete settings[key];
}

/** Replaces our items in the list at a path of keys, and leaves all others where they are. */
export function replaceItems(
  settings: Settings,
  keys: string[],
  isOurs: (item: unknown) => boolean,
  ours: unknown[],
): void {
  update(settings, keys, (list = []) => {
    if (!Array.isArray(list)) throw new Refusal("invalid", `needs a list as ${keys.join(".")}`);
    const others = list.filter((item) => !isOurs(item));
    const place = list.findIndex(isOurs);
    return others.toSpliced(place < 0 ? others.length : place, 0, ...ours);
  });
}

function isEmpty(value: unknown): boolean {
  return (
    value === undefined || (typeof value === "object" && value !== null && Object.keys(value).length === 0)
  );
}
