import type { ExportedLine } from "../base/json-lines.ts";
import type { Db } from "../db/db.ts";
import type { Feature } from "../feature.ts";
import type { Decisions } from "./catalog.ts";
import type { Scan } from "./scanner.ts";
import { skillKey } from "./skill.ts";

/** What the admins have decided: which skills are switched off, and which project folders they trust. */
export class Choices implements Feature {
  readonly #disabledInConfig: Set<string>;

  constructor(
    private readonly db: Db,
    disabledInConfig: string[],
  ) {
    this.#disabledInConfig = new Set(disabledInConfig.map(skillKey));
  }

  /** A choice in chat overrules the configuration. */
  decisions(): Decisions {
    const disabled = new Set(this.#disabledInConfig);
    for (const { skill, enabled } of this.#switches()) {
      if (enabled) disabled.delete(skill);
      else disabled.add(skill);
    }
    const trusted = new Map(this.#trustRows().map(({ folder, fingerprint }) => [folder, fingerprint]));
    return { disabled, trusted };
  }

  /** A choice that agrees with the configuration is not kept, so a later edit of that file takes effect. */
  setEnabled(name: string, enabled: boolean): void {
    const key = skillKey(name);
    if (enabled === this.#disabledInConfig.has(key)) {
      this.db.sql("REPLACE INTO skill_switches VALUES (?, ?)").run(key, Number(enabled));
    } else {
      this.db.sql("DELETE FROM skill_switches WHERE skill = ?").run(key);
    }
  }

  trust(folder: string, fingerprint: string): void {
    this.db.sql("REPLACE INTO skill_trust (folder, fingerprint) VALUES (?, ?)").run(folder, fingerprint);
  }

  untrust(folder: string): void {
    this.db.sql("DELETE FROM skill_trust WHERE folder = ?").run(folder);
  }

  /** The trusted folders whose content now differs. Each is returned once, however often it is saved. */
  takeChanged({ skills, folders }: Scan): string[] {
    const fingerprints = new Map(skills.map(({ folder, seal }) => [folder, seal?.fingerprint]));
    const news: string[] = [];
    for (const { folder, fingerprint, change_reported } of this.#trustRows()) {
      const changed = folders.has(folder) && fingerprints.get(folder) !== fingerprint;
      if (changed === Boolean(change_reported)) continue;
      this.db.sql("UPDATE skill_trust SET change_reported = ? WHERE folder = ?").run(Number(changed), folder);
      if (changed) news.push(folder);
    }
    return news;
  }

  *export(): Generator<ExportedLine> {
    for (const { skill, enabled } of this.#switches())
      yield { nudgeloop: "skill_switch", skill, enabled: enabled === 1 };
    for (const { folder, fingerprint } of this.#trustRows())
      yield { nudgeloop: "skill_trust", folder, fingerprint };
  }

  /** For an import. False if a choice was made here too, which stands. */
  adoptSwitch(name: string, enabled: boolean): boolean {
    return (
      this.db.sql("INSERT OR IGNORE INTO skill_switches VALUES (?, ?)").run(skillKey(name), Number(enabled))
        .changes > 0
    );
  }

  adoptTrust(folder: string, fingerprint: string): boolean {
    return (
      this.db
        .sql("INSERT OR IGNORE INTO skill_trust (folder, fingerprint) VALUES (?, ?)")
        .run(folder, fingerprint).changes > 0
    );
  }

  #switches(): { skill: string; enabled: number }[] {
    return this.db.sql<{ skill: string; enabled: number }>("SELECT * FROM skill_switches").all();
  }

  #trustRows(): TrustRow[] {
    return this.db.sql<TrustRow>("SELECT * FROM skill_trust").all();
  }
}

interface TrustRow {
  folder: string;
  fingerprint: string;
  change_reported: number;
}
