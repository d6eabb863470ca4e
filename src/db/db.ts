import type Sqlite from "better-sqlite3";

export type Statement<Parameters extends unknown[], Row = unknown> = Sqlite.Statement<Parameters, Row>;

interface Queued {
  work: () => unknown;
  resolve: (result: unknown) => void;
  reject: (error: unknown) => void;
}

interface Shape {
  columns: string[];
  statement: Sqlite.Statement;
}

/** One SQLite connection, with the transaction rules that every feature shares. */
export class Db {
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #inserts = new Map<string, Shape>();
  readonly #updates = new Map<string, Shape>();
  readonly #atomically: Sqlite.Transaction<(work: () => unknown) => unknown>;
  readonly #rollbackListeners: ((cause: unknown) => void)[] = [];
  #afterCommit: (() => void)[] = [];
  #queue: Queued[] = [];

  constructor(readonly sqlite: Sqlite.Database) {
    this.#atomically = sqlite.transaction((work: () => unknown) => work());
  }

  /** The statement for this SQL, prepared on first use. */
  sql<Row = unknown>(source: string): Statement<unknown[], Row> {
    let statement = this.#statements.get(source);
    if (!statement) {
      statement = this.sqlite.prepare(source);
      this.#statements.set(source, statement);
    }
    return statement as Statement<unknown[], Row>;
  }

  /** Returns the new row's id. The names of tables and columns come only from our own code. */
  insert(table: string, row: object): number {
    const columns = Object.keys(row);
    const statement = this.#written(table, columns, this.#inserts, insertSql);
    return Number(statement.run(...Object.values(row)).lastInsertRowid);
  }

  update(table: string, id: number, changes: object): void {
    const columns = Object.keys(changes);
    if (columns.length > 0)
      this.#written(table, columns, this.#updates, updateSql).run(...Object.values(changes), id);
  }

  /** All or nothing. Inside another transaction it is a savepoint, which can fail alone. */
  transaction<Result>(work: () => Result): Result {
    const mark = this.#afterCommit.length;
    const changesBefore = this.#changes();
    let result: Result;
    try {
      result = this.#atomically.immediate(work) as Result;
    } catch (error) {
      this.#afterCommit.length = mark;
      // A refusal inside a larger transaction is common, and usually comes before any write.
      const undidNothing =
        this.sqlite.inTransaction && this.#changes() === changesBefore && !isStorageFailure(error);
      if (!undidNothing) for (const listener of this.#rollbackListeners) listener(error);
      throw error;
    }
    if (!this.sqlite.inTransaction) for (const effect of this.#afterCommit.splice(0)) effect();
    return result;
  }

  /** Like `transaction`, but callers that arrive together share one commit, and so one wait for the disk. */
  write<Result>(work: () => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      const waiting = this.#queue.push({ work, resolve: resolve as Queued["resolve"], reject });
      if (waiting === 1) setImmediate(() => this.#flush());
    });
  }

  /** Runs `effect` once the open transaction is durable, and never if it is rolled back. */
  afterCommit(effect: () => void): void {
    if (this.sqlite.inTransaction) this.#afterCommit.push(effect);
    else effect();
  }

  /** For caches of rows, which must drop what an undone transaction taught them. */
  onRollback(listener: (cause: unknown) => void): void {
    this.#rollbackListeners.push(listener);
  }

  /**
   * Erased rows stay in the files until the log is emptied. This empties it after the open transaction,
   * unless an export is reading or the disk fails: nothing waits for it, and the next call makes up for it.
   */
  scrub(): void {
    this.checkpoint("TRUNCATE");
  }

  /** Copies the log into the database after the open transaction. Done often, it never stalls for long. */
  checkpoint(mode: "PASSIVE" | "TRUNCATE" = "PASSIVE"): void {
    this.afterCommit(() => {
      const patience = this.sqlite.pragma("busy_timeout", { simple: true });
      try {
        this.sqlite.exec(`PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(${mode})`);
      } catch (error) {
        if (!isStorageFailure(error)) throw error;
      } finally {
        this.sqlite.pragma(`busy_timeout = ${patience}`);
      }
    });
  }

  close(): void {
    this.#flush();
    this.sqlite.close();
  }

  /** Rows of one shape come in runs, and comparing their columns costs a tenth of spelling the SQL again. */
  #written(
    table: string,
    columns: string[],
    latest: Map<string, Shape>,
    spell: typeof insertSql,
  ): Sqlite.Statement {
    const known = latest.get(table);
    if (known?.columns.length === columns.length && known.columns.every((name, at) => name === columns[at]))
      return known.statement;
    const statement = this.sql(spell(table, columns));
    latest.set(table, { columns, statement });
    return statement;
  }

  #changes(): number | undefined {
    return this.sql<number>("SELECT total_changes()").pluck().get();
  }

  #flush(): void {
    const queue = this.#queue.splice(0);
    if (queue.length === 0) return;
    try {
      this.transaction(() => {
        for (const queued of queue) this.#attempt(queued);
      });
    } catch (error) {
      for (const { reject } of queue) reject(error);
    }
  }

  #attempt({ work, resolve, reject }: Queued): void {
    try {
      const result = this.transaction(work);
      this.afterCommit(() => resolve(result));
    } catch (error) {
      if (isStorageFailure(error)) throw error;
      reject(error);
    }
  }
}

function insertSql(table: string, columns: string[]): string {
  return `INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map(() => "?").join()})`;
}

function updateSql(table: string, columns: string[]): string {
  return `UPDATE ${table} SET ${columns.join(" = ?, ")} = ? WHERE id = ?`;
}

/** The disk failed, not the work: SQLite may have undone the whole transaction, and a retry can succeed. */
export function isStorageFailure(error: unknown): boolean {
  return /^SQLITE_(FULL|IOERR|BUSY|NOMEM|CANTOPEN|READONLY|CORRUPT)/.test(codeOf(error));
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error));
}

export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
