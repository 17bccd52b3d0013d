export { inspectSqlite } from "./inspect.ts";
export { SqliteStore, type SqliteStoreOptions } from "./sqlite-store.ts";
