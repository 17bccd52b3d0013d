import { type Clock, FarhandError } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import { Serial } from "@farhand/core/support";
import type { SqlProvider, SqlStatement } from "./provider.ts";
import { writeChanges } from "./session-files.ts";
import type { SqlLimits } from "./sql-limits.ts";
import { SqlProcess } from "./sql-process.ts";
import type { SqlReply } from "./sql-process-main.ts";
import { databasePath, type StateVolume } from "./state-volume.ts";

/**
 * The database behind the `sql` and todo tools. The session file is the truth; the process that
 * works on a copy starts with the first statement and can be ended at any time.
 */
export function sessionDatabase(state: StateVolume, limits: SqlLimits, clock: Clock) {
  const serial = new Serial();
  let latest: SqlProcess | undefined;
  let cancelIdle: (() => void) | undefined;
  let closed = false;

  async function run(statements: SqlStatement[], atomic: boolean) {
    cancelIdle?.();
    const warm = latest?.running ? latest : undefined;
    const image = warm ? undefined : await state.readDatabase();
    if (closed) throw new FarhandError("closed", "The session's database is closed.");
    const sql = (latest = warm ?? new SqlProcess(limits, clock));

    const { outcome, patch } = await sql.ask({ image, statements, atomic });
    try {
      if (patch) await state.writeDatabase(pageChanges(patch, state.databaseSize));
    } catch (error) {
      await sql.stop("its copy is ahead of the session's files");
      throw error;
    }
    if (sql.running) cancelIdle = clock.after(limits.idleMs, () => void sql.stop("it was idle"));
    if ("error" in outcome) throw new FarhandError("invalid_input", outcome.error);
    return outcome.results;
  }

  const sqlite: SqlProvider = {
    exists: async () => state.databaseSize > 0,
    async query(queryType, query, params) {
      const [result] = await serial.run(() => run([{ queryType, query, params }], false));
      return result;
    },
    transaction: (statements) => serial.run(() => run(statements, true)),
  };
  async function close(): Promise<void> {
    closed = true;
    cancelIdle?.();
    await latest?.stop("the session was closed");
  }
  return { sqlite, close };
}

function pageChanges(
  { size, runs }: NonNullable<SqlReply["patch"]>,
  oldSize: number,
): FileChange[] {
  const kept = Math.min(oldSize, size);
  return runs.flatMap(({ offset, data }) => writeChanges(databasePath, offset, data, kept));
}
