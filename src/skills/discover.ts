import { type Dirent, statSync } from "node:fs";
import { join } from "node:path";
import { pacer } from "../base/pace.ts";
import { count } from "../base/text.ts";
import { entriesOf, isWithin, leavesProject, NOT_SEARCHED, realPath, SKILL_FILE } from "./paths.ts";
import { causeOf, type Problem, type Root, type Scope } from "./skill.ts";

export const MAX_DEPTH = 6;
const MAX_FOLDERS = 25_000;

export interface Found {
  scope: Scope;
  folder: string;
  location: string;
}

/** Finds each skill's file under the roots, in the roots' order. A skill inside a skill is only a resource. */
export async function discover(
  roots: Root[],
  maxFolders = MAX_FOLDERS,
): Promise<{ found: Found[]; problems: Problem[] }> {
  const walk = new Walk(maxFolders);
  for (const root of roots) walk.admit(root);
  for (const root of walk.roots) await walk.search(root);
  return { found: walk.found, problems: walk.problems };
}

class Walk {
  readonly roots: Root[] = [];
  readonly found: Found[] = [];
  readonly problems: Problem[] = [];
  readonly #visited = new Set<string>();
  readonly #pace = pacer();

  constructor(readonly maxFolders: number) {}

  /** A root need not exist yet. */
  admit(root: Root): void {
    const path = realPath(root.path);
    if (leavesProject(root))
      this.#report(root.path, "It leads out of the project. Add its target to skills.dirs instead.");
    else if (path) this.roots.push({ ...root, path });
  }

  /** Breadth first, so that one deep tree cannot use up the limit before its neighbours are seen. */
  async search({ scope, path: root }: Root): Promise<void> {
    const queue = [{ folder: root, depth: 0 }];
    const before = this.found.length;
    let rootSkill: Found | undefined;
    for (const [index, { folder, depth }] of queue.entries()) {
      if (index > this.maxFolders) {
        this.#report(
          root,
          `The search stopped after ${count(this.maxFolders, "folder")}. Name a narrower one.`,
        );
        break;
      }
      if (this.#visited.has(folder)) continue;
      this.#visited.add(folder);
      await this.#pace();
      const entries = this.#list(folder);
      const file = entries.find((entry) => SKILL_FILE.test(entry.name) && !entry.isDirectory());
      const skill = file && this.#skillAt(scope, folder, file);
      if (depth === 0) rootSkill = skill;
      else if (skill) this.found.push(skill);
      if (file && depth > 0) continue;
      for (const entry of entries) {
        await this.#pace();
        const child = entry === file ? undefined : this.#subfolder(scope, folder, entry);
        if (child && depth < MAX_DEPTH) queue.push({ folder: child, depth: depth + 1 });
        else if (child) this.#report(child, `It is over ${MAX_DEPTH} folders deep, so it is not searched.`);
      }
    }
    // A root may be one skill, but a stray file must not turn a whole collection into its resources.
    if (rootSkill && this.found.length === before) this.found.push(rootSkill);
    else if (rootSkill)
      this.#report(rootSkill.location, "It lies among skills. Give it a folder of its own.");
  }

  #list(folder: string): Dirent[] {
    try {
      return entriesOf(folder);
    } catch (error) {
      this.#report(folder, `The folder cannot be read: ${causeOf(error)}`);
      return [];
    }
  }

  #skillAt(scope: Scope, folder: string, file: Dirent): Found | undefined {
    const location = join(folder, file.name);
    const target = file.isSymbolicLink() ? this.#follow(scope, location) : { isFile: file.isFile() };
    if (target?.isFile) return { scope, folder, location };
    // Reading a pipe or a device could wait for ever.
    if (target) this.#report(location, "It is not a regular file.");
    return undefined;
  }

  #subfolder(scope: Scope, folder: string, entry: Dirent): string | undefined {
    if (NOT_SEARCHED.has(entry.name)) return undefined;
    if (entry.isDirectory()) return join(folder, entry.name);
    const target = entry.isSymbolicLink() ? this.#follow(scope, join(folder, entry.name)) : undefined;
    return target?.isFolder ? target.path : undefined;
  }

  /** No link crosses the project's border: it would spare a project skill the need for trust, or withhold another. */
  #follow(scope: Scope, link: string): { path: string; isFile: boolean; isFolder: boolean } | undefined {
    const path = realPath(link);
    const home = path && this.roots.find((root) => isWithin(root.path, path));
    if (!path) this.#report(link, "The link leads nowhere. Repair or remove it.");
    else if (!home)
      this.#report(link, "The link leads out of the skill folders. Add its target to skills.dirs.");
    else if ((home.scope === "project") !== (scope === "project")) {
      this.#report(link, "Links between project skills and other skills are not followed. Remove it.");
    } else {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats && { path, isFile: stats.isFile(), isFolder: stats.isDirectory() };
    }
    return undefined;
  }

  #report(path: string, message: string): void {
    this.problems.push({ path, message });
  }
}
