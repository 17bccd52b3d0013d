import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { randomBytes } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { bytesOf, scratch } from "../../test/fixture.ts";
import { Lister } from "./listing.ts";
import { onDisk } from "../disk/paths.ts";
import { CheckpointRepository } from "../checkpoint-repository.ts";

/** Makes `change` in the middle of the next snapshot. */
function afterListing(change: () => unknown): void {
  const list = vi.spyOn(Lister.prototype, "list").mockImplementation(function () {
    list.mockRestore();
    return this.list().finally(change);
  });
}

describe("the files", () => {
  test("come byte for byte, whatever the attributes and the config say", async () => {
    const { folder, home, move } = scratch();
    home.git("config", "--global", "core.autocrlf", "true");
    const work = folder()
      .init()
      .commit({ ".gitattributes": "* text=auto ident\n*.txt eol=crlf\n" });
    work.write({
      "lf.txt": "$Id$\n",
      "crlf.md": "$Id: x $\r\n",
      '-a b\t\\"\n:*': "",
      "run.sh": "",
      big: randomBytes(700_000),
    });
    chmodSync(work.at("run.sh"), 0o755);
    symlinkSync("/no/where", work.at("link"));
    if (process.platform === "linux") writeFileSync(onDisk(work.path, "caf\xe9"), "not UTF-8");
    const { copy } = await move(work);
    expect(copy.files()).toEqual(work.files());
  });

  test("leave out what any rule ignores, unless it is tracked", async () => {
    const { folder, home, move } = scratch();
    home.write({ ".config/git/ignore": "global\n" });
    const work = folder().init().commit({ "tracked.log": "1" });
    work.write({
      ".gitignore": "*.log\n",
      ".git/info/exclude": "local\n",
      "tracked.log": "2",
      "new.log": "",
      local: "",
      global: "",
    });
    execFileSync("mkfifo", [work.at("pipe")]);
    const { copy } = await move(work);
    expect(copy.files()).toEqual({ ".gitignore": "*.log\n", "tracked.log": "2" });
    expect(copy.write({ local: "" }).status()).toBe(work.status());
  });

  test("stay in later checkpoints on a machine that would ignore them", async () => {
    const { folder, home, send } = scratch();
    const { id, there } = await send(folder().write({ "notes.md": "1" }));
    home.write({ ".config/git/ignore": "*.md\n" });
    const copy = folder();
    await there.restore(id, copy.path);
    expect(await there.snapshot(copy.write({ "other.md": "" }).path)).toBe(id);
    const next = await there.snapshot(copy.write({ "notes.md": "2" }).path);
    expect(String(await bytesOf(there.readFile(next, "notes.md")))).toBe("2");
  });

  test("are not read through a symlink that replaced a tracked directory", async () => {
    const { folder, move } = scratch();
    const outside = folder().write({ key: "secret" });
    const work = folder().init().commit({ "dir/key": "" });
    work.remove("dir");
    symlinkSync(outside.path, work.at("dir"));
    expect((await move(work)).copy.files()).toEqual({ dir: `-> ${outside.path}` });
  });

  test("show an edit that keeps the size and the modification time", async () => {
    const { folder, repository } = scratch();
    const [work, checkpoints, ids] = [folder(), repository(), new Set()];
    for (let round = 0; round < 6; round++) {
      // In the later rounds the file looks old enough for its stamp to be trusted.
      using _clock = vi.spyOn(Date, "now").mockReturnValue(round < 3 ? 0 : 9e12);
      utimesSync(work.write({ file: String(round) }).at("file"), 1000, 1000);
      ids.add(await checkpoints.snapshot(work.path));
      // The next edit falls in a later tick, as it would if the clock were as far on as it claims.
      const probe = folder();
      const edited = statSync(work.at("file")).ctimeMs;
      while (round >= 3 && statSync(probe.write({ a: "x" }).at("a")).ctimeMs <= edited);
    }
    expect(ids.size).toBe(6);
  });

  test("may change and vanish meanwhile", async () => {
    const { folder, repository, send } = scratch();
    const names = Array.from({ length: 40 }, (_, at) => `d${at % 4}/f${at}`);
    const files = (text) => Object.fromEntries(names.map((name) => [name, text]));
    const [work, checkpoints] = [folder().init().commit(files("")), repository()];
    let round = 0;
    const churn = setInterval(() => {
      for (const name of ["d0", "d1", "d2", "d3"]) work.remove(name);
      work.write(++round % 3 === 0 ? { d0: "", "d1/f1/x": "" } : files(String(round)));
    }, 1);
    await Promise.all(Array.from({ length: 8 }, () => checkpoints.snapshot(work.path))).finally(
      () => clearInterval(churn),
    );
    expect(await checkpoints.snapshot(work.path)).toBe((await send(work)).id);
  });

  test("that come back during a snapshot are not taken for ignored", async () => {
    const { folder, repository } = scratch();
    const [work, checkpoints] = [folder().init().write({ "out/a": "" }), repository()];
    const first = await checkpoints.snapshot(work.path);
    work.remove("out");
    afterListing(() => work.write({ "out/a": "" }));
    await checkpoints.snapshot(work.path);
    work.remove("out");
    const { files } = await checkpoints.diff(first, await checkpoints.snapshot(work.path));
    expect(files).toMatchObject([{ path: "out/a" }]);
  });

  test("that become a directory during a snapshot are taken as one or the other", async () => {
    const { folder, repository } = scratch();
    const [work, checkpoints] = [folder().init().commit({ "out/a": "" }), repository()];
    work.remove("out");
    work.write({ out: "" });
    // A file that is some seconds old is not looked at twice.
    using _ = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 5000);
    await checkpoints.snapshot(work.path);
    afterListing(() => {
      work.remove("out");
      work.write({ "out/a": "" });
    });
    const copy = folder();
    await checkpoints.restore(await checkpoints.snapshot(work.path), copy.path);
    expect(Object.keys(copy.files())).toEqual(["out/a"]);
  });

  test("past the limit are refused by name, with nothing copied", async () => {
    const { folder } = scratch();
    const work = folder().write({
      small: "x",
      "app/cache/a": "x".repeat(900),
      "app/cache/b": "x".repeat(900),
    });
    const vault = folder();
    await expect(
      new CheckpointRepository(vault.path, { maxBytes: 1000 }).snapshot(work.path),
    ).rejects.toMatchObject({
      code: "limit_exceeded",
      message: expect.stringContaining("app/cache (1800 bytes), app/cache/a (900 bytes)"),
    });
    expect(vault.sub("objects").files()).toEqual({});
  });
});

describe("the git state", () => {
  test("of a clone comes with its local commits and what is staged, and without credentials", async () => {
    const { folder, clone, move } = scratch();
    const origin = folder().init().commit({ a: "1" }).commit({ a: "2" });
    const work = clone(origin).commit({ b: "1" }, "Local");
    origin.commit({ a: "3" });
    work.git("fetch", "-q");
    work.git("remote", "set-url", "origin", "https://me:hunter2@example.com/x.git?token=hunter2");
    work.git("remote", "add", "other", "git@example.com:x.git");
    work.git("config", "http.extraHeader", "hunter2");
    work.write({ b: "staged" }).git("add", "b");
    work.write({ b: "edited" });

    const { id, there, copy } = await move(work);
    expect(copy.git("log", "--format=%s")).toBe("Local\nChange a\n");
    expect(copy.git("status", "-sb")).toBe("## main...origin/main [ahead 1]\nMM b\n");
    for (const args of [["diff"], ["diff", "--cached"], ["rev-parse", "HEAD"]])
      expect(copy.git(...args)).toBe(work.git(...args));
    expect(copy.git("remote", "-v")).toMatch(
      /origin\thttps:\/\/example.com\/x.git .*other\tgit@example.com:x.git/s,
    );
    expect(JSON.stringify(copy.files({ withGit: true }))).not.toContain("hunter2");
    expect(await there.snapshot(copy.path)).toBe(id);

    copy.git("remote", "set-url", "origin", origin.path);
    copy.git("commit", "-qam", "More");
    copy.git("pull", "-q", "--rebase");
    copy.git("push", "-q", "origin", "HEAD:topic");
    expect(origin.git("show", "topic:b")).toBe("edited");
  });

  const states = {
    "an unborn HEAD": ({ folder }) => {
      const work = folder().init().write({ a: "1" });
      work.git("add", "a");
      return work;
    },
    "a linked worktree with a split index": ({ folder }) => {
      const linked = folder();
      folder().init().commit({ a: "1" }).git("worktree", "add", "-q", "-b", "side", linked.path);
      linked.git("update-index", "--split-index");
      return linked.commit({ b: "1" }).write({ a: "2" });
    },
    "a file marked by git add -N": ({ folder }) => {
      const work = folder().init().commit({ empty: "" }).write({ "né*": "1", empty: "2" });
      symlinkSync("empty", work.at("link"));
      work.git("add", "-N", "né*", "link");
      return work;
    },
    "a shallow clone": ({ folder, clone }) =>
      clone(folder().init().commit({ a: "1" }).commit({ a: "2" }), "--depth=1").commit({ b: "" }),
    "a sparse checkout": ({ folder }) => {
      const work = folder().init().commit({ "in/a": "1", "out/b": "2" });
      work.git("sparse-checkout", "set", "in");
      return work;
    },
    "a submodule that is not checked out": ({ folder, clone }) => {
      const origin = folder().init();
      origin.git("submodule", "add", "-q", folder().init().commit({ a: "1" }).path, "lib");
      return clone(origin.commit());
    },
  };
  test.for(Object.keys(states))("of %s comes as it is", async (name) => {
    const stage = scratch();
    const work = states[name](stage);
    const { id, there, copy } = await stage.move(work);
    expect(copy.files()).toEqual(work.files());
    expect(copy.status()).toBe(work.status());
    expect(copy.git("log", "--all", "--format=%H")).toBe(work.git("log", "--all", "--format=%H"));
    expect(await there.snapshot(copy.path)).toBe(id);
    copy.git("fsck", "--full");
  });

  test("of a merge in progress lets it be finished", async () => {
    const { folder, move } = scratch();
    const work = folder().init().commit({ a: "base\n" });
    work.git("checkout", "-qb", "side");
    work.commit({ a: "side\n" }).git("checkout", "-q", "main");
    expect(() => work.commit({ a: "main\n" }).git("merge", "side")).toThrow();
    const { copy } = await move(work);
    expect(copy.status()).toBe(work.status());
    copy.write({ a: "both\n" }).git("commit", "-qa", "--no-edit");
    expect(copy.git("log", "-1", "--format=%P")).toBe(
      `${work.git("rev-parse", "main").trim()} ${work.git("rev-parse", "side")}`,
    );
  });

  test("of submodules and nested repositories comes with their files", async () => {
    const { folder, move } = scratch();
    const work = folder().init().commit({ "was-a-file": "" });
    work.git("submodule", "add", "-q", folder().init().commit({ a: "1" }).path, "lib");
    work.commit().sub("lib").commit({ b: "local" }).write({ a: "edited" });
    work.sub("x/nested").init().commit({ c: "1" }).sub("deeper").init().write({ d: "1" });
    work.remove("was-a-file");
    work.sub("was-a-file").init().write({ e: "1" });
    const { id, there, copy } = await move(work);
    expect(copy.files()).toEqual(work.files());
    for (const path of ["", "lib", "x/nested"])
      expect(copy.sub(path).status()).toBe(work.sub(path).status());
    expect(await there.snapshot(copy.path)).toBe(id);
  });

  test("stays behind for a subdirectory, whose repository still says what is ignored", async () => {
    const { folder, move } = scratch();
    const work = folder().init().commit({ top: "", "app/kept.log": "1" });
    work.write({
      ".gitignore": "*.log\nscratch/\n",
      "app/new": "",
      "app/new.log": "",
      "scratch/in/a.log": "1",
    });
    expect((await move(work.sub("app"))).copy.files({ withGit: true })).toEqual({
      "kept.log": "1",
      new: "",
    });
    expect((await move(work.sub("scratch/in"))).copy.files({ withGit: true })).toEqual({
      "a.log": "1",
    });
  });

  test("stays behind for SHA-256, and for a partial clone that lacks objects, which are not fetched", async () => {
    const { folder, clone, move } = scratch();
    const long = folder().init("--object-format=sha256").commit({ a: "1" });
    expect((await move(long)).copy.files({ withGit: true })).toEqual({ a: "1" });

    const origin = folder().init().commit({ a: "1", "out/b": "2" });
    origin.git("config", "uploadpack.allowFilter", "true");
    const partial = clone(origin, "--filter=blob:none", "--sparse");
    const before = partial.files({ withGit: true });
    expect((await move(partial)).copy.files({ withGit: true })).toEqual({ a: "1" });
    expect(partial.files({ withGit: true })).toEqual(before);
  });

  test("outlives a rewrite of the history and git gc", async () => {
    const { folder, repository } = scratch();
    const [work, checkpoints, other] = [
      folder().init().commit({ a: "1" }, "First"),
      repository(),
      repository(),
    ];
    const first = await checkpoints.snapshot(work.path);
    work.write({ a: "2" }).git("commit", "-qa", "--amend", "-m", "Rewritten");
    work.git("reflog", "expire", "--expire=now", "--all");
    work.git("gc", "-q", "--prune=now");
    const second = await checkpoints.snapshot(work.path);
    await other.unpack(checkpoints.pack([first, second], []));
    const copy = folder();
    await other.restore(first, copy.path);
    expect(copy.git("log", "--format=%s")).toBe("First\n");
    await other.restore(second, copy.path, { over: [first] });
    expect(copy.git("log", "--format=%s")).toBe("Rewritten\n");
  });

  test("is read again after a commit, however old its files look", async () => {
    const { folder, repository, send } = scratch();
    using _clock = vi.spyOn(Date, "now").mockReturnValue(9e12);
    const [work, checkpoints] = [folder().init().commit({ a: "1" }), repository()];
    const first = await checkpoints.snapshot(work.path);
    const second = await checkpoints.snapshot(work.commit().path);
    expect(second).not.toBe(first);
    expect(second).toBe((await send(work)).id);
  });
});

test("a snapshot changes nothing in the repository, and neither it nor a restore runs anything from there", async () => {
  const { folder, clone, send } = scratch();
  const origin = folder()
    .init()
    .commit({ ".gitattributes": "* filter=x diff=x\n", a: "1", b: "1" });
  const work = clone(origin);
  const ran = folder();
  const script = `#!/bin/sh\necho "$0 $*" >> '${ran.path}'\ncat\n`;
  for (const name of ["program", "hooks/reference-transaction", "hooks/post-index-change"]) {
    chmodSync(work.write({ [`.git/${name}`]: script }).at(`.git/${name}`), 0o755);
  }
  work.git("config", "hook.x.event", "reference-transaction");
  for (const key of [
    "core.fsmonitor",
    "core.pager",
    "filter.x.clean",
    "filter.x.smudge",
    "diff.x.textconv",
    "diff.external",
    "hook.x.command",
  ]) {
    work.git("config", key, work.at(".git/program"));
  }
  work.write({ a: "2", ".git/index.lock": "" });
  vi.stubEnv("GIT_INDEX_FILE", folder().path);
  const before = work.files({ withGit: true });
  const { id } = await send(work);
  expect(work.files({ withGit: true })).toEqual(before);

  vi.stubEnv("GIT_INDEX_FILE", undefined);
  origin.git("checkout", "-qb", "topic");
  const next = await send(origin.commit({ b: "2" }));
  await expect(next.there.restore(next.id, work.path, { overClone: true })).rejects.toMatchObject({
    code: "conflict",
  });
  await next.there.restore(next.id, work.path, { over: [id] });
  expect(work.files()).toEqual(origin.files());
  expect(existsSync(ran.path)).toBe(false);
});

test("the private directory may be deleted between uses, and may lie in the working directory", async () => {
  const { folder } = scratch();
  const work = folder().init().commit({ a: "1" });
  const checkpoints = new CheckpointRepository(work.at("vault"));
  const id = await checkpoints.snapshot(work.path);
  work.remove("vault");
  expect(await checkpoints.has(id)).toBe(false);
  expect(await checkpoints.snapshot(work.path)).toBe(id);
  expect(String(await bytesOf(checkpoints.readFile(id, "a")))).toBe("1");
});

test("an abort, a missing directory and a missing git each say so", async () => {
  const { folder, repository } = scratch();
  const [work, checkpoints] = [folder().write({ a: "1" }), repository()];
  const stop = new AbortController();
  const pending = [
    checkpoints.snapshot(work.path, stop.signal),
    checkpoints.snapshot(work.path, stop.signal),
  ];
  setImmediate(() => stop.abort(new Error("stopped")));
  await Promise.all(pending.map((each) => expect(each).rejects.toThrow("stopped")));
  await expect(checkpoints.snapshot(folder().path)).rejects.toMatchObject({ code: "not_found" });
  vi.stubEnv("PATH", work.path);
  await expect(checkpoints.snapshot(work.path)).rejects.toMatchObject({
    code: "unsupported",
    message: expect.stringContaining("Install git"),
  });
});
