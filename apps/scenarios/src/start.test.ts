import { execFileSync } from "node:child_process";
import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launchBrowser } from "./support/browser.ts";
import { Cluster } from "./support/cluster.ts";
import { button, ended, say, shows } from "./support/page-rig.ts";
import { isRunning } from "./support/processes.ts";
import { Terminal } from "./support/terminal.ts";

function descendants(pid) {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" }).trim();
  const pairs = rows.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent) =>
    pairs.filter(([, of]) => of === parent).flatMap(([child]) => [child, ...below(child)]);
  return below(pid);
}

const startArgs = ({ port }) => ["start", "--port", "0", "--listen", `127.0.0.1:${port}`];
const stillRunning = async (pids) => (await Promise.all(pids.map(isRunning))).filter(Boolean);

test("with no model it offers the tour, which goes on after a restart and keeps to its directory", async () => {
  await using cluster = await Cluster.start();
  const project = join(cluster.directory, "project");
  await mkdir(project);
  await using start = await Terminal.open(cluster.home, startArgs(cluster), {
    cwd: project,
    env: { FARHAND_COMMAND: "./dev farhand" },
  });
  expect(await start.shows("[Y/n]")).toMatch(/\.\/dev farhand login[^]*FARHAND_ENDPOINT/);
  await start.press("Enter");
  expect(await start.shows(/Open http:/)).toContain("SCRIPTED TOUR");

  await using chat = await Terminal.open(cluster.home, ["chat", "--approve", "all", "Hi."], {
    cwd: project,
  });
  expect(await chat.shows("Scripted tour, 1 of 3")).toMatch(/on worker tour[^]*│ Hello, worker/);
  expect(await readFile(join(cluster.home, "tour", "hello.mjs"), "utf8")).toContain("${name}");
  expect(await readdir(project)).toEqual([]);
  await chat.hides("Working");

  const processes = descendants(await start.pid());
  expect(processes.length).toBeGreaterThanOrEqual(2);
  await start.press("C-c");
  await start.shows("[exit 0]");
  expect(await stillRunning(processes)).toEqual([]);

  // With no terminal, there is no question.
  await cluster.spawn(...startArgs(cluster)).printed(/SCRIPTED TOUR[^]*The page is at/);
  await chat.shows("● connected");
  await chat.enter("Next.");
  await chat.answer("1");
  expect(await chat.shows("Scripted tour, 2 of 3")).not.toContain("failed");
  await chat.hides("Working");
  await chat.enter("Last.");
  await chat.shows(/sub-agent[^]*I found: .*hello\.mjs[^]*Scripted tour, 3 of 3/);
});

test("the link opens the page, where the tour is labelled and needs no choices", async () => {
  await using cluster = await Cluster.start();
  await using browser = await launchBrowser();
  await cluster.spawn(...startArgs(cluster), "--tour").printed(/The page is at/);
  const page = await browser.newPage();
  await page.goto((await cluster.cli("link")).stdout.trim());
  await page.getByText("A script, not a model.").waitFor();
  await say(page, "Hi.");
  await page.getByRole("region", { name: "Approval" }).getByText("hello.mjs").first().waitFor();
  await page.getByLabel("What to do instead").fill("Skip it.");
  await button(page, "Deny").click();
  await shows(page, "Scripted tour, 1 of 3");
  await ended(page, 1);
  await say(page, "Next.");
  await button(page, "Launch").click();
  await page.getByRole("complementary").getByText("Pair a second machine").waitFor();
});

test("it uses an endpoint, keeps the worker out of the home directory, and a kill leaves no worker", async () => {
  await using cluster = await Cluster.start(() => "From the endpoint.");
  const env = { FARHAND_ENDPOINT: cluster.model.url, FARHAND_MODEL: "mine" };
  const start = cluster.spawnIn(cluster.home, startArgs(cluster), env);
  await start.printed(/The page is at/);
  expect(start.stdout).toMatch(/mine at 127\.0\.0\.1:\d+ \(from FARHAND_ENDPOINT\)/);
  expect(start.stdout).toContain("this-machine, in copies only");

  const run = await cluster.cli("run", "Hi.");
  expect(run.stdout).toBe("From the endpoint.\n");

  const processes = descendants(start.pid);
  await start.kill("SIGKILL");
  await expect.poll(() => stillRunning(processes)).toEqual([]);
});
