import {
  mkdir,
  mkdtempDisposable,
  readFile,
  realpath,
  symlink,
  truncate,
  writeFile,
} from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { systemClock } from "@farhand/core";
import { WorkspaceVolume } from "@farhand/session-fs";
import { expect, it } from "vitest";
import { fileTools } from "./files.ts";
import { searchTools } from "./search.ts";
import { shellTool } from "./shell.ts";

async function workspace(files = {}) {
  const scratch = await mkdtempDisposable(join(tmpdir(), "farhand-tools-"));
  const top = await realpath(scratch.path);
  const [cwd, spill, second] = ["cwd", "spill", "second"].map((name) => join(top, name));
  const roots = [cwd, spill, second];
  for (const root of roots) await mkdir(root);
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(cwd, name)), { recursive: true });
    await writeFile(join(cwd, name), content);
  }
  const env = { PATH: process.env.PATH, HOME: cwd };
  const place = { cwd, spill, roots, env, clock: systemClock, disk: new WorkspaceVolume(roots) };
  const tools = [shellTool, ...fileTools, ...searchTools];
  const plan = (name, input) => tools.find((tool) => tool.name === name).plan(input, place);
  const context = { signal: new AbortController().signal };
  const run = async (name, input) => (await plan(name, input)).run(context, () => {});
  const output = async (name, input) => (await run(name, input)).output;
  const read = (name) => readFile(join(cwd, name), "utf8");
  return {
    top,
    cwd,
    plan,
    run,
    output,
    read,
    context,
    [Symbol.asyncDispose]: () => scratch.remove(),
  };
}

it("an edit keeps a file's BOM and line ends, and takes its text literally", async () => {
  await using w = await workspace({ a: "\uFEFFone\r\ntwo\r\nthree\r\n" });
  expect(await w.output("view", { path: "a" })).toBe("1. one\n2. two\n3. three\n");
  const step = await w.plan("edit", { path: "a", old_str: "wo\nth", new_str: "$&\nx\n" });
  expect(step.question).toMatchObject({ kind: "write", subject: join(w.cwd, "a") });
  expect(step.question.detail).toContain("@@ -2,2 +2,3 @@\n-two\n-three\n+t$&\n+x\n+ree\n");
  await writeFile(join(w.cwd, "a"), "meanwhile", { flag: "a" });
  await step.run(w.context);
  expect(await w.read("a")).toBe("\uFEFFone\r\nt$&\r\nx\r\nree\r\nmeanwhile");
});

it("a write that is ambiguous or would lose text is refused", async () => {
  await using w = await workspace({ a: "aaa", latin: Buffer.from([0xe9, 0x61]) });
  const edit = (path, old_str) => w.run("edit", { path, old_str, new_str: "" });
  await expect(edit("a", "aa")).rejects.toThrow("more than once");
  await expect(edit("a", "")).rejects.toThrow("more than once");
  await expect(edit("a", "b")).rejects.toThrow("is not in");
  await expect(edit("latin", "a")).rejects.toThrow("not UTF-8");
  await expect(w.run("create", { path: "a", file_text: "" })).rejects.toThrow("exists");
  await w.run("create", { path: "new/b", file_text: "b" });
  expect([await w.read("a"), await w.read("new/b")]).toEqual(["aaa", "b"]);
});

it("file tools stay inside the roots, and ask outside the chat's directory", async () => {
  await using w = await workspace({ "../outside/secret": "hidden" });
  await symlink(join(w.top, "outside"), join(w.cwd, "link"));
  for (const [name, input] of [
    ["view", { path: "link/secret" }],
    ["create", { path: "../outside/new", file_text: "" }],
    ["edit", { path: "link/secret", old_str: "hidden", new_str: "" }],
    ["grep", { pattern: "hidden", paths: [".", ".."] }],
  ])
    expect((await w.run(name, input)).status).toBe("denied");
  expect(await w.output("grep", { pattern: "hidden" })).toBe("No matches.");
  expect(await w.output("glob", { pattern: "../**" })).toBe("No matches.");
  expect((await w.plan("view", { path: "." })).question).toBeUndefined();
  expect((await w.plan("view", { path: "../second" })).question).toMatchObject({ kind: "read" });
});

it("a search follows .gitignore, and a pattern that backtracks is stopped", async () => {
  await using w = await workspace({
    ".gitignore": "dist/\r\n*.log\r\n",
    "src/.gitignore": "!kept.log",
    "src/a.ts": "one\r\nNeedle\r\n",
    "src/kept.log": "needle",
    "src/dist/b.ts": "needle",
    "c.log": "needle",
    binary: "needle\0",
    long: `${"a".repeat(60)}!`,
  });
  expect(await w.output("grep", { pattern: "^needle$", "-i": true })).toBe(
    "src/a.ts:2:Needle\nsrc/kept.log:1:needle\n",
  );
  expect(await w.output("glob", { pattern: "**/*.ts", paths: "src" })).toBe("src/a.ts\n");
  expect(await w.output("grep", { pattern: "e", glob: "*.ts", paths: "src/dist" })).toContain(
    "b.ts",
  );
  await expect(w.run("grep", { pattern: "^(a+)+$" })).rejects.toThrow("timed out");
});

it("a search misses no file of many, and says which it could not read", async () => {
  const names = Array.from({ length: 150 }, (_, n) => `${n + 100}.txt`);
  await using w = await workspace({ ...Object.fromEntries(names.map((n) => [n, "hit"])), z: "" });
  await truncate(join(w.cwd, "z"), 65 * 1024 * 1024);
  expect((await w.output("grep", { pattern: "hit" })).trim().split("\n")).toEqual([
    ...names.map((name) => `${name}:1:hit`),
    expect.stringMatching(/^z: .not searched/),
  ]);
  await writeFile(join(w.cwd, "z"), "hit\n".repeat(2_000_000));
  expect(await w.output("grep", { pattern: "hit", paths: "z" })).toMatch(/There is more/);
});

it("a long file comes in pages, and a long output goes to a file", async () => {
  await using w = await workspace({ long: "line\n".repeat(50_000) });
  expect(await w.output("view", { path: "long" })).toMatch(/50000 lines.*view_range from \d+/);
  expect(await w.output("view", { path: "long", view_range: [50_000, -1] })).toBe("50000. line\n");
  const output = await w.output("bash", { command: "seq 100000; exit 3" });
  expect(output).toMatch(/^1\n.*100000\n<it exited with code 3>$/s);
  expect(output.length).toBeLessThan(31_000);
  const whole = await readFile(/is in (.*)\]/.exec(output)[1], "utf8");
  expect(whole.split("\n")).toHaveLength(100_001);
});

it("a command has no input or start-up file, and is stopped at its time limit", async () => {
  await using w = await workspace({ ".bashrc": "export KEY=secret" });
  expect(await w.output("bash", { command: 'echo "[$KEY]"' })).toMatch(/^\[\]/);
  expect(await w.run("bash", { command: "cat; sleep 600 &" })).toMatchObject({
    status: "succeeded",
  });
  expect(await w.run("bash", { command: "sleep 600", timeout: 0.05 })).toMatchObject({
    status: "interrupted",
    output: expect.stringContaining("stopped after 0.05 s"),
  });
});
