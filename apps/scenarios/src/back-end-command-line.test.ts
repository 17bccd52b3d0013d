import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { echoResult } from "./support/replies.ts";

const cluster = await Cluster.start();
afterAll(() => cluster[Symbol.asyncDispose]());
await cluster.serve();
const { root } = await cluster.addWorker("box");
const { model } = cluster;
const run = (...args: string[]) =>
  cluster.cli("run", "Go.", "--worker", "box", "--agent", "agent.json", ...args);

test("two commands with one id are both denied, and the model is told why", async () => {
  const input = (name: string) => ({ command: `touch ${name}`, description: "Writes" });
  const toolCalls = ["a", "b"].map((name) => ({ id: "same", name: "bash", input: input(name) }));
  model.enqueue({ toolCalls }, echoResult);
  const { stdout, stderr } = await run("--approve", "all");
  expect(stdout).toContain("the same id");
  expect(stderr).toMatch(/touch a.*touch b.*denied.*denied/s);
  expect(await readdir(root)).toEqual([]);
});

test("a new chat gets the latest AGENTS.md", async () => {
  for (const rule of ["Prefer tabs.", "Prefer spaces."]) {
    await writeFile(join(root, "AGENTS.md"), rule);
    model.enqueue("Yes.");
    await run();
    expect(model.requests.at(-1)?.messages[0]?.text).toContain(rule);
  }
});

test("a reply that a content filter cuts is printed, and then the command fails", async () => {
  model.enqueue({ text: "Half", finishReason: "content_filter" });
  expect(await run()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Half"),
    // No hop is broken, so `doctor` is not offered.
    stderr: expect.stringMatching(/content filter.*\nContinue with/),
  });
});
