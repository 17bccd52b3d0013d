import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import { setTimeout } from "node:timers/promises";
import type { Store } from "@farhand/core";
import { SqliteStore } from "@farhand/store-sqlite";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { countWholeCommits, numberedCommit } from "./support/numbered-commits.ts";

let path: string;
beforeEach(() => {
  const scratch = fs.mkdtempDisposableSync(join(tmpdir(), "farhand-sqlite-"));
  path = join(scratch.path, "store.db");
  return () => scratch.remove();
});

const unavailable = (cause: string) => ({
  code: "store_unavailable",
  message: expect.stringContaining(cause),
});
const modeOf = (file: string) => fs.statSync(file).mode & 0o777;

async function commitUpTo(store: Store, last: number): Promise<void> {
  const { lastSeq } = (await store.getChat("chat")) ?? (await store.createChat("chat", 0));
  for (let n = lastSeq + 1; n <= last; n++) await store.commit("chat", numberedCommit("chat", n));
}

/** A writer in a process of its own, loaded and waiting for `run`. */
async function startWriter(chatId: string, count: number, fileLimit = "unlimited") {
  const program = join(import.meta.dirname, "support/sqlite-writer.ts");
  const command = [
    process.execPath,
    "--conditions=@farhand/source",
    program,
    path,
    chatId,
    `${count}`,
  ];
  const child = spawn("sh", ["-c", `ulimit -f ${fileLimit} && exec "$@"`, "sh", ...command], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface(child.stdout);
  await once(lines, "line");
  const printed: unknown[] = [];
  lines.on("line", (line) => printed.push(JSON.parse(line)));
  async function run(): Promise<unknown[]> {
    child.stdin.end("\n");
    await once(child, "close");
    return printed;
  }
  return { child, lines, run };
}

test("the store, its log and a directory made for it are private", async () => {
  const nested = join(dirname(path), "new/store.db");
  await using store = await SqliteStore.open(nested);
  await commitUpTo(store, 1);
  expect(["", "-wal", "-shm"].map((end) => modeOf(nested + end))).toEqual([0o600, 0o600, 0o600]);
  expect(modeOf(dirname(nested))).toBe(0o700);
});

test("a store that was restored readable by all becomes private", async () => {
  await (await SqliteStore.open(path)).close();
  fs.chmodSync(path, 0o644);
  await using store = await SqliteStore.open(path);
  await commitUpTo(store, 1);
  expect(["", "-wal", "-shm"].map((end) => modeOf(path + end))).toEqual([0o600, 0o600, 0o600]);
});

test("a copy is another instance of the store, until it takes the store's place", async () => {
  const idAt = async (file: string) => {
    await using store = await SqliteStore.open(file);
    return store.instanceId;
  };
  const id = await idAt(path);
  const [copy, moved, link] = ["copy", "moved", "link"].map((name) => `${path}.${name}`);
  fs.copyFileSync(path, copy);
  const copysId = await idAt(copy);
  expect(copysId).not.toBe(id);
  fs.rmSync(path);
  expect(await idAt(copy)).toBe(copysId);

  fs.renameSync(copy, path);
  expect(await idAt(path)).toBe(id);
  fs.renameSync(path, moved);
  expect(await idAt(path), "a new store in the old place").not.toBe(id);
  expect(await idAt(moved)).toBe(id);
  fs.linkSync(moved, link);
  expect(await idAt(link)).toBe(id);
});

function execute(sql: string): void {
  using database = new DatabaseSync(path);
  database.exec(sql);
}

test.each([
  {
    file: "a newer format",
    create: async () => {
      await (await SqliteStore.open(path)).close();
      execute("PRAGMA user_version = 3");
    },
    error: { code: "version_mismatch", message: expect.stringContaining("Upgrade") },
  },
  {
    file: "another program's database",
    create: async () => execute("CREATE TABLE chats (id)"),
    error: { code: "invalid_input", message: expect.stringContaining("not a Farhand store") },
  },
  {
    file: "a text file",
    create: async () => fs.writeFileSync(path, "Dear diary,\n".repeat(100)),
    error: { code: "invalid_input", message: expect.stringContaining("not a Farhand store") },
  },
  {
    file: "a file of one byte",
    create: async () => fs.writeFileSync(path, "1"),
    error: { code: "invalid_input", message: expect.stringContaining("not a Farhand store") },
  },
])("$file is refused and left as it was", async ({ create, error }) => {
  await create();
  fs.chmodSync(path, 0o644);
  const before = fs.readFileSync(path, "hex");
  await expect(SqliteStore.open(path)).rejects.toMatchObject(error);
  expect(fs.readFileSync(path, "hex")).toBe(before);
  expect(modeOf(path)).toBe(0o644);
  expect(fs.readdirSync(dirname(path))).toEqual(["store.db"]);
});

test.each([
  ["only in its log", ""],
  ["in the database", "PRAGMA wal_checkpoint;"],
])(
  "a newer format %s is refused, and the side files that a crash left stay as they were",
  async (_, flush) => {
    await (await SqliteStore.open(path)).close();
    const crashed = `${path} crashed #1?`;
    const ends = ["", "-wal", "-shm"];
    {
      using later = new DatabaseSync(path);
      later.exec(`PRAGMA user_version = 3; ${flush} CREATE TABLE later (id)`);
      for (const end of ends) fs.copyFileSync(path + end, crashed + end);
    }
    const read = () => ends.map((end) => fs.readFileSync(crashed + end, "base64"));
    const before = read();
    await expect(SqliteStore.open(crashed)).rejects.toMatchObject({ code: "version_mismatch" });
    expect(read()).toEqual(before);
  },
);

test("a path that cannot hold a file is named in the error", async () => {
  fs.writeFileSync(path, "");
  await expect(SqliteStore.open(join(path, "below"))).rejects.toMatchObject(unavailable(path));
  await expect(SqliteStore.open(dirname(path))).rejects.toMatchObject(
    unavailable("cannot be opened"),
  );
});

test("processes that create one store at once all write to it", async () => {
  const chats = ["a", "b", "c", "d"];
  const writers = await Promise.all(chats.map((chat) => startWriter(chat, 50)));
  const outputs = await Promise.all(writers.map(({ run }) => run()));
  expect(outputs.map((printed) => printed.at(-1))).toEqual([50, 50, 50, 50]);
  await using store = await SqliteStore.open(path);
  for (const chat of chats) expect(await countWholeCommits(store, chat)).toBe(50);
});

test("a locked store is waited for, is then unavailable, and recovers", async () => {
  await using patient = await SqliteStore.open(path);
  await using hasty = await SqliteStore.open(path, { busyTimeoutMs: 20 });
  await commitUpTo(hasty, 1);
  using other = new DatabaseSync(path);
  other.exec("BEGIN IMMEDIATE");
  const waiting = commitUpTo(patient, 2);
  await expect(commitUpTo(hasty, 2)).rejects.toMatchObject(unavailable("locked"));
  other.exec("ROLLBACK");
  await waiting;
  await commitUpTo(hasty, 3);
  expect(await countWholeCommits(hasty, "chat")).toBe(3);
});

test("a full store loses nothing, and works once there is room", async () => {
  await using store = await SqliteStore.open(path, { maxBytes: 1_000_000 });
  await store.createChat("ballast", "x".repeat(500_000));
  await expect(commitUpTo(store, 1000)).rejects.toMatchObject(unavailable("full"));
  const stored = await countWholeCommits(store, "chat");
  await store.deleteChat("ballast", 0);
  await commitUpTo(store, stored + 20);
  expect(await countWholeCommits(store, "chat")).toBe(stored + 20);
});

test("a write that the system refuses loses nothing", async () => {
  const printed = await (await startWriter("chat", 10_000, "2000")).run();
  expect(printed.at(-1)).toMatchObject(unavailable("I/O error"));
  await using store = await SqliteStore.open(path);
  expect(await countWholeCommits(store, "chat")).toBe(printed.at(-2));
  await commitUpTo(store, printed.length);
});

test("kill -9 amid commits loses none that was confirmed, and leaves none in part", async () => {
  for (const delayMs of [0, 3, 10, 30, 100]) {
    const { child, lines, run } = await startWriter("chat", 1_000_000);
    const ended = run();
    await once(lines, "line");
    await setTimeout(delayMs);
    child.kill("SIGKILL");
    const confirmed = Number((await ended).at(-1));
    await using store = await SqliteStore.open(path);
    expect(await countWholeCommits(store, "chat")).toBeOneOf([confirmed, confirmed + 1]);
  }
});

test.each([
  { damage: "cut short", tear: (log: Buffer) => log.subarray(0, -100) },
  { damage: "garbled", tear: (log: Buffer) => log.fill(0xa5, log.length - 100) },
])("a last log record that is $damage costs only its own commit", async ({ tear }) => {
  await using original = await SqliteStore.open(path);
  await commitUpTo(original, 10);
  // What a power cut in the middle of the last commit would leave on disk.
  fs.copyFileSync(path, `${path}.torn`);
  fs.writeFileSync(`${path}.torn-wal`, tear(fs.readFileSync(`${path}-wal`)));

  await using store = await SqliteStore.open(`${path}.torn`);
  expect(await countWholeCommits(store, "chat")).toBe(9);
  await commitUpTo(store, 11);
  expect(await countWholeCommits(store, "chat")).toBe(11);
});
