import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { expectRefusal, type Folder, scratch, withFilter } from "../../test/fixture.ts";

const objectsOf = (work: Folder) => work.git("cat-file", "--batch-all-objects", "--batch");
const refsOf = (work: Folder) =>
  work.git("for-each-ref", "--format=%(refname) %(objectname) %(upstream) %(symref)");

test("a copy is a repository of its own, in which git works as at home", async () => {
  const tools = scratch();
  const { remote, work } = tools.project();
  work.write({ "dir/b": "staged\n", a: "unstaged\n", notes: "untracked\n" }).git("add", "dir");
  const { copy } = await (await tools.captureOf(work)).copy();
  tools.home.remove(".gitconfig");

  for (const args of ["log --all --format=%H", "blame -s HEAD a", "diff main...", "describe"])
    expect(copy.git(...args.split(" "))).toBe(work.git(...args.split(" ")));
  expect(refsOf(copy)).toBe(refsOf(work));
  // Unlike `git status`, this trusts the index and reads no file.
  expect(copy.git("diff-files", "--name-only")).toBe("a\n");
  expect(copy.status()).toBe(work.status());
  expect(copy.git("fsck", "--full", "--no-dangling")).toBe("");
  expect(objectsOf(copy)).not.toMatch(/unstaged|untracked/);

  copy.commit().git("push", "-q", "origin", "topic");
  expect(remote.git("log", "-1", "--format=%an %ae", "topic")).toBe("Test test@example.com\n");
});

test("files arrive byte for byte with their permissions, whatever the attributes say", async () => {
  const { folder, home, captureOf } = scratch();
  home.git("config", "--global", "core.autocrlf", "true");
  const work = withFilter(folder().init()).commit({
    ".gitattributes":
      "id ident\nlf eol=crlf\nkey filter=rot\nwide working-tree-encoding=UTF-16LE\n",
    id: "$Id$\n",
    lf: "1\n",
    key: "alpha\n",
    wide: Buffer.from("1\n", "utf16le"),
    crlf: "1\r\n",
    "private/open": "",
    "dir/secret": "",
  });
  work.chmod({ private: 0o700, "dir/secret": 0o600 });
  const { copy } = await (await captureOf(work)).copy();
  home.git("config", "--global", "--unset", "core.autocrlf");
  expect(copy.files()).toEqual(work.files());
  expect(copy.git("diff-files", "--name-only")).toBe("");
  expect(["private", "dir/secret", "dir"].map((path) => copy.mode(path))).toEqual([
    "700",
    "600",
    "755",
  ]);

  const closed = folder().write({ "dir/a": "1" }).chmod({ "": 0o700, dir: 0o700, "dir/a": 0o600 });
  const second = (await (await captureOf(closed)).copy()).copy;
  expect([second.mode("dir"), second.mode("dir/a")]).toEqual(["700", "600"]);

  // Git refuses to check this out.
  symlinkSync("dir/a", closed.at(".gitmodules"));
  expect((await (await captureOf(closed)).copy()).copy.files()).toEqual(closed.files());
});

test("git knows a copy's submodules, and can update them", async () => {
  const { folder, captureOf } = scratch();
  const library = folder().init().commit({ a: "1" }).commit({ a: "2" });
  const work = folder().init();
  for (const name of ["moved", "absent"]) work.git("submodule", "-q", "add", library.path, name);
  work.commit().git("submodule", "-q", "deinit", "absent");
  work.sub("moved").git("checkout", "-q", "HEAD~");
  const { copy } = await (await captureOf(work)).copy();
  expect(copy.git("submodule", "status")).toBe(work.git("submodule", "status"));
  expect(copy.status()).toBe(work.status());
  copy.git("submodule", "-q", "update", "--init");
  expect(copy.files()).toMatchObject({ "moved/a": "2", "absent/a": "2" });
  expect(copy.git("status", "-s")).toBe("");
});

test("a user's clone gains the chat's work, and keeps its settings and its other refs", async () => {
  const tools = scratch();
  const { remote, work } = tools.project();
  for (const name of ["other", "deleted"]) work.git("branch", "--track", name, "main");
  const capture = await tools.captureOf(work);
  const { copy, there } = await capture.copy();
  copy.commit({ d: "1\n" }).write({ staged: "1" }).git("add", "staged");
  for (const name of ["other", "made"]) copy.git("branch", "-f", name);
  const id = await there.snapshot(copy.path);

  work.git("branch", "-D", "deleted");
  const config = work.git("config", "--local", "--list");
  const { replaced } = await there.restore(id, work.path, { overClone: true });
  expect(replaced?.branch).toBe("topic");
  expect(work.status()).toBe(copy.status());
  expect(work.git("config", "--local", "--list")).toBe(config);
  expect(work.git("branch", "--format=%(refname:short)", "--contains")).toBe("made\ntopic\n");
  expect(work.git("branch", "--list", "deleted")).toBe("");

  for (const other of [tools.clone(remote), tools.clone(remote, "--depth=1")]) {
    await there.restore(id, other.path, { overClone: true });
    expect(other.status()).toBe(copy.status());
    other.git("fsck", "--full");
  }
  const ahead = tools.clone(remote).commit({ mine: "1" });
  await expectRefusal(there, id, ahead, { overClone: true }, "HEAD is not known to come before");
});

test("no setting, hook or filter that a chat made in its copy runs where that is restored", async () => {
  const tools = scratch();
  const { work } = tools.project();
  const capture = await tools.captureOf(work);
  const { copy, there } = await capture.copy();
  const run = `touch ${tools.home.at("ran")}`;
  const script = `#!/bin/sh\n${run}\n`;
  copy.commit({ ".gitattributes": "* filter=evil diff=evil\n", "hooks/pre-commit": script });
  copy.write({ ".git/hooks/pre-commit": script, more: `[core]\nfsmonitor = ${run}\n` });
  copy.chmod({ "hooks/pre-commit": 0o755, ".git/hooks/pre-commit": 0o755 });
  const settings = {
    "core.hooksPath": "hooks",
    "core.sshCommand": run,
    "include.path": "../more",
    "filter.evil.clean": `${run}; cat`,
    "diff.evil.textconv": `${run}; cat`,
    "remote.origin.receivepack": run,
    "remote.other.url": `ext::${run}`,
    "submodule.lib.update": `!${run}`,
    "submodule.lib.url": `ext::${run}`,
    "user.name": `A"\n[core]\nfsmonitor = ${run}`,
  };
  for (const pair of Object.entries(settings)) copy.git("config", ...pair);
  const id = await there.snapshot(copy.path);

  const [fresh, returned] = [tools.folder(), (await capture.copy()).copy];
  await there.restore(id, fresh.path, { copy: true });
  await there.restore(id, returned.path, { copy: true, undo: true });
  await there.restore(id, work.path, { overClone: true });
  for (const each of [fresh, returned, work]) {
    expect(each.git("config", "--local", "--list")).not.toMatch(/touch|hookspath|include/);
    each.git("diff");
    each.git("commit", "-q", "--allow-empty", "-m", "More");
    each.git("push", "-q", "--force", "origin", "topic");
  }
  expect(existsSync(tools.home.at("ran"))).toBe(false);
});

test("a chat cannot send a push to a repository among its files, whose hook would run", async () => {
  const tools = scratch();
  const { remote, work } = tools.project();
  const { copy, there } = await (await tools.captureOf(work)).copy();
  const hook = "planted/hooks/pre-receive";
  copy.git("init", "-q", "--bare", "--template=", "planted");
  copy.write({ [hook]: `#!/bin/sh\ntouch ${tools.home.at("ran")}\n` }).chmod({ [hook]: 0o755 });
  copy.write({ "planted/objects/kept": "", "planted/refs/kept": "" });
  copy.git("remote", "add", "near", work.at("planted"));
  copy.git("remote", "add", "far", "https://example.com/fork.git");
  copy.git("config", "remote.origin.pushurl", `file://${work.at("planted")}`);
  copy.git("config", "remote.pushDefault", "near");
  copy.git("config", "branch.topic.remote", "planted");
  copy.git("config", "branch.topic.merge", "refs/heads/topic");
  const id = await there.snapshot(copy.path);

  const fresh = tools.folder();
  await there.restore(id, work.path, { overClone: true });
  await there.restore(id, fresh.path, { copy: true });
  for (const each of [work, fresh]) {
    each.git("-c", "push.default=current", "push", "-q");
    expect(each.git("config", "remote.far.url")).toBe("https://example.com/fork.git\n");
    expect(each.git("config", "--local", "--list")).not.toContain("planted");
  }
  expect(existsSync(tools.home.at("ran"))).toBe(false);
  expect(remote.git("rev-parse", "topic")).toBe(copy.git("rev-parse", "topic"));
});

test("a command that damages one copy's history harms no other", async () => {
  const tools = scratch();
  const { work } = tools.project();
  const capture = await tools.captureOf(work);
  const [first, second] = [(await capture.copy()).copy, (await capture.copy()).copy];
  const packs = first.sub(".git/objects/pack");
  for (const name of readdirSync(packs.path)) packs.chmod({ [name]: 0o600 }).write({ [name]: "" });
  expect(() => first.git("log")).toThrow(/bad object/);
  for (const copy of [second, (await capture.copy()).copy]) {
    expect(copy.git("fsck", "--full", "--no-dangling")).toBe("");
    expect(copy.git("log", "-p")).toBe(work.git("log", "-p"));
  }
});

test("a shallow project's copy says that it is shallow, and can be deepened", async () => {
  const tools = scratch();
  const { remote } = tools.project();
  const { copy } = await (await tools.captureOf(tools.clone(remote, "--depth=1"))).copy();
  expect(copy.git("rev-parse", "--is-shallow-repository")).toBe("true\n");
  copy.git("fetch", "-q", "--unshallow");
  expect(copy.git("rev-list", "HEAD")).toBe(remote.git("rev-list", "main"));
});
