import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { type Dirent, readFileSync, readlinkSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { pacer } from "../base/pace.ts";
import { Refusal } from "../base/refusal.ts";
import { entriesOf, isWithin, NOT_SEARCHED, realPath, SKILL_FILE } from "./paths.ts";
import { causeOf, MAX_FILE_BYTES, type Seal, type Skill } from "./skill.ts";

const MAX_ENTRIES = 1000;
const MAX_SEALED_BYTES = 16 * 2 ** 20;
const MAX_LISTED = 100;

export interface Resource {
  encoding: "utf-8" | "base64";
  content: string;
}

/**
 * Records a project skill's folder. `source` is the very text that was parsed, so what an admin trusts is
 * what is served, whatever happens on the disk meanwhile.
 */
export async function sealFolder(folder: string, source: string): Promise<Seal> {
  const pace = pacer();
  const digests = new Map<string, string>();
  let [entries, bytes] = [0, 0];
  for (const { path, entry } of walk(folder, (name) => name === ".git")) {
    const file = join(folder, path);
    entries += 1;
    bytes += entry.isFile() ? statSync(file).size : 0;
    if (entries > MAX_ENTRIES || bytes > MAX_SEALED_BYTES) {
      throw new Refusal(
        "invalid",
        "A project skill holds at most 1,000 files and 16 MiB. Move the rest out.",
      );
    }
    if (entry.isFile()) digests.set(path, digest(readFileSync(file)));
    if (entry.isSymbolicLink()) digests.set(path, `link to ${readlinkSync(file)}`);
    await pace();
  }
  return { fingerprint: digest(JSON.stringify([source, ...digests])), digests };
}

/** The first hundred of the files that `readResource` serves, nearest first. */
export function listResources({ folder, seal }: Skill): string[] {
  const paths: string[] = [];
  for (const path of seal?.digests.keys() ?? visibleFiles(folder)) {
    if (!SKILL_FILE.test(path) && locate(folder, path)) paths.push(path);
    if (paths.length === MAX_LISTED) break;
  }
  return paths;
}

export function readResource({ name, folder, seal }: Skill, path: string): Resource {
  const file = locate(folder, path);
  if (!file)
    throw new Refusal("not_found", `${name} has no file ${path}. Activate the skill to list its files.`);
  if (file.size > MAX_FILE_BYTES) throw new Refusal("invalid", `${path} is over 2 MiB, so it is not served.`);
  const bytes = readBytes(folder, file.path);
  if (seal && seal.digests.get(file.path) !== digest(bytes)) {
    throw new Refusal(
      "forbidden",
      `${path} changed after ${name} was trusted. Ask an admin to trust it again.`,
    );
  }
  const encoding = isUtf8(bytes) ? "utf-8" : "base64";
  return { encoding, content: bytes.toString(encoding) };
}

function readBytes(folder: string, path: string): Buffer {
  try {
    return readFileSync(join(folder, path));
  } catch (error) {
    throw new Refusal("unavailable", `The bot cannot read ${path}: ${causeOf(error)}`);
  }
}

/** Where `path` really leads, if that is a regular file inside the folder and not hidden, as `.env` is. */
function locate(folder: string, path: string): { path: string; size: number } | undefined {
  const real = realPath(resolve(folder, path));
  if (!real || !isWithin(folder, real)) return undefined;
  const parts = relative(folder, real).split(sep);
  const stats = statSync(real, { throwIfNoEntry: false });
  return stats?.isFile() && !parts.some(isHidden) ? { path: parts.join("/"), size: stats.size } : undefined;
}

function isHidden(name: string): boolean {
  return name.startsWith(".") || NOT_SEARCHED.has(name);
}

function visibleFiles(folder: string): string[] {
  const paths: string[] = [];
  try {
    for (const { path } of walk(folder, isHidden)) if (paths.push(path) === MAX_ENTRIES) break;
  } catch {
    // A folder that has just gone, or that the bot may not read, offers no files; the instructions still stand.
  }
  return paths;
}

/** Every entry under a folder, nearest first. It follows no link. */
function* walk(folder: string, skip: (name: string) => boolean): Generator<{ path: string; entry: Dirent }> {
  const queue = [""];
  for (const prefix of queue) {
    for (const entry of entriesOf(join(folder, prefix))) {
      if (skip(entry.name)) continue;
      if (entry.isDirectory()) queue.push(`${prefix}${entry.name}/`);
      yield { path: prefix + entry.name, entry };
    }
  }
}

function digest(content: string | Uint8Array): string {
  return hash("sha256", content);
}
