const MiB = 1024 * 1024;

export interface SqlLimits {
  /** A write that would grow the database past this fails, as on a full disk. */
  databaseBytes: number;
  /** The rows of one call, as JSON. */
  resultBytes: number;
  /** The memory of the process that runs the SQL. */
  memoryBytes: number;
  /** One call. */
  timeoutMs: number;
  /** After this long unused the process ends, with its temporary tables and open transaction. */
  idleMs: number;
}

export const defaultSqlLimits: SqlLimits = {
  databaseBytes: 32 * MiB,
  resultBytes: 4 * MiB,
  memoryBytes: 512 * MiB,
  timeoutMs: 10_000,
  idleMs: 60_000,
};
