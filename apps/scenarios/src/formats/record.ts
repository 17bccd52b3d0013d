import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import { type Store, systemClock } from "@farhand/core";
import { agentFor, offlineEnvironment, startScriptedModel } from "@farhand/harness";
import { createSource, createWorker } from "@farhand/kit";
import { Tokens } from "@farhand/server";
import { MongoStore } from "@farhand/store-mongo";
import { SqliteStore } from "@farhand/store-sqlite";
import { CopilotClient } from "@github/copilot-sdk";
import { sh } from "../moves/projects.ts";
import { startMongo } from "../support/mongod.ts";
import { bash } from "../support/replies.ts";
import { contentsOf, fixtureSource } from "./contents.ts";
import { dumpMongo, dumpSqlite } from "./dumps.ts";

// `node record.ts DIRECTORY` runs one chat in a copy, on the real runtime, and saves it in today's formats.

const [target] = process.argv.slice(2);
if (!target) throw new Error("Name a new directory for the fixtures.");

/** The chat records its paths, so they are the same on every machine. */
const scratch = "/tmp/farhand-fixture";
const [project, directory, sqlitePath] = [
  `${scratch}/project`,
  `${scratch}/worker`,
  `${scratch}/store.db`,
];

await using resources = new AsyncDisposableStack();
await mkdir(target);
await mkdir(scratch);
resources.defer(() => rm(scratch, { recursive: true }));
await mkdir(project);
// A capture takes the user's git settings along.
Object.assign(process.env, { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" });
sh(
  project,
  `git init -q -b main; git config user.name Tester; git config user.email test@example.com
  echo .env | tee .gitignore > .worktreeinclude; echo included > .env
  echo committed > a.txt; git add -A; git commit -qm First
  echo staged >> a.txt; git add a.txt; echo unstaged >> a.txt`,
);
const mongoUrl = resources.use(await startMongo()).url();

// With a clock that stands still, the two stores come to hold the same.
const clock = { ...systemClock, now: () => Date.UTC(2027, 0, 1) };
const sqlite = resources.use(await SqliteStore.open(sqlitePath, { clock }));
const mongo = resources.use(await MongoStore.open(mongoUrl, { clock }));
const collections = new Set<string>();
const store = new Proxy<Store>(sqlite, {
  get:
    (_, method) =>
    async (...args: unknown[]) => {
      if (method === "putRecord") collections.add(String(args[0]));
      const stores = method === "watchChats" ? [sqlite] : [sqlite, mongo];
      const calls = stores.map(
        (one) => Reflect.apply(Reflect.get(one, method), one, args) as unknown,
      );
      return (await Promise.all(calls))[0];
    },
});

// The runtime saves its system prompt with the session, and that text is not ours to publish.
const createSession = Reflect.get(CopilotClient.prototype, "createSession");
CopilotClient.prototype.createSession = function (config) {
  const systemMessage = { mode: "replace", content: "You write greetings." } as const;
  return createSession.call(this, { ...config, systemMessage });
};

async function runChat(): Promise<void> {
  await using model = await startScriptedModel();
  await using source = await createSource({ ...fixtureSource, store, listen: { port: 0 } });
  const env = offlineEnvironment(scratch);
  await using copilot = new CopilotSdkChatClient({ directory, roots: [], env });
  const backends = { "github-copilot": copilot };
  await using _worker = await createWorker({
    directory,
    roots: [],
    backends,
    join: await source.pair("worker"),
  });
  await source.pair("ci", { pool: true });

  const chat = await source.createChat({
    agent: agentFor(model.url),
    worker: "worker",
    project,
    onApproval: () => ({ approved: true, always: true }),
  });
  // A private file takes a checkpoint of format 2.
  const write = "echo 'Grüße 🌍' | tee greeting.txt && chmod 600 greeting.txt";
  model.enqueue(bash(write), "I wrote the greeting.");
  const note = { name: "note.txt", mimeType: "text/plain", data: Buffer.from("A note.\n") };
  const { status, error } = await chat.run("Write a greeting.", {
    attachments: [note],
    plan: "1. Greet.",
  });
  if (status !== "completed") throw new Error(error?.message);
  await chat.checkpointed();
  await chat.close();
  await writeFile(join(target ?? "", "export.jsonl"), await source.chats.export(chat.id));
}

await runChat();
const token = await new Tokens(store).create("reader", "read");
const contents = { token, ...(await contentsOf(sqlite, [...collections].sort())) };
await writeFile(join(target, "contents.json"), JSON.stringify(contents, null, 2));
await writeFile(join(target, "key.json"), await readFile(join(directory, "key.json")));
await writeFile(join(target, "sqlite.sql"), dumpSqlite(sqlitePath));
await writeFile(join(target, "mongo.jsonl"), await dumpMongo(mongoUrl));
