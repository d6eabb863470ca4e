import { strictEqual } from "node:assert";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { costOf } from "../support/cost.ts";
import { figure, report } from "../support/measure.ts";
import { countOf, databaseOf, type Stage } from "../support/stage.ts";

const OLD_DATABASE = new URL("../../test/transfer/fixtures/release-0.1.0/database.db.gz", import.meta.url);

/** An import of nothing opens the database as the bot does, and then ends. */
export async function migration(stage: Stage): Promise<void> {
  const bot = await stage.bot();
  await bot.stop();
  const [database, size] = [databaseOf(bot), stage.size(1_000_000)];
  rmSync(bot.dataDir, { recursive: true });
  mkdirSync(bot.dataDir);
  writeFileSync(database, gunzipSync(readFileSync(OLD_DATABASE)));
  addCopies(database, size);
  const megabytes = (): string => figure(statSync(database).size / 1e6, " MB");
  const before = megabytes();
  writeFileSync(`${bot.folder}/empty.jsonl`, '{"nudgeloop":"export","version":1}\n{"nudgeloop":"end"}\n');
  const cost = await costOf(bot, ["import", "empty.jsonl"]);
  strictEqual(countOf(database, "nudges JOIN deliveries ON nudge = seq WHERE nudges.id GLOB 'copy-*'"), size);
  report(`${figure(size)} nudges of release 0.1.0`, { ...cost, "file before": before, after: megabytes() });
}

/** Copies a nudge that still has its text and a timer, which is the most work. Every other copy has a rating. */
function addCopies(database: string, size: number): void {
  const sqlite = new Sqlite(database);
  const columns = sqlite
    .prepare(
      "SELECT name FROM pragma_table_info('nudges') WHERE name NOT IN ('seq', 'id', 'event_id', 'key')",
    )
    .pluck()
    .all();
  sqlite.exec(`
    PRAGMA journal_mode = MEMORY;
    PRAGMA cache_size = -1000000;
    WITH RECURSIVE copy (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM copy WHERE number < ${size})
    INSERT INTO nudges (id, event_id, ${columns})
    SELECT printf('copy-%016d', number), '$' || hex(randomblob(21)), ${columns} FROM copy, nudges WHERE seq = 2;
    INSERT INTO signals
    SELECT seq, '$' || hex(randomblob(21)), NULL, recipient, seq, created_at, 'reaction', 'dismissed', NULL
    FROM nudges WHERE id GLOB 'copy-*' AND seq % 2;
    PRAGMA journal_mode = WAL`);
  sqlite.close();
}
