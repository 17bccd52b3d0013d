import { spawnSync } from "node:child_process";
import { mkdtempDisposable, readdir, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { lock } from "./lock.ts";

test("callers that all find a killed holder's lock go on one at a time", async () => {
  await using directory = await mkdtempDisposable(join(tmpdir(), "farhand-lock-"));
  const { pid } = spawnSync("git", ["version"]);
  await writeFile(join(directory.path, `${pid}_1_killed`), "");
  const steps: string[] = [];
  async function hold() {
    await using _ = await lock(directory.path, "/project", new AbortController().signal);
    steps.push("in");
    await readdir(directory.path).then(() => setImmediate());
    steps.push("out");
  }
  await Promise.all([hold(), hold(), hold(), hold()]);
  expect(steps.join(" ")).toBe("in out in out in out in out");
  expect(await readdir(directory.path)).toEqual([]);
});

test("a wait for a live holder ends with its signal, and leaves the holder's lock", async () => {
  await using directory = await mkdtempDisposable(join(tmpdir(), "farhand-lock-"));
  const held = `${process.ppid}_1_held`;
  await writeFile(join(directory.path, held), "");
  const signal = AbortSignal.abort(new Error("Given up."));
  await expect(lock(directory.path, "/project", signal)).rejects.toThrow("Given up.");
  expect(await readdir(directory.path)).toEqual([held]);
});
