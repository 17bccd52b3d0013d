import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { scratch } from "../../test/fixture.ts";

/** A project with one LFS file that is pushed, and one that is only committed. */
function lfsProject() {
  const tools = scratch();
  const { remote, work } = tools.project();
  work.git("lfs", "install", "--local");
  work.commit({ ".gitattributes": "*.bin filter=lfs -text\n", "pushed.bin": "pushed" });
  work.git("push", "-q", "origin", "topic");
  return { ...tools, remote, work: work.commit({ "local.bin": "local" }) };
}

test("a copy has the project's LFS files, commits new ones as pointers, and uploads them", async () => {
  const { remote, work, captureOf, repository } = lfsProject();
  const home = repository();
  const { copy, there, id } = await (await captureOf(work, home)).copy();
  expect(copy.git("diff-files", "--name-only")).toBe("");
  await there.sealSpare(id, copy.path);

  work.git("mv", "local.bin", "moved.bin");
  const later = await captureOf(work.write({ "pushed.bin": "edited" }), home);
  await (await later.adopted()).takeOver(later.id, copy.path, there);
  expect(copy.files()).toEqual(work.files());
  expect(copy.status()).toBe(work.status());

  copy.commit({ "new.bin": "new" }).git("push", "-q", "origin", "topic");
  expect(remote.git("show", "topic:new.bin")).toMatch(/^version .*\noid sha256:/);
  const uploaded = Object.values(remote.sub("lfs/objects").files());
  expect(uploaded.sort()).toEqual(["edited", "local", "new", "pushed"]);
});

test("LFS files that a chat committed can be pushed from the clone that it moves to", async () => {
  const { remote, work, captureOf } = lfsProject();
  const { copy, there, id } = await (await captureOf(work)).copy({ copy: true });
  copy.commit({ "new.bin": "first" }).commit({ "new.bin": "second" });
  await there.restore(await there.snapshot(copy.path), work.path, { over: [id] });
  expect(work.status()).toBe(copy.status());
  work.remove("new.bin");
  work.git("push", "-q", "origin", "topic");
  const uploaded = Object.values(remote.sub("lfs/objects").files());
  expect(uploaded.sort()).toEqual(["first", "local", "pushed", "second"]);
});

test("without Git LFS, a copy has the files, and pushes no commit whose files it cannot upload", async () => {
  const { work, captureOf, folder } = lfsProject();
  const [capture, status] = [await captureOf(work), work.status()];
  const programs = folder().write({});
  for (const name of ["git", "sh", "sed", "grep", "tail", "dirname"]) {
    const path = execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" });
    symlinkSync(path.trim(), programs.at(name));
  }
  vi.stubEnv("PATH", programs.path);

  const { copy } = await capture.copy();
  expect(copy.files()).toEqual(work.files());
  expect(copy.status()).toBe(status);
  expect(() => copy.git("push", "origin", "topic")).toThrow(/lacks git-lfs to upload/);
  copy.git("checkout", "-q", "-b", "text", "topic~");
  copy.commit({ a: "text\n" }).git("push", "-q", "origin", "text");
});
