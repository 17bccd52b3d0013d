import { cp, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { bash } from "./support/replies.ts";

const cluster = await Cluster.start();
afterAll(() => cluster[Symbol.asyncDispose]());
const serve = await cluster.serve();

/** Each starts in the user's home, which is also its data directory. */
async function startIn(home: string, ...args: string[]) {
  const worker = cluster.spawnIn(home, ["worker", ...args]);
  await worker.printed(/is online/);
  return worker;
}

async function refusalIn(home: string, ...args: string[]) {
  const worker = cluster.spawnIn(home, ["worker", ...args]);
  expect(await worker.exited).toBe(1);
  return worker.stderr;
}

test("a worker keeps its roots, its profile and --no-share-files until it is told otherwise", async () => {
  const profile = join(cluster.directory, "no-shell.json");
  const rule = { properties: { toolName: { const: "bash" } } };
  await writeFile(profile, JSON.stringify({ "restricted-mcp-tool-call-schemas": [rule] }));
  const box = await cluster.addWorker("box", ["--trust", profile, "--no-share-files"]);
  await writeFile(join(box.root, "notes.txt"), "Notes.");
  await box.process.kill();

  const bare = await startIn(box.home);
  expect(bare.stdout).toContain(`working in ${box.root}\n`);
  await bare.printed(/Serving .*last start[^]*no-shell\.json[^]*Sharing no files/);
  cluster.model.enqueue(bash("touch made"), "Done.");
  const run = cluster.run("Go.", "box", "--approve", "all");
  await run.exited;
  expect(run.lines.find(({ type }) => type === "tool.ended")).toMatchObject({ status: "denied" });
  const get = () => cluster.cli("get", String(run.lines.at(-1)?.chatId), "notes.txt");
  await bare.kill();

  await rm(profile);
  expect(await refusalIn(box.home)).toContain("Give --trust FILE, or --no-trust.");
  const untrusted = await startIn(box.home, "--no-trust");
  expect(await get()).toMatchObject({ code: 1, stdout: "" });
  await untrusted.kill();
  await startIn(box.home, "--share-files");
  expect(await get()).toMatchObject({ code: 0, stdout: "Notes." });
});

test("a worker that is started in the home with no root, or no record of one, serves only copies", async () => {
  const home = join(cluster.directory, "new");
  await mkdir(home);
  const limits = join(home, "workers/new/limits.json");
  const first = await startIn(home, "--join", (await cluster.cli("pair", "new")).stdout.trim());
  await first.printed(/Serving copies only \(not .* which holds your keys/);
  const inPlace = await cluster.cli("run", "Hi.", "--worker", "new", "--cwd", ".");
  expect(inPlace.stderr).toContain("The worker has no root");
  await first.kill();

  await writeFile(limits, "{");
  expect(await refusalIn(home)).toContain("roots and limits are not known");
  // The first release kept no such file.
  await rm(limits);
  expect((await startIn(home)).stdout).toContain("working in copies only\n");
});

test("a copy of a running worker is refused, and the first keeps its link", async () => {
  const first = await cluster.addWorker("twin");
  const copy = join(cluster.directory, "copy");
  await cp(join(first.home, "workers/twin/key.json"), join(copy, "workers/twin/key.json"));

  expect(await refusalIn(copy)).toContain('Two workers have the key of "twin"');

  await serve.printed(/Two workers have the key of/);
  expect(serve.stderr).not.toMatch(/link ended.*twin/);
});
