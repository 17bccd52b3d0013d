import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { agentFor } from "@farhand/harness";
import { LocalWorkdirs } from "@farhand/workdirs/local";
import { afterAll, expect, test, vi } from "vitest";
import { startRemote } from "./support/chats.ts";
import { bash, call } from "./support/replies.ts";

const remote = await startRemote();
afterAll(() => remote[Symbol.asyncDispose]());
await remote.addWorker("other");
const { chats } = remote.source;

const sh = (cwd, command) => execFileSync("sh", ["-ec", command], { cwd, encoding: "utf8" });
const cwdOf = async (id) => (await chats.get(id)).cwd;

/** A repository on the source, or in `parent`, that ignores `.env` and `data/`. */
function newProject(name, more = "", parent = join(remote.root, "..")) {
  const path = join(parent, name);
  mkdirSync(path);
  sh(
    path,
    `git init -q -b main; git config user.name T; git config user.email t@example.com
    mkdir src data; echo ${name} > src/a; printf '.env\\ndata/\\n' > .gitignore
    git add -A; git commit -qm First; echo TOKEN=marker > .env; echo marker > data/users.csv; ${more}`,
  );
  return path;
}

/** Has the model make a call, and returns the result as the model got it. */
async function run(chat, reply, approve = "all") {
  remote.model.enqueue(reply, "Done.");
  expect((await chat.run("Go on.", { approve })).error).toBeUndefined();
  return remote.model.requests.at(-1).toolResults.at(-1);
}

test("an apply does not widen what the project sends, without a word", async () => {
  const project = newProject("widened");
  const chat = await remote.newChat({ project });
  await run(chat, bash("echo '*' > .WorktreeInclude; echo .env > .gitignore; echo new > new"));
  expect(await chats.apply(chat.id)).toMatchObject({
    added: { paths: ["new"] },
    leftOut: { paths: [".WorktreeInclude"] },
    gaps: [expect.stringMatching(/no longer ignores.*: data\/users.csv$/)],
  });
  await chat.sync();
  expect(existsSync(join(await cwdOf(chat.id), ".env"))).toBe(false);
});

test("a child's copy has no more than its parent could read unasked", async () => {
  const agent = agentFor(remote.model.url, { tools: [{ kind: "agent-session" }] });
  const cwd = newProject("parent", "echo .env > .worktreeinclude", remote.root);
  const create = call("agent_session_create", { worker: "other", copy: true });
  const chat = await remote.newChat({ agent, cwd });
  async function childsFiles(approve) {
    const { session_id: id } = JSON.parse(await run(chat, create, approve));
    const prompt = await chats.use(id, async (child) => {
      remote.model.enqueue("Done.");
      await child.run("Hello.");
      return remote.model.requests.at(-1).prompt;
    });
    return [existsSync(join(await cwdOf(id), ".env")), /were not sent.*\.env/.test(prompt)];
  }
  expect(await childsFiles("none")).toEqual([false, true]);
  expect(await childsFiles("all")).toEqual([true, false]);

  sh(cwd, "echo marker > id_rsa");
  expect(await run(chat, create, "none")).toMatch(/look like secrets.*id_rsa/);
  await chat.update({ cwd: join(cwd, "src") });
  expect(await run(chat, create)).toMatch(/the whole repository/);
});

test("a worker's capture cannot claim another project's packs, or its spares", async () => {
  const other = await chats.projects.capture(newProject("private"));
  await using workdirs = new LocalWorkdirs({ directory: join(remote.root, "..", "unused") });
  using capture = vi.spyOn(Object.getPrototypeOf(workdirs.copies), "capture");
  capture.mockResolvedValueOnce(other);
  await expect(remote.newChat({ worktree: true })).rejects.toThrow(/Pack \w+ is not of a project/);

  capture.mockResolvedValueOnce({ ...other, packs: [] });
  const { project } = await chats.projects.capture(null, { worker: "worker" });
  expect(project.id).not.toBe(other.project.id);
});
