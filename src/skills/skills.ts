import { mkdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Log } from "../base/log.ts";
import { getOrInsert } from "../base/map.ts";
import { PromiseQueue } from "../base/promise-queue.ts";
import { Refusal } from "../base/refusal.ts";
import { escapeMarkdown } from "../base/text.ts";
import type { Token } from "../config/http.ts";
import type { Config } from "../config/schema.ts";
import type { Db } from "../db/db.ts";
import type { Notices } from "../messages/notices.ts";
import { type Catalog, isWithheld } from "./catalog.ts";
import type { Choices } from "./choices.ts";
import { configuredRoots } from "./paths.ts";
import { type Scan, Scanner } from "./scanner.ts";
import type { Root, Skill } from "./skill.ts";
import { createCatalog } from "./token-catalog.ts";
import { Watcher } from "./watcher.ts";

const NAMES_IN_A_NOTICE = 10;

interface Parts {
  choices: Choices;
  db: Db;
  config: Pick<Config, "skills" | "data_dir" | "http">;
  log: Log;
  notices: Pick<Notices, "tellAdmins">;
}

/** The running bot's skills: the current catalog, kept in step with the disk and the admins' decisions. */
export class Skills {
  readonly roots: Root[];
  readonly #scanner: Scanner;
  #watcher?: Watcher;
  #scan: Scan = { skills: [], problems: [], folders: new Set() };
  /** By the name of the token that sees it. The bot's own has none. */
  readonly #catalogs = new Map<string | undefined, Catalog>();
  readonly #scans = new PromiseQueue();
  #waiting?: Promise<void>;

  constructor(private readonly parts: Parts) {
    const { skills, http } = parts.config;
    this.roots = configuredRoots(skills, http.tokens);
    this.#scanner = new Scanner(this.roots, skills.overrides);
    parts.db.onRollback(() => this.#catalogs.clear());
  }

  /** What people see in chat, and what routines come from. */
  get catalog(): Catalog {
    return this.catalogFor();
  }

  /** What this token's agents see. */
  catalogFor(token?: Token): Catalog {
    const key = token?.skills && token.name;
    const { skills, http } = this.parts.config;
    return getOrInsert(this.#catalogs, key, () =>
      createCatalog(this.#scan, this.parts.choices.decisions(), { skills, tokens: http.tokens, token }),
    );
  }

  start(): Promise<void> {
    const { log, config } = this.parts;
    // A missing root is watched through its parent, and the data folder stirs with every commit.
    for (const dir of config.skills.dirs)
      if (dirname(dir) === config.data_dir) mkdirSync(dir, { recursive: true, mode: 0o700 });
    this.#watcher = new Watcher(this.roots, log, () => {
      if (this.#watcher) this.reload().catch((err) => log.error({ err }, "Reloading skills failed"));
    });
    return this.reload();
  }

  async stop(): Promise<void> {
    const watcher = this.#watcher;
    this.#watcher = undefined;
    await this.#scans.idle();
    await watcher?.close();
  }

  /** Resolves after a scan that began after the call. Scans never overlap, and callers that wait share one. */
  reload(): Promise<void> {
    this.#waiting ??= this.#scans.run(async () => {
      this.#waiting = undefined;
      await this.#watcher?.follow();
      this.#adopt(await this.#scanner.scan());
    });
    return this.#waiting;
  }

  setEnabled(name: string, enabled: boolean): void {
    this.catalog.named(name);
    this.parts.choices.setEnabled(name, enabled);
    this.#catalogs.clear();
  }

  /** Trusts a project skill as it is now. With `reviewed`, only if its fingerprint starts with that. */
  trust(name: string, reviewed = ""): Skill {
    const candidates = this.#projectSkills(name).filter(({ seal }) => seal?.fingerprint.startsWith(reviewed));
    const [skill, other] = candidates;
    if (!skill?.seal) {
      throw new Refusal(
        "conflict",
        reviewed
          ? `${name} no longer has that fingerprint. Review it again with !skills show ${name}.`
          : `${name} does not load as it is now. See !skills problems.`,
      );
    }
    if (other) {
      throw new Refusal(
        "conflict",
        `Several project skills are named ${name}. Pick one in !skills show ${name}.`,
      );
    }
    this.parts.choices.trust(skill.folder, skill.seal.fingerprint);
    this.#catalogs.clear();
    return skill;
  }

  untrust(name: string): void {
    for (const { folder } of this.#projectSkills(name)) this.parts.choices.untrust(folder);
    this.#catalogs.clear();
  }

  #projectSkills(name: string): Skill[] {
    const skills = this.catalog.named(name).flatMap(({ skill }) => (skill.scope === "project" ? skill : []));
    if (skills.length > 0) return skills;
    throw new Refusal(
      "invalid",
      `${name} is not a project skill, so trust does not apply. Enable or disable it.`,
    );
  }

  #adopt(scan: Scan): void {
    const { db, log, notices } = this.parts;
    const wasStale = new Set(this.#scan.skills.filter(({ stale }) => stale).map(({ folder }) => folder));
    const broken = scan.skills.filter(
      ({ stale, scope, folder }) => stale && scope !== "project" && !wasStale.has(folder),
    );
    // The swap comes first: a full disk must not keep a changed skill in service.
    this.#scan = scan;
    this.#catalogs.clear();
    const { served, entries, problems } = this.catalog;
    const withheld = entries.filter(isWithheld).length;
    log.info({ served: served.length, withheld, problems: problems.length }, "Skills loaded");
    db.transaction(() => {
      const names = new Map(scan.skills.map(({ folder, name }) => [folder, name]));
      const changed = this.parts.choices
        .takeChanged(scan)
        .map((folder) => names.get(folder) ?? basename(folder));
      if (changed.length > 0) {
        notices.tellAdmins(
          `Withheld from agents, because it changed after it was trusted: ${list(changed)}. ` +
            "Review it with `!skills show NAME`, then trust it again.",
          { urgent: true },
        );
      }
      if (broken.length > 0) {
        notices.tellAdmins(
          `An edit broke ${list(broken.map(({ name }) => name))}, so the last good version stays in use ` +
            "until I restart. See `!skills problems`.",
        );
      }
    });
  }
}

function list(names: string[]): string {
  const more = names.length - NAMES_IN_A_NOTICE;
  const shown = names.slice(0, NAMES_IN_A_NOTICE).map((name) => `**${escapeMarkdown(name)}**`);
  return shown.join(", ") + (more > 0 ? ` and ${more} more` : "");
}
