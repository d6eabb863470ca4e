import Sqlite from "better-sqlite3";

export interface Reaction {
  event_id: string;
  sender: string;
  origin_server_ts: number;
  content: { "m.relates_to": { event_id: string; key: string } };
}

const VERDICTS: Record<string, string> = { "👍": "accepted", "👎": "dismissed", "🤷": "irrelevant" };

/** The least that a feedback bot could store, as durably as nudgeloop does. It keeps no index for statistics. */
export class Store {
  readonly sqlite: Sqlite.Database;
  readonly #add: Sqlite.Statement;
  readonly #remember: Sqlite.Statement;
  readonly #settle: Sqlite.Statement;

  constructor(path: string) {
    this.sqlite = new Sqlite(path).exec(`
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = FULL;
      CREATE TABLE IF NOT EXISTS nudges (
        id INTEGER PRIMARY KEY, recipient TEXT, action_class TEXT, text TEXT, created_at INTEGER,
        event_id TEXT, outcome TEXT, responded_at INTEGER);
      CREATE UNIQUE INDEX IF NOT EXISTS by_event ON nudges (event_id) WHERE event_id IS NOT NULL;
      CREATE TABLE IF NOT EXISTS reactions (event_id TEXT PRIMARY KEY, target TEXT, sender TEXT, key TEXT);`);
    this.#add = this.sqlite.prepare("INSERT INTO nudges VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)");
    this.#remember = this.sqlite.prepare("INSERT OR IGNORE INTO reactions VALUES (?, ?, ?, ?)");
    this.#settle = this.sqlite.prepare("UPDATE nudges SET outcome = ?, responded_at = ? WHERE event_id = ?");
  }

  add(to: string, actionClass: string, text: string | null, event: string | null, outcome: string): number {
    return Number(this.#add.run(to, actionClass, text, Date.now(), event, outcome).lastInsertRowid);
  }

  /** One insert and one update. */
  react({ event_id, sender, origin_server_ts, content }: Reaction): void {
    const { event_id: target, key } = content["m.relates_to"];
    this.#remember.run(event_id, target, sender, key);
    this.#settle.run(VERDICTS[key], origin_server_ts, target);
  }
}
