export { inspectMongo } from "./inspect.ts";
export { MongoStore, type MongoStoreOptions } from "./mongo-store.ts";
