import { chmodSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { expectRefusal, scratch } from "../../test/fixture.ts";
import { Pace } from "../pace.ts";
import { CheckpointRepository } from "../checkpoint-repository.ts";

describe("over an earlier checkpoint", () => {
  test("any work done since is refused", async () => {
    const { folder, move } = scratch();
    const work = folder().init().commit({ a: "1" });
    const { id, here, there } = await move(work);
    const next = await here.snapshot(work.write({ a: "2" }).path);
    await there.unpack(here.pack([next], [id]));
    for (const [at, change] of [
      () => undefined,
      (copy) => copy.write({ a: "3" }),
      (copy) => copy.write({ b: "" }),
      (copy) => copy.remove("a"),
      (copy) => copy.commit(),
      (copy) => copy.git("rm", "-q", "--cached", "a"),
    ].entries()) {
      const copy = folder();
      await there.restore(id, copy.path);
      change(copy);
      await expectRefusal(there, next, copy, { over: at === 0 ? [] : [id] });
    }
  });

  test("a new remote is no work, and a private file stays private", async () => {
    const { folder, move } = scratch();
    const work = folder().init().commit({ a: "1" });
    const { id, here, there, copy } = await move(work);
    const next = await there.snapshot(copy.commit({ a: "2" }).path);
    await here.unpack(there.pack([next], [id]));
    work.git("remote", "add", "origin", "https://example.com/x.git");
    chmodSync(work.at("a"), 0o600);
    await here.restore(next, work.path, { over: [id] });
    expect(work.status()).toBe(copy.status());
    expect(statSync(work.at("a")).mode & 0o777).toBe(0o600);
  });

  test("what was pushed elsewhere comes back with no gap in the history", async () => {
    const { folder, clone, move } = scratch();
    const work = clone(folder().init().commit({ a: "1" }).commit({ a: "2" }));
    const { id, here, there, copy } = await move(work);
    copy
      .commit({ a: "3" })
      .commit({ a: "4" })
      .git("update-ref", "refs/remotes/origin/main", "HEAD");
    const next = await there.snapshot(copy.path);
    await here.unpack(there.pack([next], [id]));
    await here.restore(next, work.path, { over: [id] });
    expect(work.git("rev-list", "--count", "HEAD")).toBe("4\n");
  });

  test("a whole clone that lacks pushed commits is refused until it has fetched them", async () => {
    const { folder, clone, send } = scratch();
    const origin = folder().init().commit({ a: "1" });
    const [work, elsewhere] = [clone(origin), clone(origin)];
    const { id, here, there } = await send(work);
    origin.commit({ a: "2" }).commit({ a: "3" });
    elsewhere.git("pull", "-q");
    const next = await there.snapshot(elsewhere.path);
    await here.unpack(there.pack([next], [id]));

    await expectRefusal(here, next, work, { over: [id] }, "git fetch");
    work.git("fetch", "-q");
    await here.restore(next, work.path, { over: [id] });
    expect(work.git("rev-list", "--count", "HEAD")).toBe("3\n");
  });

  test("ignored files are kept, and never overwritten", async () => {
    const { folder, repository } = scratch();
    const [work, checkpoints] = [
      folder().write({ ".gitignore": "out*\n", "dir/a": "" }),
      repository(),
    ];
    const first = await checkpoints.snapshot(work.path);
    work.remove("dir");
    const second = await checkpoints.snapshot(
      work.write({ ".gitignore": "", out: "theirs", "out2/a": "", dir: "" }).path,
    );
    const restored = async () => {
      const copy = folder();
      await checkpoints.restore(first, copy.path);
      return copy;
    };
    for (const path of ["out", "out/inner", "out2", "dir/out"]) {
      await expectRefusal(
        checkpoints,
        second,
        (await restored()).write({ [path]: "mine" }),
        { over: [first] },
        "would be overwritten",
      );
    }
    const linked = await restored();
    symlinkSync(folder().write({}).path, linked.at("out2"));
    await expectRefusal(checkpoints, second, linked, { over: [first] }, "out2 is ignored");

    const copy = (await restored()).write({ out: "theirs", out3: "mine" });
    await checkpoints.restore(second, copy.path, { over: [first] });
    expect(copy.files()).toEqual({ ...work.files(), out3: "mine" });
  });
});

describe("over a clone", () => {
  async function prepared() {
    const stage = scratch();
    const origin = stage
      .folder()
      .init()
      .commit({ "app/a": "1\n" })
      .commit({ "app/a": "2\n", gone: "\n" });
    const work = stage.clone(origin);
    work.git("checkout", "-qb", "topic");
    work.remove("gone");
    work.commit({ "app/b": "local" }).write({ "app/a": "edited\n" });
    return { ...stage, origin, work, ...(await stage.send(work)) };
  }

  test("that is clean and behind, the branch arrives and the history stays whole", async () => {
    const { origin, work, clone, id, there } = await prepared();
    const target = clone(origin, "-c", "core.autocrlf=true");
    target.git("reset", "-q", "--hard", "HEAD~");
    await expectRefusal(there, id, target, {});
    await there.restore(id, target.path, { overClone: true });
    expect(target.files()).toEqual(work.files());
    expect(target.status()).toBe(work.status());
    expect(target.git("log", "--format=%H")).toBe(work.git("log", "--format=%H"));
    await there.restore(id, target.path);
    target.git("fsck", "--full");
  });

  test("with work of its own, nothing changes", async () => {
    const { origin, clone, folder, id, there } = await prepared();
    const changes = {
      "app/a is not committed": (target) => target.write({ "app/a": "x\n" }),
      "new is not committed": (target) => target.write({ new: "" }),
      "gone is not committed": (target) =>
        target.write({ gone: "hidden" }).git("update-index", "--assume-unchanged", "gone"),
      "staged changes": (target) => target.write({ new: "" }).git("add", "new"),
      '"git bisect" is in progress': (target) => target.git("bisect", "start"),
      "git fetch": (target) => target.commit(),
      "topic has commits": (target) =>
        target.git("branch", "topic", target.git("commit-tree", "-m", "Mine", "HEAD:").trim()),
      "checked out in": (target) =>
        target.git("worktree", "add", "-q", "-b", "topic", folder().path),
      "leaves no room": (target) => target.git("branch", "topic/x"),
      "not a clone": (target) => target.remove(".git"),
    };
    for (const [why, change] of Object.entries(changes)) {
      const target = clone(origin);
      change(target);
      await expectRefusal(there, id, target, { overClone: true }, why);
    }
  });

  test("a subdirectory's files arrive in the same subdirectory", async () => {
    const { origin, work, clone, send } = await prepared();
    const { id, there } = await send(work.sub("app"));
    await expectRefusal(there, id, clone(origin).commit({ "app/c": "" }).sub("app"), {
      overClone: true,
    });
    const target = clone(origin);
    await there.restore(id, target.at("app"), { overClone: true });
    expect(target.git("status", "-s")).toBe(" M app/a\n?? app/b\n");
  });
});

test.for(["nothing", "an earlier checkpoint", "nothing, of a capture", "an earlier capture"])(
  "a restore over %s that stops at any point can be run again",
  async (start) => {
    const { folder, captureOf } = scratch();
    const vault = folder();
    const checkpoints = new CheckpointRepository(vault.path);
    const work = folder().init().commit({ ".gitignore": "out\n", a: "1", "b/c": "1" });
    const [isCopy, isEmpty] = [start.endsWith("capture"), start.startsWith("nothing")];
    if (isCopy) await (await captureOf(work)).adopted(checkpoints);
    const first = await checkpoints.snapshot(work.path);
    const options = { over: [first], copy: isCopy };
    for (const path of [".gitignore", "a", "b"]) work.remove(path);
    work.git("checkout", "-qb", "topic");
    const second = await checkpoints.snapshot(
      work.commit({ "a/d": "2", b: "2", "e/.gitignore": "" }).path,
    );
    const status = work.status();

    let halfWay = 0;
    // Counted from the first change, after which the journal is there.
    for (let steps = 0, stopped = true; stopped; steps += steps < 6 ? 1 : 3) {
      const copy = folder();
      if (!isEmpty) await checkpoints.restore(first, copy.path);
      const journals = () => readdirSync(vault.path).filter((name) => name.startsWith("restoring"));
      let left = steps;
      const due = vi.spyOn(Pace.prototype, "due", "get").mockImplementation(() => {
        if (journals().length > 0 && left-- <= 0) throw new Error("killed");
        return false;
      });
      stopped = await checkpoints.restore(second, copy.path, options).then(
        () => false,
        () => true,
      );
      due.mockRestore();
      if (stopped) halfWay++;
      if (stopped && !isEmpty)
        copy.write({ ".git/HEAD.lock": "", ".git/refs/heads/topic.lock": "" });

      await new CheckpointRepository(vault.path).restore(second, copy.path, options);
      expect(copy.files()).toEqual(work.files());
      expect(copy.status()).toBe(status);
    }
    expect(halfWay).toBeGreaterThan(5);
  },
);
