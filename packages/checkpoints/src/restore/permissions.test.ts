import { readdirSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { type Folder, scratch } from "../../test/fixture.ts";
import { Pace } from "../pace.ts";

function useUmask(umask: number): void {
  const before = process.umask(umask);
  onTestFinished(() => void process.umask(before));
}

function modesOf(work: Folder, paths: string[]): Record<string, string> {
  return Object.fromEntries(paths.map((path) => [path, work.mode(path)]));
}

test("nothing arrives more open than it was, or than the umask allows, even for a moment", async () => {
  useUmask(0o022);
  const { folder, send } = scratch();
  const files = ["key", "ssh/id", "run", "frozen", "shared", "setuid", "plain"];
  const work = folder()
    .init()
    .commit(Object.fromEntries(files.map((name) => [name, name])));
  work.chmod({ "": 0o750, ".git": 0o700, ssh: 0o700, key: 0o600, run: 0o700 });
  work.chmod({ frozen: 0o444, shared: 0o666, setuid: 0o6755 });
  const { id, there } = await send(work);

  useUmask(0o002);
  const copy = folder();
  const seen = new Set<string>();
  using _due = vi.spyOn(Pace.prototype, "due", "get").mockImplementation(() => {
    for (const name of ["", ...readdirSync(copy.path)])
      seen.add(`${name.replace(/^\.farhand.*\.git$/, ".git")} ${copy.mode(name)}`);
    return false;
  });
  await there.restore(id, copy.path);
  expect([...seen].sort()).toEqual([
    " 750",
    ".git 700",
    "frozen 444",
    "key 600",
    "plain 644",
    "run 700",
    "setuid 755",
    "shared 664",
    "ssh 700",
  ]);
});

test("what was made private elsewhere is closed here, and an undo opens it again", async () => {
  useUmask(0o022);
  const { folder, trip } = scratch();
  const work = folder()
    .init()
    .commit({ key: "1", "dir/a": "1", edited: "1", mine: "1", gone: "1" });
  work.chmod({ edited: 0o664, mine: 0o600, gone: 0o666 });
  const paths = ["key", "dir", "edited", "mine"];
  const before = modesOf(work, [...paths, "gone"]);
  const { here, copy, back } = await trip(work);
  copy.write({ edited: "2", mine: "2" }).remove("gone");
  copy.chmod({ key: 0o600, dir: 0o700, edited: 0o640, mine: 0o644 });
  const { replaced } = await back();
  expect(modesOf(work, paths)).toEqual({ key: "600", dir: "700", edited: "640", mine: "600" });
  await here.restore(replaced.id, work.path, { undo: true });
  expect(modesOf(work, [...paths, "gone"])).toEqual(before);
});

test.for([0o077, 0o002])(
  "another umask (%i) is no work, no change, and closes nothing here",
  async (umask) => {
    useUmask(0o022);
    const { folder, clone, send } = scratch();
    const origin = folder().init().commit({ a: "1", "dir/b": "1" });
    const work = clone(origin);
    const { id, here, there } = await send(work);

    useUmask(umask);
    const copy = clone(origin);
    await there.restore(id, copy.path, { overClone: true });
    const next = await there.snapshot(copy.write({ new: "" }).path);
    expect((await there.diff(id, next)).files.map(({ path }) => path)).toEqual(["new"]);

    useUmask(0o022);
    await here.unpack(there.pack([next], [id]));
    await here.restore(next, work.path, { over: [id] });
    expect(modesOf(work, ["", "a", "dir", "new"])).toEqual({
      "": "755",
      a: "644",
      dir: "755",
      new: umask === 0o077 ? "600" : "644",
    });
  },
);
