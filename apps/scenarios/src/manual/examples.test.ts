import { execFile } from "node:child_process";
import { once } from "node:events";
import { globSync, readdirSync } from "node:fs";
import { mkdir, mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { offlineEnvironment } from "@farhand/harness";
import { afterAll, expect, test } from "vitest";
import { Cluster } from "../support/cluster.ts";
import { startMongo } from "../support/mongod.ts";
import { call, echoResult } from "../support/replies.ts";
import { read, repository } from "./pages.ts";

const examples = join(repository, "examples");
const programs = globSync("*.ts", { cwd: examples }).sort();
const together = ["remote-chat.ts", "worker.ts", "own-backend.ts"];

function node({ onTestFinished }, cwd, [program, ...args], variables = {}) {
  const env = { PATH: process.env.PATH, ...offlineEnvironment(cwd), ...variables };
  const command = [join(examples, program), ...args];
  const running = promisify(execFile)(process.execPath, command, { cwd, env });
  onTestFinished(() => void running.child.kill());
  return running;
}

let mongo;
afterAll(async () => (await mongo)?.close());

test("every package has an example", () => {
  const names = readdirSync(join(repository, "packages")).map((name) => `${name}.ts`);
  expect(programs).toEqual(expect.arrayContaining(names));
});

for (const program of programs.filter((name) => !together.includes(name))) {
  test(`${program} prints what it says`, async (context) => {
    const text = read(`examples/${program}`);
    const [, promised] = text.split("// Output:\n");
    expect(promised, 'It must end with a comment that begins "Output:".').toBeTruthy();
    const needsMongo = text.includes("MONGO_URL");
    const variables = needsMongo ? { MONGO_URL: (await (mongo ??= startMongo())).url() } : {};

    await using scratch = await mkdtempDisposable(join(tmpdir(), "farhand-"));
    const { stdout } = await node(context, scratch.path, [program], variables);
    expect(stdout).toBe(promised.replaceAll(/^\/\/ /gm, ""));
  });
}

test("remote-chat.ts and worker.ts run a chat together", async (context) => {
  await using cluster = await Cluster.start();
  const { directory, model, port } = cluster;
  await mkdir(join(directory, "project"));
  model.enqueue(call("ticket"), echoResult);

  const variables = { PORT: port, MODEL_URL: model.url };
  const source = node(context, directory, ["remote-chat.ts"], variables);
  const [printed] = await once(source.child.stdout, "data");
  const code = printed.trim().split(" ").at(-1);
  node(context, directory, ["worker.ts", "project", code]).catch(() => {});

  expect((await source).stdout).toMatch(/Result: Fix CI\.$/);
});
