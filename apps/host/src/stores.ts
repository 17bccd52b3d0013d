import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { FarhandError, type Store } from "@farhand/core";
import { home } from "./home.ts";

type Choice = { kind: "memory" | "mongo" | "sqlite"; location: string };

function choose(option = join(home, "farhand.db")): Choice {
  if (/^memory:?$/i.test(option)) return { kind: "memory", location: "" };
  if (/^mongodb(\+srv)?:\/\//.test(option)) return { kind: "mongo", location: option };
  const path = option.replace(/^(sqlite|file):(\/\/)?/i, "");
  const scheme = /^([a-z][\w+.-]+):\/\//i.exec(path)?.[1];
  if (scheme || path === "") {
    const message = `There is no ${scheme ?? "such"} store. Use a SQLite file's path, mongodb://… or memory.`;
    throw new FarhandError("invalid_input", message);
  }
  return { kind: "sqlite", location: resolve(path) };
}

export function isMongo(option: string | undefined): boolean {
  return choose(option).kind === "mongo";
}

/** Undefined unless the option names a SQLite file. */
export function storePath(option: string | undefined): string | undefined {
  try {
    const { kind, location } = choose(option);
    return kind === "sqlite" ? location : undefined;
  } catch {
    return undefined;
  }
}

/** For a command that has no use for a new store, which opening a mistyped path would make. */
export function checkStoreExists(option: string | undefined): void {
  const path = storePath(option);
  if (path && !existsSync(path))
    throw new FarhandError(
      "not_found",
      `There is no store at ${path}. Check --store or FARHAND_STORE. \`serve\` or \`run\` would make a new one.`,
    );
}

/** Tells one `--store` from another, without holding its password. */
export function storeFingerprint(option: string | undefined): string {
  // Loaded late: most commands never need it.
  return process
    .getBuiltinModule("node:crypto")
    .createHash("sha256")
    .update(choose(option).location)
    .digest("hex");
}

export async function openStore(option: string | undefined): Promise<Store> {
  const { kind, location } = choose(option);
  switch (kind) {
    case "memory":
      return new (await import("@farhand/store-memory")).MemoryStore();
    case "mongo":
      return (await import("@farhand/store-mongo")).MongoStore.open(location);
    case "sqlite":
      return (await import("@farhand/store-sqlite")).SqliteStore.open(location);
  }
}

/** Describes a store without changing it. Undefined if opening it would make a new one. */
export async function inspectStore(option: string | undefined): Promise<string | undefined> {
  const { kind, location } = choose(option);
  switch (kind) {
    case "memory":
      return "In memory, so it ends with its source.";
    case "mongo":
      return (await import("@farhand/store-mongo")).inspectMongo(location);
    case "sqlite":
      return (await import("@farhand/store-sqlite")).inspectSqlite(location);
  }
}
