import { chmodSync, lstatSync, symlinkSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { bytesOf, scratch, streamOf } from "../test/fixture.ts";

// Few names, so that files, directories and symlinks keep taking each other's places.
const path = fc
  .array(fc.constantFrom("a", "a.b", "a0", 'é "x"\n'), { minLength: 1, maxLength: 3 })
  .map((names) => names.join("/"));
const content = fc.constantFrom(
  "",
  "one\n",
  "two\n",
  "one\r\ntwo",
  "diff --git a/a b/a\n",
  Buffer.of(0, 1, 2),
  Buffer.of(0xe9, 10),
  "line\n".repeat(50),
  `${"line\n".repeat(50)}more\n`,
);
const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ write: path, content, executable: fc.boolean() }) },
  fc.record({ link: path, target: fc.constantFrom("nowhere", "../nowhere", "/no/where") }),
  fc.record({ remove: path }),
  {
    weight: 3,
    arbitrary: fc.record({
      git: fc.constantFrom("add", "commit", "commit", "amend", "branch", "detach", "push"),
    }),
  },
);

/** Removes `path`, and any file or symlink where it needs a directory. */
function clear(work, path) {
  const names = path.split("/");
  for (let depth = 1; depth < names.length; depth++) {
    const parent = work.sub(names.slice(0, depth).join("/"));
    if (!lstatSync(parent.path, { throwIfNoEntry: false })?.isDirectory()) parent.remove();
    parent.write({});
  }
  work.remove(path);
}

function perform(work, step, serial) {
  const path = step.write ?? step.link ?? step.remove;
  if (path) clear(work, path);
  if (step.write)
    chmodSync(work.write({ [path]: step.content }).at(path), step.executable ? 0o755 : 0o644);
  if (step.link) symlinkSync(step.target, work.at(path));
  if (step.git === "add") work.git("add", "-A");
  if (step.git === "commit") work.commit({}, `Commit ${serial}`);
  if (step.git === "amend")
    work.git("commit", "-q", "--amend", "--allow-empty", "-m", `Amend ${serial}`);
  if (step.git === "branch") work.git("checkout", "-q", "-b", `topic/${serial}`);
  if (step.git === "detach") work.git("checkout", "-q", "--detach");
  if (step.git === "push") work.git("update-ref", "refs/remotes/origin/main", "HEAD");
  if (step.git === "tag") work.git("tag", "-a", "-m", "A tag", `v${serial}`);
  if (step.git === "track") work.git("config", `branch.topic/${serial}.remote`, ".");
  if (step.git === "drop") {
    const format = "--format=%(if)%(HEAD)%(then)%(else)%(refname)%(end)";
    const [ref] = work.git("for-each-ref", format).match(/.+/g) ?? [];
    if (ref) work.git("update-ref", "-d", ref);
  }
}

const runs = (usual: number) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.RUNS ?? usual),
  endOnFailure: true,
});

test("any history of edits and commits arrives as it was, whole or a turn at a time", async () => {
  const { folder, repository } = scratch();
  const turns = fc.array(fc.array(step, { minLength: 2, maxLength: 7 }), {
    minLength: 2,
    maxLength: 4,
  });
  await fc.assert(
    fc.asyncProperty(turns, fc.integer({ min: 1, max: 300 }), async (turns, chunkBytes) => {
      const work = folder().init().commit({ a: "first\n" });
      const [origin, follower, late] = [repository(), repository(), repository()];
      const [mirror, patched] = [folder(), folder().write({ a: "first\n" })];
      const ids = [await origin.snapshot(work.path)];
      const log = [await bytesOf(origin.pack(ids, []))];
      await follower.unpack(streamOf(log[0]));
      await follower.restore(ids[0], mirror.path);
      let serial = 0;

      for (const steps of turns) {
        for (const step of steps) perform(work, step, serial++);
        const id = await origin.snapshot(work.path);
        log.push(await bytesOf(origin.pack([id], ids)));
        await follower.unpack(streamOf(log.at(-1), chunkBytes));
        await follower.restore(id, mirror.path, { over: ids });
        expect(mirror.files()).toEqual(work.files());
        expect(mirror.status()).toBe(work.status());

        const { files } = await follower.diff(ids.at(-1), id, { binary: true });
        const patch = folder().write({ patch: files.map((file) => file.patch).join("") });
        if (files.length > 0) patched.git("apply", patch.at("patch"));
        expect(patched.files()).toEqual(work.files());
        ids.push(id);
      }

      const copy = folder();
      await late.unpack(streamOf(Buffer.concat([...log, ...log]), chunkBytes));
      await late.restore(ids.at(-1), copy.path);
      expect(copy.files()).toEqual(work.files());
      expect(await late.matches(ids.at(-1), copy.path)).toBe(true);
      expect(copy.status()).toBe(work.status());
      for (const each of [copy, mirror]) each.git("fsck", "--full");
    }),
    runs(8),
  );
}, 900_000);

test("any project is whole in a new copy, a spare and a copy that is returned to, and moves home", async () => {
  const { folder, repository, captureOf } = scratch();
  const refStep = fc.record({ git: fc.constantFrom("tag", "track", "drop", "branch") });
  const steps = fc.array(fc.oneof({ weight: 4, arbitrary: step }, refStep), {
    minLength: 4,
    maxLength: 9,
  });
  const refsOf = (work) => work.git("for-each-ref", "--format=%(refname) %(objectname)");
  const objectsOf = (work) => work.git("cat-file", "--batch-all-objects", "--batch-check");
  const wholeOf = (work) => ({
    files: work.files(),
    status: work.status(),
    refs: refsOf(work),
    settings: work
      .git("config", "--local", "--list")
      .match(/^branch.*/gm)
      ?.sort(),
  });
  await fc.assert(
    fc.asyncProperty(steps, steps, steps, async (first, second, agents) => {
      let serial = 0;
      const work = folder().init().commit({ a: "first\n" });
      const home = repository();
      for (const step of first) perform(work, step, serial++);
      const earlier = await (await captureOf(work, home)).copy();
      expect(wholeOf(earlier.copy)).toEqual(wholeOf(work));

      for (const step of second) perform(work, step, serial++);
      const capture = await captureOf(work, home);
      const { id } = capture;
      const [fresh, spare] = [await capture.copy(), earlier.copy];
      const chat = await capture.adopted();
      await earlier.there.sealSpare(earlier.id, spare.path);
      await chat.takeOver(id, spare.path, earlier.there);
      expect(objectsOf(spare)).toBe(objectsOf(fresh.copy));
      expect(wholeOf(spare)).toEqual(wholeOf(work));
      spare.git("fsck", "--full");

      for (const step of agents) perform(spare, step, serial++);
      const last = await chat.snapshot(spare.path);
      const [late, back] = [await capture.adopted(), await capture.adopted()];
      const log = await bytesOf(chat.pack([last], [id]));
      for (const each of [fresh.there, late, back]) await each.unpack(streamOf(log));
      await fresh.there.restore(last, fresh.copy.path, { over: [id], copy: true });
      const failedOver = folder();
      await late.restore(last, failedOver.path);
      const wanted = wholeOf(spare);
      for (const each of [fresh.copy, failedOver]) expect(wholeOf(each)).toEqual(wanted);

      const before = { files: work.files(), refs: refsOf(work) };
      const { replaced } = await back.restore(last, work.path, { over: [id] });
      expect(work.files()).toEqual(wanted.files);
      expect(work.status()).toBe(wanted.status);
      for (const each of [fresh.copy, failedOver, work]) each.git("fsck", "--full");
      if (replaced) await back.restore(replaced.id, work.path, { undo: true });
      expect(work.files()).toEqual(before.files);
      expect(refsOf(work).split("\n")).toEqual(expect.arrayContaining(before.refs.split("\n")));
    }),
    runs(4),
  );
}, 900_000);
