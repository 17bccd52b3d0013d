import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RestoreRequest } from "@farhand/core/workdirs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { LocalWorkdirs } from "./local-workdirs.ts";

const { signal } = new AbortController();
const key = "chat.1";
let scratch: ReturnType<typeof mkdtempDisposableSync>;
let root: string, here: LocalWorkdirs, log: Uint8Array[];

const sh = (command: string) => execFileSync("sh", ["-ec", command], { cwd: root });
const read = (path: string) => readFileSync(join(root, path), "utf8");
/** As after a restart. */
const open = (name = "data") =>
  new LocalWorkdirs({ directory: join(scratch.path, name), roots: [root] });

beforeEach(() => {
  scratch = mkdtempDisposableSync(join(tmpdir(), "farhand-"));
  root = realpathSync(scratch.path);
  sh("mkdir -p root/project; echo mine > root/project/mine; cp -r root/project root/away");
  root = join(root, "root");
  [here, log] = [open(), []];
});
afterEach(() => {
  vi.useRealTimers();
  scratch.remove();
});

async function checkpoint(cwd: string, of = key): Promise<string> {
  const pieces = here.checkpoint({ key: of, cwd }, signal);
  while (true) {
    const { done, value } = await pieces.next();
    if (done) return value;
    log.push(value);
  }
}

function restore(id: string, where: Partial<RestoreRequest>) {
  const request = { key, id, into: [], over: [], named: false, otherwise: "own" as const };
  return here.restore({ ...request, ...where }, () => ReadableStream.from(log), signal);
}

const named = (...over: string[]) => ({
  into: ["project"],
  over,
  named: true,
  otherwise: "throw" as const,
});

test("a project that is as the chat left it is written to only if it is named", async () => {
  const left = await checkpoint("project");
  sh("rm away/mine; touch away/new");
  const id = await checkpoint("away");
  expect(await restore(id, { into: ["project"], over: [left] })).toMatchObject({
    cwd: expect.stringContaining("farhand-chats"),
    passedOver: join(root, "project"),
  });
  expect(readdirSync(join(root, "project"))).toEqual(["mine"]);
  expect((await restore(id, named(left))).saves).toMatchObject([{ removed: { paths: ["mine"] } }]);
});

test("a move that catches up, even after a restart, has one save with the user's files", async () => {
  const left = await checkpoint("project");
  sh("echo first > away/made");
  const first = await checkpoint("away");
  const { saves } = await restore(first, named(left));
  sh("echo second > away/made; rm away/mine");
  here = open();
  const [save, ...others] = (await restore(await checkpoint("away"), named(first))).saves;
  expect([save?.id, save?.removed.paths, others]).toEqual([saves[0]?.id, ["mine"], []]);

  await here.recover({ id: save?.id ?? "" }, signal);
  expect([readdirSync(join(root, "project")), read("project/mine")]).toEqual([["mine"], "mine\n"]);
});

test("an empty directory that was filled takes later files only until the chat works in it", async () => {
  sh("mkdir empty");
  const first = await checkpoint("away");
  await restore(first, { into: ["empty"] });
  sh("touch away/second");
  const second = await checkpoint("away");
  expect((await restore(second, { into: ["empty"], over: [first] })).cwd).toBe(join(root, "empty"));
  here.beginTurn(key, "empty")[Symbol.dispose]();
  expect((await restore(first, { into: ["empty"], over: [second] })).cwd).toContain(
    "farhand-chats",
  );
});

test("an empty directory in which another chat works is not filled", async () => {
  sh("mkdir empty");
  here.beginTurn("other.1", "empty")[Symbol.dispose]();
  here = open();
  expect((await restore(await checkpoint("away"), { into: ["empty"] })).cwd).toContain(
    "farhand-chats",
  );
});

test("the chat's own directory is used again, unless somebody has worked in it", async () => {
  const id = await checkpoint("away");
  const { cwd } = await restore(id, {});
  sh("touch away/later");
  const later = await checkpoint("away");
  expect((await restore(later, { into: [cwd], over: [id] })).cwd).toBe(cwd);
  sh(`touch ${cwd}/theirs`);
  expect((await restore(id, { into: [cwd], over: [later] })).cwd).toBe(`${cwd}-2`);
  expect(readdirSync(cwd)).toContain("theirs");
});

test("a turn that another process runs in a named directory bars it, until that process is killed", async () => {
  const left = await checkpoint("project");
  const module = new URL("running-turns.ts", import.meta.url).href;
  const script = `const { RunningTurns } = await import(${JSON.stringify(module)});
    new RunningTurns("").mark("other.1", ${JSON.stringify(join(root, "project/below"))});
    console.log(); process.stdin.resume();`;
  using other = spawn(process.execPath, ["--input-type=module", "--eval", script]);
  await once(other.stdout, "data");
  await expect(restore(left, named())).rejects.toThrow("Chat other is running a turn");
  other.kill("SIGKILL");
  await once(other, "close");
  expect((await restore(left, named())).cwd).toBe(join(root, "project"));
});

test("nothing is written if the save cannot be", async () => {
  const left = await checkpoint("project");
  sh("rm away/mine; touch ../data-saves");
  await expect(restore(await checkpoint("away"), named(left))).rejects.toThrow(
    "could not be saved",
  );
  expect(read("project/mine")).toBe("mine\n");
});

test("a save outlasts the sweep, and a file that was edited since it came to be ignored is left alone", async () => {
  sh("touch project/.gitignore");
  const left = await checkpoint("project");
  sh("echo mine > away/.gitignore");
  const [save] = (await restore(await checkpoint("away"), named(left))).saves;
  sh("echo edited > project/mine");
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 30 * 24 * 60 * 60_000 });
  here = open();
  await checkpoint("away", "other.1");
  vi.useRealTimers();
  await expect.poll(() => readdirSync(join(scratch.path, "data"))).not.toContain(key);

  const { cwd } = await here.recover({ id: save?.id ?? "" }, signal);
  expect([read("project/mine"), readFileSync(join(cwd, "mine"), "utf8")]).toEqual([
    "edited\n",
    "mine\n",
  ]);
});

test.for([
  ["undone", "rm project/made", "data", { holds: "other", origin: "same", paths: ["made"] }],
  ["edited on", "echo more >> project/made", "data", { holds: "other", origin: "same", paths: [] }],
  [
    "made anew",
    "mv project old; cp -r away project",
    "data",
    { holds: "other", origin: "new", paths: ["made"] },
  ],
  [
    "on a new disk",
    "echo other > project/made",
    "new",
    { holds: "other", origin: "unknown", paths: ["made"] },
  ],
  ["emptied", "rm project/*", "data", { holds: "nothing", origin: "same", paths: [] }],
  ["untouched", ":", "data", { holds: "last", origin: "same", paths: [] }],
] as const)(
  "after a restart, a directory that was %s is known as such",
  async ([, change, data, expected]) => {
    const first = await checkpoint("project");
    sh("echo made > project/made");
    const last = await checkpoint("project");
    sh(change);
    const request = { key, cwd: "project", first, last };
    const { holds, origin, lacking } = await open(data).survey(
      request,
      ReadableStream.from(log),
      signal,
    );
    expect({ holds, origin, paths: lacking.paths }).toEqual(expected);
  },
);

test("a turn's end shows all of its edits, though a copy of the store asked for it early", async () => {
  const moment = { turnId: "turn", at: "end" } as const;
  const collect = async () => {
    const pieces = here.checkpoint({ key, cwd: "project", moment }, signal);
    for (let piece = await pieces.next(); ; piece = await pieces.next())
      if (piece.done) return piece.value;
  };
  const early = await collect();
  sh("echo later > project/mine");
  await here.take(key, "project", moment);
  expect(await collect()).not.toBe(early);
});
