import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { AcpEditor } from "./support/acp-editor.ts";
import { Cluster } from "./support/cluster.ts";
import { bash } from "./support/replies.ts";
import { Terminal } from "./support/terminal.ts";

/** The model runs what follows `$` in its prompt, and says the result back. */
const cluster = await Cluster.start(({ prompt, toolResults }) => {
  const command = /\$ (.*)/.exec(prompt)?.[1];
  return toolResults.at(-1) ?? (command ? bash(command) : "Heard.");
});
afterAll(() => cluster[Symbol.asyncDispose]());
const { directory, home } = cluster;
const agent = ["--agent", join(home, "agent.json")];

async function repository(name) {
  const path = join(directory, name);
  await mkdir(join(path, "src"), { recursive: true });
  const script = `git init -q -b main; echo one > src/a.txt; git add -A
    git -c user.name=T -c user.email=t@example.com commit -qm First; echo dirty >> src/a.txt`;
  execFileSync("sh", ["-ec", script], { cwd: path });
  return path;
}

async function farhand(cwd, args, { env = {}, from = home } = {}) {
  const command = cluster.spawnIn(from, args, env, cwd);
  return Object.assign(command, { code: await command.exited });
}
const run = (cwd, prompt, args, options?) =>
  farhand(cwd, ["run", prompt, ...agent, "--approve", "all", ...args], options);

const [shop, blog] = await Promise.all([repository("shop"), repository("blog")]);
const [, url] = await (await cluster.serve()).printed(/API at (http:\/\/[\d.:]+)/);
const rooted = await cluster.addWorker("rooted");
await mkdir(join(directory, "bare"));
const code = (await cluster.cli("pair", "bare")).stdout.trim();
await cluster.spawnIn(join(directory, "bare"), ["worker", "--join", code]).printed(/is online/);

test("a worker with no root is sent the current repository, and no other directory", async () => {
  const sent = await run(join(shop, "src"), "$ cat a.txt; echo two >> a.txt", ["--worker", "bare"]);
  expect(sent.stdout, sent.stderr).toContain("one\ndirty");
  expect(sent.stderr).toContain(`in a copy of ${shop}`);
  const [, id] = /1 file \+1 -0\. .*farhand\S* apply (\w+)/.exec(sent.stderr);
  expect(await readFile(join(shop, "src/a.txt"), "utf8")).toBe("one\ndirty\n");

  const [listed, diff, refused] = await Promise.all([
    farhand(shop, ["chats"]),
    farhand(shop, ["diff", id.slice(0, 5)]),
    run(directory, "Hello.", ["--worker", "bare"]),
  ]);
  expect(listed.stdout).toMatch(
    new RegExp(`${id} +completed +bare +shop/src +main +1 file \\+1 -0`),
  );
  expect(diff.stdout).toContain("+two");
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("--project DIR")]);
});

test("Ctrl-C while a project is being sent says so, and a file is refused at once", async () => {
  const [sending, file] = await Promise.all([
    (async () => {
      // It takes a request and never answers, so the upload cannot end first.
      await using server = createServer(() => void command.kill("SIGINT"));
      await once(server.listen(0, "127.0.0.1"), "listening");
      const env = {
        FARHAND_SERVER: `http://127.0.0.1:${server.address().port}`,
        FARHAND_TOKEN: "t",
      };
      const command = cluster.spawnIn(home, ["run", "Hello.", "--project", "."], env, blog);
      return Object.assign(command, { code: await command.exited });
    })(),
    run(blog, "Hello.", ["--project", "src/a.txt"]),
  ]);
  expect([sending.code, sending.stderr]).toEqual([1, expect.stringContaining("No chat was made")]);
  expect([file.code, file.stderr]).toEqual([1, expect.stringContaining("a.txt is a file")]);
});

test("a chat in place is told of an empty root, and of another chat in its directory", async () => {
  const gate = join(directory, "gate");
  const args = ["run", `$ until [ -e ${gate} ]; do sleep 0.05; done`, ...agent, "--approve", "all"];
  const first = cluster.spawnIn(home, [...args, "--worker", "rooted"], {}, blog);
  await first.printed(/on worker rooted is empty\. With --project \./);
  await first.printed(/▸ bash/);
  const second = cluster.spawnIn(home, [...args, "--worker", "rooted"], {}, blog);
  await second.printed(new RegExp(`is at work in ${rooted.root} on worker rooted too`));
  await writeFile(gate, "");
  expect(await Promise.all([first.exited, second.exited])).toEqual([0, 0]);
});

test("attempts start from one upload to a --server, share a pool, and each report their own changes", async () => {
  const from = join(directory, "laptop");
  await mkdir(from);
  const token = (await cluster.cli("token", "create", "laptop")).stdout.trim();
  const env = { FARHAND_SERVER: url, FARHAND_TOKEN: token };
  const args = ["--pool", "*", "--attempts", "2", "--json"];
  await writeFile(join(shop, ".git/info/exclude"), ".env\n.worktreeinclude\n");
  await writeFile(join(shop, ".worktreeinclude"), ".env\n");
  await writeFile(join(shop, ".env"), "KEY=1\n");
  const tried = await run(shop, "$ pwd > mine.txt; wc -c .env; git status --short", args, {
    env,
    from,
  });
  const { type, attempts } = tried.lines.at(-1);
  expect([tried.code, type], tried.stderr).toEqual([0, "attempts.ended"]);
  const alike = {
    status: "completed",
    text: expect.stringContaining("6 .env\n M src/a.txt\n?? mine.txt"),
    changes: { files: 1, additions: 1, deletions: 0 },
    usage: { inputTokens: expect.any(Number) },
  };
  expect(attempts).toMatchObject([1, 2].map((number) => ({ number, ...alike })));
  expect(attempts.map(({ worker }) => worker).sort()).toEqual(["bare", "rooted"]);
  const sent = await Promise.all(
    attempts.map(async ({ chatId }) =>
      (await cluster.events(chatId)).find((event) => event.type === "project.sent"),
    ),
  );
  expect(sent[0].id).toBe(sent[1].id);
});

test("attempts ask once about the set-up and then one at a time, and Ctrl-C stops the rest and still gives the table", async () => {
  await mkdir(join(blog, ".farhand"));
  await writeFile(join(blog, ".farhand/setup"), "echo ready\n");
  const args = ["run", "$ touch made", ...agent, "--worker", "bare", "--attempts", "2"];
  await using terminal = await Terminal.open(home, args, { cwd: blog, columns: 160 });
  await terminal.shows(/set-up\?[^]*what to do instead:/);
  await terminal.enter("y");
  await terminal.shows(/this command\?[^]*what to do instead:/);
  await terminal.enter("y");
  await terminal.shows(/(this command\?[^]*what to do instead:[^]*){2}/);
  // The other turn's lines wait for the answer.
  await expect
    .poll(async () => (await cluster.cli("chats")).stdout)
    .toMatch(/completed +bare +blog/);
  await terminal.press("C-c");
  const screen = await terminal.shows("[exit 0]");
  await rm(join(blog, ".farhand"), { recursive: true });
  expect(screen.match(/set-up\?/g)).toHaveLength(1);
  expect(screen).toMatch(/bare +completed +1 file/);
  expect(screen).toMatch(/bare +aborted +none/);
});

test("chat -c opens this project's latest chat, and says how to bring a turn's changes home", async () => {
  await using terminal = await Terminal.open(home, ["chat", "-c", "--approve", "all"], {
    cwd: shop,
  });
  expect(await terminal.shows("pwd > mine.txt")).toContain("copy of shop");
  await terminal.enter("$ echo more > more.txt");
  await terminal.shows("1 file +1 -0. Bring that home with: /apply");
  await terminal.enter("/apply");
  await terminal.shows("Added: mine.txt, more.txt");
  await writeFile(join(shop, "more.txt"), "less\n");
  await terminal.enter("/sync");
  await terminal.shows("The chat has your edits");
  await terminal.press("C-d");
  expect(await terminal.shows("Come back with")).not.toContain("Bring its changes home");
});

test("an editor's session works in a copy of its directory, and is listed only there", async () => {
  const args = ["acp", ...agent, "--worker", "rooted", "--project", ".", "--approve", "all"];
  await using editor = await AcpEditor.on(cluster.spawn(...args));
  const id = await editor.open(blog);
  await writeFile(join(blog, "later.txt"), "typed since\n");
  await editor.prompt(id, "$ cat src/a.txt later.txt; rm src/a.txt");
  expect(editor.messages(id).join("")).toContain("dirty\ntyped since");
  await expect.poll(() => JSON.stringify(editor.notifications)).toContain("1 file +0 -2");
  await editor.prompt(id, "/apply --branch from-editor");
  expect(JSON.stringify(editor.notifications)).toContain("The branch from-editor");
  const listedIn = async (cwd) =>
    (await editor.agent.request("session/list", { cwd })).sessions.map((one) => one.sessionId);
  expect(await listedIn(blog)).toContain(id);
  expect(await listedIn(shop)).not.toContain(id);
});
