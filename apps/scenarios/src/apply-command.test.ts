import { execFileSync } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { bash } from "./support/replies.ts";

/** Kills its process when a merge has written its second file, and has yet to give that its name. */
const killer = `import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
const { renameSync } = fs;
let files = 0;
fs.renameSync = (from, to) => {
  if (String(from).endsWith(".farhand-merge") && ++files === 2) process.kill(process.pid, "SIGKILL");
  renameSync(from, to);
};
syncBuiltinESMExports();`;

test("with --server the command merges on its own machine, and the next run mends a killed one", async () => {
  await using cluster = await Cluster.start();
  const [laptop, project] = ["laptop", "project"].map((name) => join(cluster.directory, name));
  await Promise.all([mkdir(laptop), mkdir(project)]);
  await writeFile(join(laptop, "killer.mjs"), killer);
  const sh = (command) => execFileSync("sh", ["-ec", command], { cwd: project, encoding: "utf8" });
  const files = () => sh("grep -r '' . | sort").trim().split("\n");
  sh("for name in a b c gone; do echo old > $name; done");
  const before = files();

  const [, url] = await (await cluster.serve()).printed(/API at (http:\/\/[\d.:]+)/);
  const token = (await cluster.cli("token", "create", "laptop")).stdout.trim();
  async function farhand(args, env = {}) {
    const command = cluster.spawnIn(laptop, args, {
      FARHAND_SERVER: url,
      FARHAND_TOKEN: token,
      ...env,
    });
    return Object.assign(command, { code: await command.exited });
  }
  cluster.model.enqueue(bash("for name in a b c; do echo new > $name; done; rm gone"), "Done.");
  const agent = ["--agent", join(cluster.home, "agent.json"), "--approve", "all"];
  const run = await farhand(["run", "Go.", ...agent, "--project", project, "--json", "--no-stdin"]);
  const id = run.lines[0].chatId;
  async function killedApply() {
    const NODE_OPTIONS = `--import=${pathToFileURL(join(laptop, "killer.mjs")).href}`;
    expect((await farhand(["apply", id], { NODE_OPTIONS })).code).toBeNull();
    expect(files()).toEqual(["./.farhand-merge:new", "./a:new", "./b:old", "./c:old"]);
  }

  await killedApply();
  expect((await farhand(["apply", id, "--undo"])).code).toBe(0);
  expect(files()).toEqual(before);

  sh("echo mine > b");
  const [conflict, kept] = await Promise.all([farhand(["apply", id]), farhand(["rm", id])]);
  expect([conflict.code, conflict.stderr]).toEqual([
    1,
    expect.stringMatching(/these conflict: b\n/),
  ]);
  expect([kept.code, kept.stderr]).toEqual([1, expect.stringMatching(/never applied.*--force/s)]);
  sh("echo old > b");

  await killedApply();
  expect((await farhand(["apply", id.slice(0, 5)])).stderr).toMatch(
    /Changed: a, b, c.*now been finished/s,
  );
  expect(files()).toEqual(["./a:new", "./b:new", "./c:new"]);

  sh("echo newer > a");
  const [synced] = (await farhand(["sync", id, "--json"])).lines;
  expect(synced).toMatchObject({ outcome: "merged", changed: { paths: ["a"] } });
  expect(sh(`cat '${String(synced.cwd)}/a'`)).toBe("newer\n");
  expect((await farhand(["rm", id])).code).toBe(0);
});
