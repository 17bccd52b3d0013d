import { execFile } from "node:child_process";
import { glob, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { offlineEnvironment } from "@farhand/harness";
import { expect, onTestFinished, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { call, echoResult } from "./support/replies.ts";

const repository = fileURLToPath(new URL("../../..", import.meta.url));
const examples = join(repository, "apps/scenarios/examples");

function node(directory, args) {
  const env = { PATH: process.env.PATH, ...offlineEnvironment(directory) };
  const running = promisify(execFile)(process.execPath, args, { cwd: directory, env });
  onTestFinished(() => void running.child.kill());
  return running;
}

test("every example stands in the docs as it is", async () => {
  const pages = await Array.fromAsync(
    glob(["README.md", "docs/*.md", "packages/*/README.md"], { cwd: repository }),
  );
  const docs = (
    await Promise.all(pages.map((page) => readFile(join(repository, page), "utf8")))
  ).join();
  for await (const name of glob("*.ts", { cwd: examples })) {
    expect(docs.includes(await readFile(join(examples, name), "utf8")), name).toBe(true);
  }
});

test("the source and worker examples run a chat together", async () => {
  await using cluster = await Cluster.start();
  const { directory, model, port } = cluster;
  await mkdir(join(directory, "project"));
  model.enqueue(call("ticket"), echoResult);
  // Only the port, the model and the way to find the packages differ from the README.
  const program = (await readFile(join(examples, "remote-chat.ts"), "utf8"))
    .replace("7420", port)
    .replace('id: "auto"', `id: "auto", connection: { endpoint: "${model.url}" }`)
    .replaceAll(/"@farhand\/(.*)"/g, (_, name) =>
      JSON.stringify(join(repository, "packages", name, "dist/index.js")),
    );
  await writeFile(join(directory, "source.mjs"), program);

  const source = node(directory, ["source.mjs"]);
  const printed = await new Promise((resolve) => source.child.stdout.once("data", resolve));
  node(directory, [join(examples, "worker.ts"), printed.split(" ")[1]]).catch(() => {});

  expect((await source).stdout).toMatch(/Result: Fix CI\.$/);
});

test("the testing example passes", async () => {
  await using cluster = await Cluster.start();
  await expect(node(cluster.directory, [join(examples, "testing.ts")])).resolves.toMatchObject({
    stderr: "",
  });
});
