import { createHash } from "node:crypto";
import {
  type ChatEvent,
  type Clock,
  type ErrorCode,
  FarhandError,
  type Store,
  systemClock,
} from "@farhand/core";
import type { Commit, FileChange } from "@farhand/core/store";
import { expect, it } from "vitest";

export type OpenStore = (options: { clock: Clock }) => Promise<Store>;

export const MiB = 1024 * 1024;

interface Fixture {
  store: Store;
  /** What the store's clock reads. It starts at 1,000 and moves only when a test moves it. */
  time: { now: number };
  /** Commits to the chat "chat" under a new id, by default at epoch 0. */
  commit: (commit: Partial<Commit>) => Promise<void>;
}

export type StoreTest = (name: string, body: (fixture: Fixture) => Promise<void>) => void;

export function storeTest(open: OpenStore): StoreTest {
  return (name, body) =>
    it(name, async () => {
      const time = { now: 1000 };
      await using store = await open({ clock: { ...systemClock, now: () => time.now } });
      let commits = 0;
      const commit = (rest: Partial<Commit>) =>
        store.commit("chat", { id: `commit ${++commits}`, epoch: 0, ...rest });
      await body({ store, time, commit });
    });
}

/** `test`, on a store that holds one new chat, "chat". */
export function withChat(test: StoreTest): StoreTest {
  return (name, body) =>
    test(name, async (fixture) => {
      await fixture.store.createChat("chat", null);
      await body(fixture);
    });
}

export function notice(seq: number, text = `event ${seq}`): ChatEvent {
  return { type: "notice", level: "info", text, chatId: "chat", seq, at: seq };
}

/** By default the file ends where the data does. */
export function write(path: string, content: string | Uint8Array, offset = 0, size?: number) {
  const data = typeof content === "string" ? new TextEncoder().encode(content) : content;
  return {
    op: "write",
    path,
    offset,
    data,
    size: size ?? offset + data.length,
  } satisfies FileChange;
}

/** Bytes that depend on `seed` alone and never repeat, so that a misplaced piece shows. */
export function noise(length: number, seed: number): Uint8Array {
  return createHash("shake128", { outputLength: length }).update(String(seed)).digest();
}

/** Stands in for a large value in an assertion, where a diff would take minutes. */
export function digest(content: string | Uint8Array): string {
  return `${content.length} long, ${createHash("sha256").update(content).digest("hex")}`;
}

/** "ok", or the code of the refusal. */
export function outcomeOf(call: Promise<unknown>): Promise<ErrorCode | "ok"> {
  return call.then(
    () => "ok",
    (error: unknown) => (error instanceof FarhandError ? error.code : Promise.reject(error)),
  );
}

export async function expectRefusal(call: Promise<unknown>, code: ErrorCode): Promise<void> {
  expect(await outcomeOf(call)).toBe(code);
}

export async function readText(store: Store, path: string, id = "chat"): Promise<string> {
  return new TextDecoder().decode(await store.readFile(id, path, 0, MiB));
}

/** Sorted, and with a slash after each directory. */
export async function listPaths(store: Store, id = "chat"): Promise<string[]> {
  const entries = await store.listFiles(id);
  return entries.map(({ path, kind }) => (kind === "file" ? path : `${path}/`)).sort();
}
