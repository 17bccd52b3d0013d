import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LoopbackGitHub } from "@farhand/harness";
import { expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";

const startOn = (cluster: Cluster) =>
  cluster.spawn("start", "--port", "0", "--listen", `127.0.0.1:${cluster.port}`);

test("the worker of start has the sign-in that start names, until logout", async () => {
  await using github = await LoopbackGitHub.start({ interval: 0.05, models: [{ id: "open" }] });
  await using cluster = await Cluster.start();
  cluster.env = github.env;
  const login = cluster.spawn("login");
  github.settle((await login.printed(/and enter (\S+)/))[1], "approve", "mona");
  await login.exited;
  await mkdir(join(cluster.home, "agents"));
  const agent = { kind: "prompt", name: "mine", model: { provider: "copilot-api", id: "open" } };
  await writeFile(join(cluster.home, "agents/default.json"), JSON.stringify(agent));

  await startOn(cluster).printed(/by the GitHub sign-in of mona[^]*The page is at/);

  github.model.enqueue("Hello.");
  // Started in the home, its worker has no root.
  const project = join(cluster.directory, "project");
  await mkdir(project);
  const run = () => cluster.cli("run", "Hi.", "--worker", "this-machine", "--project", project);
  expect(await run()).toMatchObject({ code: 0, stdout: "Hello.\n" });
  expect((await cluster.cli("worker")).stderr).toContain("has not joined");
  await cluster.cli("logout");
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining("login") });
});

test("start names no sign-in that the default agent cannot use", async () => {
  await using cluster = await Cluster.start();
  cluster.env = { GITHUB_COPILOT_TOKEN: "a-ready-bearer" };
  const start = startOn(cluster);
  await start.printed(/The page is at/);
  expect(start.stdout).toContain("found no Copilot sign-in");
});
