import { statSync } from "node:fs";
import { relative, sep } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import type { Log } from "../base/log.ts";
import { MAX_DEPTH } from "./discover.ts";
import { isWithin, leavesProject, NOT_SEARCHED, realPath } from "./paths.ts";
import type { Root } from "./skill.ts";

/** Long enough for an editor to finish saving, or for a burst of files to become one reload. */
const SETTLE_MS = 200;

/** Calls `onChange` shortly after anything under the roots changes, also under one that does not exist yet. */
export class Watcher {
  readonly #watchers = new Map<string, FSWatcher>();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly roots: Root[],
    private readonly log: Log,
    private readonly onChange: () => void,
  ) {}

  /**
   * Call it before each scan, since a root may have appeared, gone or been linked elsewhere. Once it
   * resolves, no change goes unnoticed.
   */
  async follow(): Promise<void> {
    const wanted = new Map<string, Root>();
    for (const { scope, path } of this.roots.filter((root) => !leavesProject(root))) {
      const real = realPath(path);
      const identity = real && statSync(real, { throwIfNoEntry: false })?.ino;
      for (const each of [path, real ?? path])
        wanted.set(`${scope} ${identity} ${each}`, { scope, path: each });
    }
    for (const [key, watcher] of this.#watchers) {
      if (wanted.has(key)) continue;
      this.#watchers.delete(key);
      await watcher.close();
    }
    for (const [key, root] of wanted) {
      if (!this.#watchers.has(key)) this.#watchers.set(key, await this.#watch(root));
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#watchers.values()].map((watcher) => watcher.close()));
    clearTimeout(this.#timer);
  }

  async #watch({ scope, path: root }: Root): Promise<FSWatcher> {
    // Any file of a project skill bears on its trust. Elsewhere, resources are read when they are asked for.
    const everyFile = scope === "project";
    const watcher = watch(root, {
      ignoreInitial: true,
      ignorePermissionErrors: true,
      // A link is followed only if it stays within the roots, and those are all watched.
      followSymlinks: false,
      depth: everyFile ? 2 * MAX_DEPTH : MAX_DEPTH,
      atomic: false,
      ignored: (path, stats) =>
        !isWithin(root, path) ||
        relative(root, path)
          .split(sep)
          .some((part) => NOT_SEARCHED.has(part)) ||
        (!everyFile && stats?.isFile() === true && !/\.md$/i.test(path)),
    });
    watcher.on("all", () => {
      this.#timer ??= setTimeout(() => {
        this.#timer = undefined;
        this.onChange();
      }, SETTLE_MS);
    });
    // Past the system's limit on watches, every further folder fails in the same way.
    let warned = false;
    watcher.on("error", (err) => {
      if (!warned) this.log.warn({ err, root }, "Cannot watch all skills; use !skills reload after a change");
      warned = true;
    });
    await new Promise<void>((resolve) => watcher.once("ready", resolve));
    return watcher;
  }
}
