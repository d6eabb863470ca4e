import { randomUUID } from "node:crypto";
import type { UserId } from "../base/ids.ts";
import type { Db } from "../db/db.ts";
import { hashesToKeep } from "../gate/words.ts";
import { KEY_LIFETIME, type NewNudge, type Nudge, request } from "./nudge.ts";

type Row = Pick<Nudge, "seq" | "id" | "source" | "kind" | "created_at" | "revision"> & {
  request: string;
  response: string | null;
};
type Listener = (nudge: Nudge, before: Nudge | undefined) => void;

const SELECT = "SELECT seq, id, source, kind, created_at, revision, request, response FROM nudges";
const FIELDS = [...request.keyof().options, "labels", "word_hashes", "files", "follows"] as const;

/** Time first, so that new ids land side by side in their index. */
function newId(now: number): string {
  return now.toString(36).padStart(9, "0") + randomUUID().slice(-12);
}

export function isNudgeId(text: string): boolean {
  return /^0[0-9a-z]{8}[0-9a-f]{12}$/.test(text);
}

/** The nudges as their senders gave them. The request is one JSON value, so a new field needs no new column. */
export class NudgeStore {
  readonly #listeners: Listener[] = [];

  constructor(private readonly db: Db) {}

  /** Hears of each new nudge and each revision, inside its transaction. */
  onWrite(listener: Listener): void {
    this.#listeners.push(listener);
  }

  insert(nudge: NewNudge): Nudge {
    const { source, kind, created_at, key, id = newId(created_at) } = nudge;
    const given = requestIn(nudge);
    const seq = this.db.insert("nudges", {
      id,
      source,
      kind,
      created_at,
      key,
      key_used_at: key ? created_at : null,
      request: JSON.stringify(given),
      response: responseOf(nudge),
    });
    const { answer, acknowledged, closed } = nudge;
    return this.#announce(
      { seq, id, source, kind, created_at, revision: 0, answer, acknowledged, closed, ...given },
      undefined,
    );
  }

  bySeq(seq: number): Nudge | undefined {
    return fromRow(this.db.sql<Row>(`${SELECT} WHERE seq = ?`).get(seq));
  }

  byId(id: string): Nudge | undefined {
    return fromRow(this.db.sql<Row>(`${SELECT} WHERE id = ?`).get(id));
  }

  idOf(seq: number): string | undefined {
    return this.db.sql<string>("SELECT id FROM nudges WHERE seq = ?").pluck().get(seq);
  }

  /** Every rating asks this, so it reads no more than it must. */
  hasCallback(seq: number): boolean {
    const select = this.db.sql(
      "SELECT 1 FROM nudges WHERE seq = ? AND request ->> 'callback_url' IS NOT NULL",
    );
    return select.get(seq) !== undefined;
  }

  /** In the order of their making. */
  *all(): Generator<Nudge> {
    for (const row of this.db.sql<Row>(`${SELECT} ORDER BY seq`).iterate()) yield fromRow(row);
  }

  /**
   * The nudge that still holds a key, which this use renews. Each recipient has keys of its own, and so does the
   * log of other programs' messages. Those to whom a nudge escalated keep theirs.
   */
  byKey(
    { source, kind, key, created_at: now }: NewNudge,
    address: { target: string | null; addressee: string | null },
  ): Nudge | undefined {
    if (!key) return undefined;
    const seq = this.db
      .sql<number>(
        `SELECT seq FROM nudges JOIN deliveries ON deliveries.id = (SELECT min(id) FROM deliveries WHERE nudge = seq)
         WHERE nudges.source = ? AND key = ? AND (nudges.kind = 'logged') = ? AND key_used_at > ?
           AND target IS ? AND addressee IS ?`,
      )
      .pluck()
      .get(source, key, Number(kind === "logged"), now - KEY_LIFETIME, address.target, address.addressee);
    if (seq === undefined) return undefined;
    this.db.sql("UPDATE nudges SET key_used_at = max(key_used_at, ?) WHERE seq = ?").run(now, seq);
    return this.bySeq(seq);
  }

  /** Makes the next revision. */
  revise(nudge: Nudge, changes: Partial<NewNudge>): Nudge {
    const revised = { ...nudge, ...changes, revision: nudge.revision + 1 };
    this.db
      .sql("UPDATE nudges SET request = ?, response = ?, revision = ? WHERE seq = ?")
      .run(JSON.stringify(requestIn(revised)), responseOf(revised), revised.revision, nudge.seq);
    return this.#announce(revised, nudge);
  }

  /** Of a nudge that was rated, the hashes of its words stay. */
  eraseText(seq: number, isRated: boolean): void {
    const nudge = isRated ? this.bySeq(seq) : undefined;
    if (nudge?.text)
      this.db
        .sql("UPDATE nudges SET request = json_set(request, '$.word_hashes', json(?)) WHERE seq = ?")
        .run(JSON.stringify(hashesToKeep(nudge)), seq);
    this.db
      .sql(
        `UPDATE nudges SET
           request = json_remove(request, '$.text', '$.note', '$.labels', '$.files', '$.choices', '$.callback_url'),
           response = json_replace(response, '$.answer.choice', NULL, '$.answer.text', NULL)
         WHERE seq = ?`,
      )
      .run(seq);
  }

  /** Takes a person's name and words out of up to `limit` responses that they gave by `until`. Says how many. */
  eraseResponder(person: UserId, until: number, limit: number): number {
    const erase = (deed: "answer" | "acknowledged", most: number): number =>
      this.db
        .sql(
          `UPDATE nudges SET response = json_replace(response, '$.${deed}.by', NULL, '$.${deed}.text', NULL)
           WHERE seq IN (SELECT seq FROM nudges WHERE response IS NOT NULL
             AND response ->> '$.${deed}.by' = ? AND response ->> '$.${deed}.at' <= ? LIMIT ?)`,
        )
        .run(person, until, most).changes;
    const answers = erase("answer", limit);
    return answers + erase("acknowledged", limit - answers);
  }

  /** Deletes those of these nudges that have no delivery left. */
  deleteOrphans(seqs: number[]): void {
    this.db
      .sql(
        `DELETE FROM nudges WHERE seq IN (SELECT value FROM json_each(?))
           AND NOT EXISTS (SELECT 1 FROM deliveries WHERE nudge = seq)`,
      )
      .run(JSON.stringify(seqs));
  }

  #announce(nudge: Nudge, before: Nudge | undefined): Nudge {
    for (const listener of this.#listeners) listener(nudge, before);
    return nudge;
  }
}

/** It reads a database of any release. */
export function countNudges(db: Db): { nudges: number; newestAt: number | null } {
  const select = db.sql<{ nudges: number; newestAt: number | null }>(
    "SELECT count(*) AS nudges, max(created_at) AS newestAt FROM nudges",
  );
  return select.get() ?? { nudges: 0, newestAt: null };
}

function requestIn(nudge: NewNudge): Pick<Nudge, (typeof FIELDS)[number]> {
  const given: Record<string, unknown> = {};
  for (const field of FIELDS) {
    const value = nudge[field];
    if (value !== undefined && value !== null) given[field] = value;
  }
  return given as Pick<Nudge, (typeof FIELDS)[number]>;
}

function responseOf({ answer, acknowledged, closed }: NewNudge): string | null {
  return answer || acknowledged || closed ? JSON.stringify({ answer, acknowledged, closed }) : null;
}

function fromRow(row: Row): Nudge;
function fromRow(row: Row | undefined): Nudge | undefined;
function fromRow(row: Row | undefined): Nudge | undefined {
  if (!row) return undefined;
  const { seq, id, source, kind, created_at, revision, request: given, response } = row;
  return {
    seq,
    id,
    source,
    kind,
    created_at,
    revision,
    ...JSON.parse(given),
    ...(response && JSON.parse(response)),
  };
}
