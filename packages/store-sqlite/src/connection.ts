import { chmodSync, existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { setImmediate } from "node:timers/promises";
import { systemClock } from "@farhand/core";
import { storeClosed } from "@farhand/core/store";
import { backoffMs, sleep } from "@farhand/core/support";
import { explain, isBusy } from "./failure.ts";
import { ensureFormat, identify, notAStore, refuseLaterFormat } from "./format.ts";

export interface ConnectionOptions {
  /** How long to wait for another process's write before giving up. Default 5,000. */
  busyTimeoutMs?: number;
  /** Writes that would grow the database past this size fail as on a full disk. */
  maxBytes?: number;
}

export type Task<T> = (sql: Connection) => T;

interface Group {
  tasks: Task<unknown>[];
  /** Undefined unless they were all committed together. */
  results: Promise<unknown[] | undefined>;
}

/** The write-ahead log shrinks back to this after a large commit. */
const restingLogBytes = 16 * 1024 * 1024;
const pollMs = 200;

/** Creates the file here, because SQLite would create it readable by everyone. */
function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Never open a file that exists: closing it would drop this process's POSIX locks on it.
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (!existsSync(path)) throw error;
  }
}

/** For a store that was copied or restored. SQLite gives new side files the mode of the main one. */
function restrictToOwner(path: string): void {
  for (const file of [path, `${path}-wal`, `${path}-shm`]) {
    const mode = statSync(file, { throwIfNoEntry: false })?.mode ?? 0;
    if (mode & 0o077) chmodSync(file, 0o600);
  }
}

/** A database in the store's format. Run statements inside `read` or `write`. */
export class Connection {
  readonly #database: DatabaseSync;
  readonly #path: string;
  readonly #busyTimeoutMs: number;
  readonly #statements = new Map<string, StatementSync>();
  #group?: Group;

  private constructor(path: string, busyTimeoutMs: number) {
    this.#database = new DatabaseSync(path, {
      enableForeignKeyConstraints: true,
      allowUnknownNamedParameters: true,
    });
    this.#path = path;
    this.#busyTimeoutMs = busyTimeoutMs;
  }

  static async open(path: string, options: ConnectionOptions): Promise<Connection> {
    let connection: Connection | undefined;
    try {
      createPrivately(path);
      // SQLite takes a file of one byte for an empty one, and would write over it.
      if (statSync(path).size === 1) throw notAStore(path);
      refuseLaterFormat(path);
      connection = new Connection(path, options.busyTimeoutMs ?? 5000);
      await connection.#setUp(options.maxBytes);
      return connection;
    } catch (error) {
      connection?.close();
      throw explain(error, path);
    }
  }

  /** Runs `task` on one snapshot. */
  read<T>(task: Task<T>): Promise<T> {
    return this.#retryWhileBusy(() => this.#transact("BEGIN", task));
  }

  /**
   * Runs `task` under the write lock, and resolves once its changes are on disk. The writes of one
   * turn of the event loop share a transaction, and so one flush. If that fails each is run again
   * alone, so a task must do nothing but run statements.
   */
  async write<T>(task: Task<T>): Promise<T> {
    const group = (this.#group ??= this.#startGroup());
    const index = group.tasks.push(task) - 1;
    const results = await group.results;
    return results
      ? (results[index] as T)
      : this.#retryWhileBusy(() => this.#transact("BEGIN IMMEDIATE", task));
  }

  /** Calls `listener` soon after another connection has written. SQLite has no such event, so it polls. */
  async watchOthers(listener: () => void): Promise<Disposable> {
    const version = () =>
      this.#retryWhileBusy(
        () => this.get<{ data_version: number }>("PRAGMA data_version")?.data_version,
      );
    let seen = await version();
    const poll = async () => {
      if (!this.#database.isOpen) clearInterval(timer);
      const latest = await version().catch(() => seen);
      if (latest !== seen) listener();
      seen = latest;
    };
    const timer = setInterval(() => void poll(), pollMs).unref();
    return timer;
  }

  /** A row may come first, for the statement to pick its `$name`s from. */
  run(sql: string, ...values: (SQLInputValue | Record<string, SQLInputValue>)[]): void {
    this.#prepare(sql).run(...(values as SQLInputValue[]));
  }

  // The tables are STRICT, so a row has the types that its query implies.

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#prepare(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  iterate<Row>(sql: string, ...values: SQLInputValue[]): Iterable<Row> {
    return this.#prepare(sql).iterate(...values) as Iterable<Row>;
  }

  close(): void {
    if (this.#database.isOpen) this.#database.close();
  }

  async #setUp(maxBytes: number | undefined): Promise<void> {
    const database = this.#database;
    const found = await this.#retryWhileBusy(() => identify(database, this.#path));
    restrictToOwner(realpathSync(this.#path));
    await this.#retryWhileBusy(() =>
      database.exec(`
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL;
        PRAGMA fullfsync = ON;
        PRAGMA journal_size_limit = ${restingLogBytes};
      `),
    );
    if (found !== "store") await this.write(() => ensureFormat(database, this.#path));
    // An earlier release must find the number in the main file, where it looks without writing.
    if (found === "earlier") database.exec("PRAGMA wal_checkpoint");
    if (maxBytes === undefined) return;
    await this.read(() => {
      const pageBytes = Number(database.prepare("PRAGMA page_size").get()?.page_size);
      database.exec(`PRAGMA max_page_count = ${Math.max(1, Math.floor(maxBytes / pageBytes))}`);
    });
  }

  #startGroup(): Group {
    const tasks: Group["tasks"] = [];
    const run = () => {
      this.#group = undefined;
      return tasks.length > 1
        ? this.#transact("BEGIN IMMEDIATE", () => tasks.map((task) => task(this)))
        : undefined;
    };
    const committed = setImmediate().then(run);
    return { tasks, results: committed.catch(() => undefined) };
  }

  #prepare(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #transact<T>(begin: string, task: Task<T>): T {
    this.run(begin);
    try {
      const result = task(this);
      this.run("COMMIT");
      return result;
    } finally {
      // After some failures, a full disk among them, SQLite has rolled back already.
      if (this.#database.isTransaction) this.run("ROLLBACK");
    }
  }

  /** Waits out other processes' locks. SQLite's own busy timeout would block the event loop. */
  async #retryWhileBusy<T>(task: () => T): Promise<T> {
    const deadline = performance.now() + this.#busyTimeoutMs;
    for (let attempt = 0; ; attempt++) {
      if (!this.#database.isOpen) throw storeClosed();
      try {
        return task();
      } catch (error) {
        if (!isBusy(error) || performance.now() >= deadline) throw explain(error, this.#path);
      }
      await sleep(systemClock, backoffMs(attempt, 1, 10));
    }
  }
}
