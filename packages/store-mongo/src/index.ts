export * from "./mongo-store.ts";
