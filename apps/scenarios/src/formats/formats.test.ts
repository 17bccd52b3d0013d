import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import { FarhandError } from "@farhand/core";
import { agentFor, offlineEnvironment, startScriptedModel } from "@farhand/harness";
import { createSource, createWorker } from "@farhand/kit";
import { Tokens } from "@farhand/server";
import { MemoryStore } from "@farhand/store-memory";
import { MongoStore } from "@farhand/store-mongo";
import { SqliteStore } from "@farhand/store-sqlite";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { damage, damages, fuzzing } from "../../../../packages/core/test/fuzzing.ts";
import { sh } from "../moves/projects.ts";
import { startMongo } from "../support/mongod.ts";
import { bash, echoResult } from "../support/replies.ts";
import { contentsOf, fixtureSource } from "./contents.ts";
import { dumpMongo, dumpSqlite, loadMongo, loadSqlite } from "./dumps.ts";

const fixtures = join(import.meta.dirname, "../../fixtures");
const scratch = await realpath(await mkdtemp(join(tmpdir(), "farhand-")));
afterAll(() => rm(scratch, { recursive: true, maxRetries: 5 }));
const bytesOf = (text) => ReadableStream.from([Buffer.from(text)]);
/** A stored pack is a chat record too. */
const isChat = ({ id }) => !id.startsWith("pack.");
const chatIn = ({ chats }) => chats.find(({ record }) => isChat(record));

describe.each(readdirSync(fixtures))("%s", (name) => {
  const read = (file) => readFileSync(join(fixtures, name, file), "utf8");
  const { token, ...contents } = JSON.parse(read("contents.json"));
  const { record, events, files } = chatIn(contents);
  const { id } = record;
  const hasProject = events.some(({ type }) => type === "project.sent");

  /** On a new worker, so that the files and the history can come only from the store. */
  async function expectToGoOn(store, keyFile?) {
    const home = await mkdtemp(join(scratch, "home-"));
    const [root, directory] = [join(home, "root"), join(home, "worker")];
    await Promise.all([mkdir(root), mkdir(directory)]);
    await using model = await startScriptedModel();
    await using source = await createSource({ ...fixtureSource, store, listen: { port: 0 } });
    const env = offlineEnvironment(home);
    await using copilot = new CopilotSdkChatClient({ directory, roots: [root], env });
    await using _worker = await createWorker({
      directory,
      roots: [root],
      backends: { "github-copilot": copilot },
      join: await source.pair("new"),
    });

    const chat = await source.openChat(id, { agent: agentFor(model.url) });
    await chat.move({ to: "new", cwd: hasProject ? undefined : root });
    model.enqueue(bash("cat greeting.txt"), echoResult);
    const ended = await chat.run("Read it back.", { approve: "all" });
    expect(ended).toMatchObject({ status: "completed", text: expect.stringContaining("Grüße 🌍") });
    expect(model.requests[0].conversation.slice(0, 4)).toMatchObject([
      { role: "user", text: expect.stringContaining("Write a greeting.") },
      { role: "assistant" },
      { role: "tool", text: expect.stringContaining("Grüße 🌍") },
      { role: "assistant", text: "I wrote the greeting." },
    ]);
    const [note] = events.find(({ type }) => type === "turn.started").attachments;
    expect(Buffer.from(await source.chats.readAttachment(id, note.id)).toString()).toBe(
      "A note.\n",
    );

    if (hasProject) {
      const { cwd } = await source.chats.get(id);
      expect(sh(cwd, "git log --format=%s; git show HEAD:a.txt :a.txt; tail -n 1 a.txt")).toBe(
        "First\ncommitted\ncommitted\nstaged\nunstaged\n",
      );
      // A store has the included files, and an export has not.
      expect(sh(cwd, "cat .env || true")).toBe(keyFile ? "included\n" : "");
      expect((await source.chats.changes(id)).files).toMatchObject([{ path: "greeting.txt" }]);
    }

    if (!keyFile) return;
    await writeFile(join(home, "key.json"), keyFile.replaceAll(/ws:[^"]+/g, source.url));
    await using paired = await createWorker({ directory: home, backends: {} });
    await paired.connected(AbortSignal.timeout(30_000));
  }

  async function expectWhole(store) {
    expect(await contentsOf(store, Object.keys(contents.records))).toEqual(contents);
    expect(await new Tokens(store).verify(token)).toMatchObject({ name: "reader", scope: "read" });
    await expectToGoOn(store, read("key.json"));
  }

  test("the SQLite store opens whole, and its worker and its chat go on", async () => {
    const path = join(scratch, `${name}.db`);
    loadSqlite(path, read("sqlite.sql"));
    await using store = await SqliteStore.open(path);
    expect(dumpSqlite(path)).toContain("PRAGMA user_version = 2;");
    await expectWhole(store);
  });

  test("the MongoDB store opens whole, and its worker and its chat go on", async () => {
    await using mongo = await startMongo();
    const url = mongo.url();
    await loadMongo(url, read("mongo.jsonl"));
    await using store = await MongoStore.open(url);
    expect(await dumpMongo(url)).toMatch(/"_id":"format","version":\D*2/);
    await expectWhole(store);
  });

  test("the export is imported whole, and its chat goes on", async () => {
    await using store = new MemoryStore();
    {
      await using source = await createSource({ ...fixtureSource, store });
      await source.chats.import(bytesOf(read("export.jsonl")), { trusted: true });
    }
    const imported = chatIn(await contentsOf(store, []));
    expect(imported.events).toEqual(events);
    expect(imported.files).toEqual(
      files.map((file) => ({ ...file, modifiedAt: expect.any(Number) })),
    );
    await expectToGoOn(store);
  });

  test("a damaged export is imported or refused, and if refused leaves no chat", async () => {
    const lines = read("export.jsonl").trimEnd().split("\n").slice(0, -1);
    /** Replaces the `n`th value of a line, however deep it lies. */
    const swap = (line, n, other) => {
      let count = 0;
      JSON.parse(line, (_, value) => (count++, value));
      let left = n % count;
      return JSON.stringify(JSON.parse(line, (_, value) => (left-- === 0 ? other : value))) ?? "";
    };
    const odd = fc.oneof(
      fc.constantFrom(
        undefined,
        -1,
        2 ** 53 - 1,
        2 ** 31,
        "",
        "..",
        "a/b",
        "\ud800",
        "\0",
        "rename",
        "remove",
        "turn.started",
        ".farhand",
      ),
      fc.jsonValue({ maxDepth: 2 }),
    );
    const place = fc.noBias(fc.nat());
    const change = fc.oneof(
      {
        weight: 4,
        arbitrary: fc.tuple(place, odd).map(([n, other]) => (line) => [swap(line, n, other)]),
      },
      damages.map((edits) => (line) => [damage(Buffer.from(line), edits).toString()]),
      fc.constantFrom(
        () => [],
        (line) => [line, line],
      ),
    );
    const property = fc.asyncProperty(place, change, async (at, edit) => {
      const edited = lines.flatMap((line, index) =>
        index === at % lines.length ? edit(line) : line,
      );
      // With a good checksum, so that the damage gets as far as it can.
      const sha256 = hash("sha256", edited.join(""));
      await using store = new MemoryStore();
      await using source = await createSource({ store, dial: false });
      const outcome = await source.chats
        .import(bytesOf([...edited, JSON.stringify({ sha256 })].join("\n")))
        .catch((error) => error);
      if (typeof outcome === "string") {
        const { overview } = await source.chats.history(outcome);
        expect(overview.chat).toMatchObject({ turn: null, queue: [] });
        const stored = await store.readEvents(outcome, { limit: 1000 });
        expect(stored).toMatchObject(stored.map((_, n) => ({ chatId: outcome, seq: n + 1 })));
        return;
      }
      expect(outcome).toBeInstanceOf(FarhandError);
      expect(outcome.code).not.toBe("internal");
      expect((await store.listChats({ limit: 100 })).chats.filter(isChat)).toEqual([]);
    });
    // Chance seldom finds these: an event of another chat, and a turn that never ends.
    const ended = lines.findLastIndex((line) => line.includes('"turn.ended"'));
    const examples = [
      [ended, (line) => [line.replace(id, "other")]],
      [ended, (line) => [line.replace('"turn.ended"', '"turn.started","approve":"none"')]],
    ];
    await fc.assert(property, { ...fuzzing(1, 150), examples });
  });
});
