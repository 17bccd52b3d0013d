import { existsSync, lstatSync, symlinkSync } from "node:fs";
import { hasCode } from "@farhand/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Folder, scratch, withFilter } from "../test/fixture.ts";

// Few names, so that the two sides keep meeting, and files and directories take each other's places.
const path = fc.constantFrom(".env", "data", "data/rows", "data/x.key", "a.key", "src/a", "src");
const commands = [
  "add -A",
  "add -N .",
  "commit -m Work",
  "commit -am Work",
  "commit --amend -m Amended",
  "stash -u",
  "stash pop",
  "checkout -B side",
  "checkout main",
  "checkout --detach",
  "reset --hard HEAD~",
  "rm -r --cached data",
  "clean -fd",
];
const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({ write: path, mode: fc.constantFrom(0o644, 0o600, 0o664, 0o755) }),
  },
  { weight: 4, arbitrary: fc.record({ git: fc.constantFrom(...commands) }) },
  {
    weight: 3,
    arbitrary: fc.record({
      ignore: fc.subarray([".env", "data/", "*.key", "rows"]),
      by: fc.constantFrom(".gitignore", ".git/info/exclude"),
    }),
  },
  fc.record({ remove: path }),
  fc.record({ link: path }),
  fc.record({ close: path }),
);
const round = fc.record({
  sender: fc.array(step, { minLength: 2, maxLength: 6 }),
  receiver: fc.array(step, { maxLength: 2 }),
  /** The receiver's own edits may be replaced too. */
  allowed: fc.boolean(),
});

/** Always tried, since a few random runs may not come upon it. */
const ignoredThenStashed = [
  {
    sender: [
      { ignore: [".env"], by: ".gitignore" },
      { git: "add .gitignore" },
      { git: "commit -m Work" },
      { git: "stash -u" },
    ],
    receiver: [],
    allowed: false,
  },
];

let serial = 0;

function perform(work: Folder, step): void {
  const path = step.write ?? step.link ?? step.remove;
  if (path) {
    const parent = work.sub(path).sub("..");
    if (!lstatSync(parent.path, { throwIfNoEntry: false })?.isDirectory()) parent.remove();
    parent.write({});
    work.remove(path);
  }
  if (step.write) work.write({ [path]: `secret ${serial++}\n` }).chmod({ [path]: step.mode });
  if (step.link) symlinkSync("nowhere", work.at(path));
  if (step.ignore) work.write({ [step.by]: step.ignore.join("\n") });
  if (step.close && existsSync(work.at(step.close))) work.chmod({ [step.close]: 0o700 });
  try {
    if (step.git) work.git(...step.git.split(" "));
  } catch {
    // As a user would, go on: there was nothing to commit, or no such branch.
  }
}

/** All that the user has there, seen without the code under test, and without running a filter. */
function holdings(work: Folder) {
  const files = Object.entries(work.files()).map(([path, bytes]) => [
    path,
    { bytes, mode: work.mode(path) },
  ]);
  const refs = work.git("for-each-ref", "--format=%(refname) %(objectname)").split("\n");
  return {
    files: Object.fromEntries(files),
    refs: Object.fromEntries(refs.map((line) => line.split(" "))),
    head: work.git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
    // An entry of `git add -N` has no content, and takes its mode from the file.
    staged: work.git("ls-files", "--stage").replaceAll(/^\d+ e69de29/gm, "empty"),
  };
}

test("whatever both sides do, a restore refuses, or every byte is in place or comes back by an undo", async () => {
  const { folder, repository, move } = scratch();
  const seen = { refused: 0, kept: 0, undone: 0 };

  async function cross(from, to, over: string[]): Promise<string | undefined> {
    const id = await from.checkpoints.snapshot(from.work.path);
    await to.checkpoints.unpack(from.checkpoints.pack([id], []));
    const [sent, before] = [holdings(from.work), holdings(to.work)];
    const everything = to.work.files({ withGit: true });
    const saved = repository();
    const save = ({ id }) => saved.unpack(to.checkpoints.pack([id], []));
    const restored = await to.checkpoints
      .restore(id, to.work.path, { over, save })
      .catch((error) => {
        if (!hasCode(error, "conflict")) throw error;
      });
    const after = holdings(to.work);
    if (!restored) {
      seen.refused++;
      expect([after, to.work.files({ withGit: true })]).toEqual([before, everything]);
      return undefined;
    }

    expect([after.head, after.staged]).toEqual([sent.head, sent.staged]);
    const ignored = from.work
      .git("ls-files", "--others", "--ignored", "--exclude-standard")
      .split("\n");
    for (const path of ignored.filter((each) => each in before.files))
      expect(after.files[path], `${path} is only ignored`).toEqual(before.files[path]);
    const changed = Object.keys(after.files).filter(
      (path) => after.files[path].bytes !== before.files[path]?.bytes,
    );
    for (const path of changed) {
      const opened = Number(`0o${after.files[path].mode}`) & ~Number(`0o${sent.files[path].mode}`);
      expect(opened, `${path} is more open`).toBe(0);
    }
    const gone = Object.keys(before.files).filter(
      (path) => before.files[path].bytes !== after.files[path]?.bytes,
    );
    expect(restored.replaced?.paths ?? []).toEqual(gone.sort());
    seen.kept += restored.kept.length;

    if (restored.replaced) {
      seen.undone++;
      const undone = await saved.restore(restored.replaced.id, to.work.path, { undo: true });
      expect(holdings(to.work)).toMatchObject(before);
      if (undone.replaced) await saved.restore(undone.replaced.id, to.work.path, { undo: true });
    }
    expect(holdings(to.work)).toMatchObject(after);
    return id;
  }

  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { minLength: 3, maxLength: 8 }),
      fc.array(round, { minLength: 2, maxLength: 3 }),
      async (start, rounds) => {
        const work = withFilter(folder().init()).commit({ ".gitattributes": "*.key filter=rot\n" });
        work
          .commit({ "a.key": "secret\n", "src/a": "" })
          .write({ ".env": "mine", "data/rows": "mine" });
        for (const step of start) perform(work, step);
        const { id, here, there, copy } = await move(work);
        const over = [id];
        let [from, to] = [
          { work: copy, checkpoints: there },
          { work, checkpoints: here },
        ];
        for (const { sender, receiver, allowed } of rounds) {
          for (const step of sender) perform(from.work, step);
          for (const step of receiver) perform(to.work, step);
          if (allowed) over.push(await to.checkpoints.snapshot(to.work.path));
          const arrived = await cross(from, to, over);
          if (!arrived) continue;
          over.push(arrived);
          [from, to] = [to, from];
        }
        for (const side of [work, copy]) side.git("fsck", "--connectivity-only");
      },
    ),
    {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? 5),
      examples: [[[], ignoredThenStashed]],
      endOnFailure: true,
    },
  );
  expect(Math.min(...Object.values(seen)), JSON.stringify(seen)).toBeGreaterThan(0);
}, 900_000);
