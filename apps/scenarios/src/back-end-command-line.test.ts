import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { call, echoResult } from "./support/replies.ts";

const cluster = await Cluster.start();
afterAll(() => cluster[Symbol.asyncDispose]());
const tools = ["--tools", join(import.meta.dirname, "support/ledger-tools.ts")];
await cluster.serve(...tools);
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

test("a call with invalid input fails with the reason, before it can be denied for want of approval", async () => {
  const toolCalls = [
    { name: "erase", input: { ledger: 7 } },
    { name: "bash", input: { description: "Has no command" } },
    { name: "create", input: { path: join(root, "empty") } },
  ];
  model.enqueue({ toolCalls }, call("erase", { ledger: "mine" }), "Done.");
  const { lines } = await run("--json");
  const ends = lines.filter(({ type }) => type === "tool.ended");
  expect(ends.map(({ status }) => status)).toEqual(["failed", "failed", "failed", "denied"]);
  expect(model.requests.at(-1)?.toolResults[0]).toContain("expected string");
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
