import { VERSION } from "../../base/version.ts";
import type { Config } from "../../config/schema.ts";
import type { Db } from "../../db/db.ts";
import { DirectiveStore } from "../../directives/store.ts";
import { Preferences } from "../../gate/preferences.ts";
import type { Tally } from "../tally.ts";
import { FORMAT_VERSION, iso, type Written } from "./format.ts";
import { exportNudges } from "./nudges.ts";
import { exportedRule } from "./rules.ts";

const CHUNK_LENGTH = 2 ** 16;

interface Source {
  db: Db;
  config: Pick<Config, "timezone" | "gate">;
  now: number;
}

/** The export's text, made as it is asked for, and all from one snapshot. `tally` counts what is in it. */
export function* exportText({ db, config, now }: Source, tally: Tally): Generator<string> {
  db.sqlite.exec("BEGIN");
  try {
    const header = { nudgeloop: "export", version: FORMAT_VERSION, release: VERSION, exported_at: iso(now) };
    let chunk = `${JSON.stringify(header)}\n`;
    for (const item of items(db, new Preferences({ db, config }))) {
      tally.add(item.nudgeloop);
      chunk += `${JSON.stringify(item)}\n`;
      if (chunk.length < CHUNK_LENGTH) continue;
      yield chunk;
      chunk = "";
    }
    yield `${chunk}${JSON.stringify({ nudgeloop: "end" })}\n`;
  } finally {
    db.sqlite.exec("ROLLBACK");
  }
}

/** Preferences come first, because a repeating reminder is imported by its person's clock. */
function* items(db: Db, preferences: Preferences): Generator<Written> {
  yield* settings(db);
  yield* schedules(db);
  for (const { id, status, rule, evidence, changes } of new DirectiveStore({ db }).all()) {
    const history = changes.map((change) => ({ ...change, at: iso(change.at) }));
    yield { nudgeloop: "directive", id, status, rule: exportedRule(rule), evidence, changes: history };
  }
  const sequences = db.sql<{ token: string; actor: string; at: number; tools: string }>(
    "SELECT token, actor, at, tools FROM tool_sequences ORDER BY token, actor, id",
  );
  for (const { token, actor, at, tools } of sequences.iterate()) {
    yield { nudgeloop: "sequence", token, actor, at: iso(at), tools: JSON.parse(tools) };
  }
  yield* exportNudges(db, preferences);
}

function* settings(db: Db): Generator<Written> {
  const preferences = db.sql<{ recipient: string; zone: string | null; from: number | null; until: number }>(
    `SELECT recipient, zone, quiet_from AS "from", quiet_until AS until FROM preferences
     WHERE zone IS NOT NULL OR quiet_from IS NOT NULL`,
  );
  for (const { recipient, zone, from, until } of preferences.iterate()) {
    const quiet = from === null ? undefined : { from, until };
    yield { nudgeloop: "preferences", recipient, timezone: zone ?? undefined, quiet };
  }
  const switches = db.sql<{ skill: string; enabled: number }>("SELECT skill, enabled FROM skill_switches");
  for (const { skill, enabled } of switches.iterate()) {
    yield { nudgeloop: "skill_switch", skill, enabled: enabled === 1 };
  }
  const trusted = db.sql<{ folder: string; fingerprint: string }>(
    "SELECT folder, fingerprint FROM skill_trust",
  );
  for (const trust of trusted.iterate()) yield { nudgeloop: "skill_trust", ...trust };
}

function* schedules(db: Db): Generator<Written> {
  const subscriptions = db.sql<{ person: string; skill: string }>(
    "SELECT user_id AS person, skill FROM skill_subscriptions ORDER BY person, skill",
  );
  for (const subscription of subscriptions.iterate()) yield { nudgeloop: "subscription", ...subscription };
  const reminders = db.sql<{
    person: string;
    room_id: string;
    text: string;
    due_at: number;
    recurrence: string | null;
  }>("SELECT person, room AS room_id, text, due_at, recurrence FROM reminders ORDER BY person, number");
  for (const { due_at, recurrence, ...reminder } of reminders.iterate()) {
    const repeats = recurrence === null ? undefined : JSON.parse(recurrence);
    yield { nudgeloop: "reminder", ...reminder, due_at: iso(due_at), recurrence: repeats };
  }
}
