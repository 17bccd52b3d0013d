import { readdir, rm, stat, truncate, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { limits } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import { expect, test } from "vitest";
import { openFixture, state } from "../test/fixture.ts";

const log = state("events.jsonl");

function write(path: string, text: string, offset = 0): FileChange {
  const data = new TextEncoder().encode(text);
  return { op: "write", path, offset, data, size: offset + data.length };
}

async function closedCache() {
  const { fs, replica, directory } = await openFixture();
  await fs.appendFile(log, "cached");
  await replica.close("v1");
  const [blob = ""] = (await readdir(directory)).filter((name) => name !== "clean.json");
  return { directory, blob: join(directory, blob), mark: join(directory, "clean.json") };
}

const stored = [write("events.jsonl", "stored")];

test("an append reports only its own bytes", async () => {
  const { fs, replica, batches } = await openFixture({ stored });
  await fs.appendFile(log, "é");
  expect(batches).toEqual([[write("events.jsonl", "é", 6)]]);
  expect(replica.size("events.jsonl")).toBe(8);
});

test("a large write is split, within one report", async () => {
  const { fs, batches } = await openFixture();
  const data = Buffer.alloc(limits.fileChangeBytes + 5, "abcdefg");
  await fs.writeFileBytes(state("big"), data);
  const lengths = batches.map((batch) => batch.map((c) => c.op === "write" && c.data.length));
  expect(lengths).toEqual([[limits.fileChangeBytes, 5]]);
  const rebuilt = await openFixture({ stored: batches.flat() });
  expect(data.equals(await rebuilt.fs.readFileBytes(state("big")))).toBe(true);
});

test("a cache closed at the same version is reused, once", async () => {
  const { directory } = await closedCache();
  const { fs, replica } = await openFixture({ directory, stored });
  expect([replica.reused, await fs.readFile(log)]).toEqual([true, "cached"]);
  const afterCrash = await openFixture({ directory, stored });
  expect([afterCrash.replica.reused, await afterCrash.fs.readFile(log)]).toEqual([false, "stored"]);
});

test.for<[string, (cache: { blob: string; mark: string }) => Promise<void>]>([
  ["a file is torn", ({ blob }) => truncate(blob, 3)],
  ["a file is gone", ({ blob }) => rm(blob)],
  ["a file has changed", ({ blob }) => writeFile(blob, "CACHED").then(() => utimes(blob, 1, 1))],
  ["the mark is torn", ({ mark }) => truncate(mark, 20)],
])("the cache is rebuilt if %s", async ([, damage]) => {
  const cache = await closedCache();
  await damage(cache);
  const { fs, replica } = await openFixture({ directory: cache.directory, stored });
  expect([replica.reused, await fs.readFile(log)]).toEqual([false, "stored"]);
});

test("another version is loaded, and no version is empty", async () => {
  const other = await openFixture({ ...(await closedCache()), version: "v2", stored });
  expect(await other.fs.readFile(log)).toBe("stored");
  const empty = await openFixture({ ...(await closedCache()), version: null, stored });
  expect(await empty.fs.readdir(state())).toEqual([]);
  expect(await readdir(empty.directory)).toEqual([]);
});

test("session names never reach the disk, and removed files leave it", async () => {
  const names = ["C:/Windows/x", "CON", "clean.json", "plan.md", "PLAN.md"];
  const { fs, directory } = await openFixture({ stored: names.map((name) => write(name, name)) });
  for (const name of names) expect(await fs.readFile(state(name))).toBe(name);
  expect((await readdir(directory)).join()).toMatch(/^\d+(,\d+){4}$/);
  if (process.platform !== "win32") expect((await stat(directory)).mode & 0o777).toBe(0o700);

  await fs.rename(state("CON"), state("plan.md"));
  await fs.rm(state("C:"), true, false);
  expect(await readdir(directory)).toHaveLength(3);
});

test.for([
  [write("../out", "x")],
  [write("/out", "x")],
  [write("a", "x", 5)],
  [write("a", "x"), write("a/b", "x")],
])("stored changes that no store could hold are refused (%#)", async (changes) => {
  await expect(openFixture({ stored: changes })).rejects.toMatchObject({ code: "invalid_input" });
});

test("writes wait for their report to be accepted, until the replica is frozen", async () => {
  const gates: (() => void)[] = [];
  const { fs, replica } = await openFixture({
    onChanges: () => new Promise((resolve) => gates.push(resolve)),
  });
  const done: string[] = [];
  const appends = ["a", "b", "c"].map((t) => fs.appendFile(log, t).then(() => done.push(t)));
  await expect.poll(() => gates.length).toBe(1);
  expect(done).toEqual([]);
  gates[0]?.();
  await expect.poll(() => gates.length).toBe(2);
  replica.freeze();
  await Promise.all(appends);
  expect([gates.length, await fs.readFile(log)]).toEqual([2, "ab"]);
});

test("once frozen, even the rename of a dropped file succeeds", async () => {
  const { fs, replica, batches } = await openFixture({ stored });
  replica.freeze();
  await fs.writeFile(state("tmp"), "new");
  await fs.rename(state("tmp"), log);
  expect([batches, await fs.readFile(log)]).toEqual([[], "stored"]);
});

test.for(["read", "append", "create"] as const)(
  "a cache deleted before a %s fails once, and not as a missing file",
  async (first) => {
    const { fs, directory, batches, failures } = await openFixture({ stored });
    await rm(directory, { recursive: true });
    const calls = {
      read: () => fs.readFile(log),
      append: () => fs.appendFile(log, "x"),
      create: () => fs.writeFile(state("new"), "x"),
    };
    await expect(calls[first]()).rejects.toMatchObject({ code: "session_lost" });
    await expect(fs.mkdir(state("d"), true)).rejects.toMatchObject({ code: "session_lost" });
    expect([await fs.exists(log), failures.length, batches]).toEqual([true, 1, []]);
  },
);

test("a change whose report was refused leaves no clean mark", async () => {
  const { fs, replica, directory, failures } = await openFixture({
    onChanges: () => Promise.reject(new Error("no room")),
  });
  await expect(fs.appendFile(log, "x")).rejects.toThrow(/no room/);
  await replica.close("v1");
  expect(failures).toHaveLength(1);
  expect((await openFixture({ directory })).replica.reused).toBe(false);
});
