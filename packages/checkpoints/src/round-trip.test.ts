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
}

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
    {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? 8),
      endOnFailure: true,
    },
  );
}, 900_000);
