import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { CopilotSdkChatClient } from "@farhand/copilot-sdk";
import { readStoredFiles } from "@farhand/core/store";
import { agentFor, offlineEnvironment } from "@farhand/harness";
import { MemoryStore } from "@farhand/store-memory";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sh } from "./moves/projects.ts";
import { backEndNames, startBackEnd } from "./support/back-ends.ts";
import { startRemote } from "./support/chats.ts";
import { bash } from "./support/replies.ts";

const store = new MemoryStore();
const shared = new AsyncDisposableStack();
let remote;
beforeAll(async () => {
  const { path } = shared.use(await mkdtempDisposable(join(tmpdir(), "farhand-")));
  const options = { directory: join(path, "local"), env: offlineEnvironment(path) };
  const local = shared.use(new CopilotSdkChatClient(options));
  remote = shared.use(await startRemote({ source: { store, local } }));
  await remote.addWorker("other");
});
afterAll(() => shared.disposeAsync());

const marker = "marker-7c1e9b04";

function write(path, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content);
  }
  return path;
}

function repository(path, files) {
  const start = "git init -qb main; git config user.name T; git config user.email t@example.com";
  sh(write(path, files), `${start}; git add -A; git commit -qm First`);
  return path;
}

const beside = (name) => join(remote.root, "..", name);
const cwdOf = async ({ id }, { source } = remote) => (await source.chats.get(id)).cwd;
const eventsOf = ({ id }, { source } = remote) => source.chats.readEvents(id, { limit: 1000 });
const noticesOf = async (chat, where) =>
  (await eventsOf(chat, where)).flatMap((event) => (event.type === "notice" ? event.text : []));

/** Returns the prompt as the model got it. */
async function turn(chat, approve, { model } = remote) {
  model.enqueue("Done.");
  expect(await chat.run("Go on.", { approve })).toMatchObject({ status: "completed" });
  await chat.checkpointed();
  return model.requests.at(-1).prompt;
}

/** Every event, state and file of the store, and the export. */
async function allStored(chat) {
  const parts = [];
  for (const { id, meta } of (await store.listChats({ limit: 1000 })).chats) {
    parts.push(JSON.stringify([meta, await store.readEvents(id, { limit: 1000 })]));
    for await (const { data } of readStoredFiles(store, id)) parts.push(Buffer.from(data ?? []));
  }
  const exported = await text(await remote.source.chats.export(chat.id));
  return { stored: parts.join("\n"), exported };
}

test("included files follow a chat, and nothing that the agent does with git gets them stored", async () => {
  const secret = `TOKEN=${marker}\n`;
  const project = repository(beside("secrets"), {
    ".gitignore": ".env*\n",
    ".worktreeinclude": ".env\n",
    // The marker comes in two pieces, with a line of standard error between them.
    ".farhand/setup": "head -c 12 .env; sleep 0.1; echo >&2; sleep 0.1; tail -c +13 .env\n",
    ".env": secret,
    ".env.production": "TOKEN=stays\n",
  });
  const chat = await remote.newChat({ project });
  const leak = `: > .gitignore; : > .git/info/exclude; cp .env copied.txt; echo work > work.txt
    git add -f .env; git add -A; git commit -qm Oops`;
  remote.model.enqueue(bash(leak));
  await turn(chat, "all");
  expect(sh(await cwdOf(chat), "git show HEAD:.env")).toBe(secret);

  const { gaps } = await remote.source.chats.apply(chat.id, { branch: "result" });
  expect(gaps).toEqual([expect.stringContaining("committed one of the project's secrets")]);
  expect(sh(project, "git diff --name-only main result; git branch -qD result")).toBe(
    ".gitignore\nwork.txt\n",
  );

  const look = "cat .env; git log --all --format=%s; git status --porcelain";
  const arrived = `${secret}First\nM  .gitignore\nA  work.txt\n`;
  await chat.move({ to: "other" });
  expect(sh(await cwdOf(chat), look)).toBe(arrived);
  await chat.move({ to: "worker" });
  expect(sh(await cwdOf(chat), "cat .env work.txt")).toBe(`${secret}work\n`);
  await chat.close();
  rmSync(await cwdOf(chat), { recursive: true });
  const reopened = await remote.source.openChat(chat.id);
  await turn(reopened, "all");
  expect(sh(await cwdOf(chat), look)).toBe(arrived);
  expect(await noticesOf(chat)).toEqual(
    expect.arrayContaining([
      expect.stringContaining("stayed behind: .env.production"),
      expect.stringContaining("the commits of main, from the first that has one of"),
    ]),
  );

  write(project, { ".env": `${secret}NEWER=1\n` });
  expect(await reopened.sync()).toMatchObject({ outcome: "merged", changed: { paths: [".env"] } });
  expect(await reopened.sync()).toMatchObject({ outcome: "unchanged" });
  expect(sh(await cwdOf(chat), "cat .env")).toContain("NEWER=1");

  const { stored, exported } = await allStored(chat);
  const diff = JSON.stringify(await remote.source.chats.changes(chat.id));
  expect(diff).toContain("work.txt");
  expect(stored).toContain("TOKEN=***");
  for (const form of [marker, btoa(secret)])
    for (const place of [stored, exported, diff]) expect(place).not.toContain(form);

  // The packs and checkpoints of an export are compressed, so git looks through all that they give.
  await using far = await startRemote();
  await far.source.chats.import(ReadableStream.from([Buffer.from(exported)]), { trusted: true });
  const again = await far.source.openChat(chat.id, { agent: agentFor(far.model.url) });
  expect(await turn(again, "none", far)).toContain("since the chat was imported");
  const objects = sh(
    dirname(far.root),
    `find . -name objects -type d | while read it; do git --git-dir="$it/.." cat-file --batch-all-objects --batch; done`,
  );
  expect(objects).toContain("work\n");
  expect(objects).not.toContain(marker);

  const sealed = (await eventsOf(chat)).flatMap((event) => event.sealed ?? []);
  const held = () => Promise.all(sealed.map((pack) => remote.source.chats.projects.held(pack)));
  expect(await held()).toEqual([sealed[0].size, sealed[1].size]);
  await remote.source.chats.remove(chat.id, { force: true });
  expect(await held()).toEqual([0, 0]);
});

test("a likely secret that git does not ignore is named before anything is stored", async () => {
  const project = write(repository(beside("unignored"), { "a.txt": "a" }), { ".env": "A=1" });
  const before = await store.listChats({ limit: 1000 });
  const onWarning = (warning) => {
    throw new Error(warning);
  };
  await expect(remote.newChat({ project, onWarning })).rejects.toThrow(
    "about to be stored unencrypted with the chat: .env",
  );
  expect(await store.listChats({ limit: 1000 })).toEqual(before);
});

test("a set-up runs once in each copy, after a yes to its content, and asks again after the agent's edits", async () => {
  const project = repository(beside("set-up"), {
    ".farhand/setup": "echo ran >> runs.txt\necho Installed\n",
    "src/a.txt": "a",
    // This changes the copy's git state, and so its checkpoint, but none of its files.
    ".worktreeinclude": ".env",
    ".gitignore": ".env",
    ".env": "A=1",
  });
  const asked = [];
  const onApproval = ({ subject }) => asked.push(subject) > 0;
  const runs = async (chat) => sh(await cwdOf(chat), "cat ../runs.txt 2>/dev/null || true");
  const chat = await remote.newChat({ project: join(project, "src"), onApproval });
  expect(await turn(chat, "none")).toContain("It needs approval");
  expect(await runs(chat)).toBe("");

  expect(await turn(chat, "ask")).toContain("and succeeded");
  expect(await turn(chat, "ask")).not.toContain("set-up");
  expect(await eventsOf(chat)).toContainEqual(
    expect.objectContaining({ type: "tool.ended", output: "Installed\n", exitCode: 0 }),
  );
  await chat.move({ to: "other" });
  await turn(chat, "none");
  expect([await runs(chat), asked.length]).toEqual(["ran\n", 1]);

  // The script could call any file that the agent has changed.
  writeFileSync(join(await cwdOf(chat), "../.farhand/setup"), "echo worker >> runs.txt");
  await chat.move({ to: null });
  await turn(chat, "none");
  expect(await runs(chat)).toBe("");
  await turn(chat, "ask");
  expect(await runs(chat)).toBe("ran\n");
  expect(asked).toEqual(Array(2).fill("echo ran >> runs.txt\necho Installed"));
  const { files } = await remote.source.chats.changes(chat.id);
  expect(files.map(({ path }) => path)).toEqual([".farhand/setup"]);

  write(project, { ".farhand/setup": "echo changed >> runs.txt" });
  const refusing = await remote.newChat({ project: join(project, "src"), onApproval: () => false });
  expect(await turn(refusing, "ask")).toContain("The user rejected");
  expect(await runs(refusing)).toBe("");
});

test.for(backEndNames)("on %s, the model is told of a set-up that failed", async (name) => {
  await using owned = new AsyncDisposableStack();
  const backEnd = await startBackEnd(name, owned);
  const script = 'echo "No such" "package" >&2\r\n(exit 3)\r\necho Went on\r\n';
  const project = write(await backEnd.newDirectory(), { ".farhand/setup": `\uFEFF${script}` });
  const prompt = await turn(await backEnd.newChat({ project }), "all", backEnd);
  expect(prompt).toContain("failed with exit code 3");
  expect(prompt).toContain('Its output ended with: "No such package\\n"');
});
