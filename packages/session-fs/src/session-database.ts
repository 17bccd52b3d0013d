import { type Clock, FarhandError } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import { Serial } from "@farhand/core/support";
import type { SqlProvider, SqlResult, SqlStatement } from "./provider.ts";
import { writeChanges } from "./session-files.ts";
import type { SqlLimits } from "./sql-limits.ts";
import { SqlProcess } from "./sql-process.ts";
import type { SqlReply } from "./sql-process-main.ts";
import { databasePath, type StateVolume } from "./state-volume.ts";

/**
 * The database behind the `sql` and todo tools. The session file is the truth; the process that
 * works on a copy starts with the first statement and can be ended at any time.
 */
export class SessionDatabase implements SqlProvider {
  readonly #state: StateVolume;
  readonly #limits: SqlLimits;
  readonly #clock: Clock;
  readonly #serial = new Serial();
  #process: SqlProcess | undefined;
  #cancelIdle: (() => void) | undefined;
  #closed = false;

  constructor(state: StateVolume, limits: SqlLimits, clock: Clock) {
    this.#state = state;
    this.#limits = limits;
    this.#clock = clock;
  }

  async exists(): Promise<boolean> {
    return this.#state.databaseSize > 0;
  }

  async query(
    queryType: SqlStatement["queryType"],
    query: string,
    params?: SqlStatement["params"],
  ): Promise<SqlResult | undefined> {
    const [result] = await this.#serial.run(() => this.#run([{ queryType, query, params }], false));
    return result;
  }

  transaction(statements: SqlStatement[]): Promise<SqlResult[]> {
    return this.#serial.run(() => this.#run(statements, true));
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#cancelIdle?.();
    await this.#process?.stop("the session was closed");
  }

  async #run(statements: SqlStatement[], atomic: boolean) {
    this.#cancelIdle?.();
    const warm = this.#process?.running ? this.#process : undefined;
    const image = warm ? undefined : await this.#state.readDatabase();
    if (this.#closed) throw new FarhandError("closed", "The session's database is closed.");
    const sql = (this.#process = warm ?? new SqlProcess(this.#limits, this.#clock));

    const { outcome, patch } = await sql.ask({ image, statements, atomic });
    try {
      if (patch) await this.#state.writeDatabase(pageChanges(patch, this.#state.databaseSize));
    } catch (error) {
      await sql.stop("its copy is ahead of the session's files");
      throw error;
    }
    if (sql.running) {
      this.#cancelIdle = this.#clock.after(this.#limits.idleMs, () => void sql.stop("it was idle"));
    }
    if ("error" in outcome) throw new FarhandError("invalid_input", outcome.error);
    return outcome.results;
  }
}

function pageChanges(
  { size, runs }: NonNullable<SqlReply["patch"]>,
  oldSize: number,
): FileChange[] {
  const kept = Math.min(oldSize, size);
  return runs.flatMap(({ offset, data }) => writeChanges(databasePath, offset, data, kept));
}
