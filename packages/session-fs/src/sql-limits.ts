const MiB = 1024 * 1024;

export const defaultSqlLimits = {
  /** A write that would grow the database past this fails, as on a full disk. */
  databaseBytes: 32 * MiB,
  /** The rows of one call, as JSON. */
  resultBytes: 4 * MiB,
  /** The memory of the process that runs the SQL. */
  memoryBytes: 512 * MiB,
  /** One call. */
  timeoutMs: 10_000,
  /** After this long unused the process ends, with its temporary tables and open transaction. */
  idleMs: 60_000,
};
export type SqlLimits = typeof defaultSqlLimits;
