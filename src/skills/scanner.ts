import { statSync } from "node:fs";
import { basename } from "node:path";
import { pacer } from "../base/pace.ts";
import { Refusal } from "../base/refusal.ts";
import { readTextFile } from "../base/text-file.ts";
import type { SkillsConfig } from "../config/skills.ts";
import { discover, type Found } from "./discover.ts";
import { sealFolder } from "./files.ts";
import { type Overrides, overridesOf, parseSkill } from "./parse.ts";
import { causeOf, MAX_FILE_BYTES, type Problem, type Root, type Skill } from "./skill.ts";

/** Bodies stay in memory, so that a broken edit leaves the last good one. */
const MAX_BYTES_PER_SCOPE = 256 * 2 ** 20;

export interface Scan {
  /** In the order of their roots. */
  skills: Skill[];
  problems: Problem[];
  /** Every folder that has a SKILL.md, whether or not it loaded. */
  folders: Set<string>;
}

interface Loaded {
  skill: Skill;
  /** Identifies the version of the file that was read. */
  stamp: string;
  size: number;
}

/** Reads the skills under some roots, and remembers them: a later scan parses only what has changed. */
export class Scanner {
  readonly #roots: Root[];
  readonly #overrides: Overrides;
  #loaded = new Map<string, Loaded>();

  constructor(roots: Root[], overrides: SkillsConfig["overrides"]) {
    this.#roots = roots;
    this.#overrides = overridesOf(overrides);
  }

  async scan(): Promise<Scan> {
    const { found, problems } = await discover(this.#roots);
    const pace = pacer();
    const loaded = new Map<string, Loaded>();
    const room = { bundled: MAX_BYTES_PER_SCOPE, user: MAX_BYTES_PER_SCOPE, project: MAX_BYTES_PER_SCOPE };
    for (const place of found) {
      const { scope, folder, location: path } = place;
      let current = this.#loaded.get(folder);
      try {
        if (room[scope] <= 0) throw new Refusal("invalid", "The skills before it fill 256 MiB. Remove some.");
        current = await this.#load(place, current);
        for (const message of current.skill.notes) problems.push({ path, message });
      } catch (error) {
        const kept =
          current && scope !== "project" ? " Its last good version stays in use until the bot restarts." : "";
        problems.push({ path, message: causeOf(error) + kept });
        current &&= { ...current, stamp: "", skill: { ...current.skill, stale: true, seal: undefined } };
      }
      if (current) loaded.set(folder, current);
      room[scope] -= current?.size ?? 0;
      await pace();
    }
    this.#loaded = loaded;
    const skills = [...loaded.values()].map(({ skill }) => skill);
    return { skills, problems, folders: new Set(found.map(({ folder }) => folder)) };
  }

  /** A project skill is read whole every time: trust must not rest on timestamps. */
  async #load(place: Found, previous: Loaded | undefined): Promise<Loaded> {
    const { ino, size, mtimeMs, ctimeMs } = statSync(place.location);
    const stamp = `${place.location} ${ino} ${size} ${mtimeMs} ${ctimeMs}`;
    if (place.scope !== "project" && previous?.stamp === stamp) return previous;
    const source = readTextFile(place.location, MAX_FILE_BYTES);
    const text = parseSkill(source, basename(place.folder), this.#overrides);
    const seal = place.scope === "project" ? await sealFolder(place.folder, source) : undefined;
    return { stamp, size, skill: { ...text, ...place, seal, stale: false } };
  }
}
