import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { ModelScript } from "@farhand/harness";
import type { Page } from "playwright-core";
import { git, makeOrigin, sh } from "../moves/projects.ts";
import {
  button,
  ended,
  messageBox,
  type PageRig,
  say,
  shows,
  transcriptOf,
} from "../support/page-rig.ts";
import { bash } from "../support/replies.ts";

const retry = (wait: string, attempts = 5) => `export const attempts = ${attempts};

export async function retry(task, baseMs = 100) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await task();
    } catch (error) {
      if (attempt === attempts) throw error;
      await sleep(${wait});
    }
  }
}
`;
const [steady, jitter, doubling] = ["baseMs", "Math.random() * baseMs", "baseMs * 2 ** attempt"];
const setup = '# Installs <b>everything</b>.\necho "Installed $((200 + 12)) packages."\n';

/**
 * Takes a dirty project through the page: two attempts on a worker with no root, their set-up and comparison,
 * a conflict, apply, undo, sync and deletion. It checks the user's files, and calls `look` at each screen.
 */
export async function projectLoop(
  rig: PageRig,
  look: (name: string, page: Page) => Promise<void>,
  branch = "fix/<i>retries</i>",
): Promise<void> {
  const { cluster } = rig;
  const project = makeOrigin(join(cluster.directory, "uploader"));
  const path = join(project, "retry.js");
  const holds = async (text: string) => assert.equal(await readFile(path, "utf8"), text);
  await writeFile(path, retry(steady));
  await mkdir(join(project, ".farhand"));
  await writeFile(join(project, ".farhand", "setup"), setup);
  await writeFile(join(project, "sample.bin"), randomBytes(6_000_000));
  sh(
    project,
    `git switch -qc '${branch}'; git add -A; ${git} commit -qm Retry; echo 'not committed' > draft.txt`,
  );
  const [{ link }, page] = await Promise.all([
    cluster.addWorker("big-box", ["--no-root"]),
    rig.open(undefined, { reducedMotion: "reduce" }),
  ]);
  const dialog = page.getByRole("dialog");
  const inDialog = (name: string) => dialog.getByRole("button", { name, exact: true });

  const copy = page.getByLabel("Work in a copy");
  await page.getByLabel("Runs on").selectOption("The source");
  await page.getByLabel("Directory").fill(project);
  await copy.and(page.locator(":checked")).waitFor();
  await page.getByLabel("Runs on").selectOption("big-box");
  await page
    .getByRole("option", { name: "no root", disabled: true })
    .waitFor({ state: "attached" });

  const edits = [
    `sed -i 's/sleep(baseMs)/sleep(${jitter})/' retry.js; cat draft.txt > NOTES.md`,
    `sed -i 's/sleep(baseMs)/sleep(${doubling})/' retry.js`,
  ];
  const script: ModelScript = ({ toolResults }) =>
    toolResults.length > 0 ? "Clients now retry at **different** times." : bash(edits.pop() ?? "");
  cluster.model.enqueue(script, script, script, script);
  await page.getByLabel("Attempts").selectOption("2 attempts");
  await messageBox(page).fill("Our retries swamp the server. Fix that.");
  await look("project", page);
  const secret = join(project, ".env");
  await writeFile(secret, "TOKEN=marker\n");
  await messageBox(page).press("Enter");
  await page.getByText(/\.env[^]*Nothing was stored/).waitFor();
  await look("secret", page);
  await rm(secret);
  link.throttle(500_000);
  await messageBox(page).press("Enter");
  await page
    .getByText(/Sending the project: [\d.]+ of 6/)
    .first()
    .waitFor();
  await page.getByRole("listitem").getByText("Getting its copy").first().waitFor();
  await look("sending", page);
  link.heal();

  const approvals = page.getByRole("region", { name: "Approval" });
  await approvals.getByText("Run the project’s set-up").first().waitFor();
  assert.equal(await approvals.locator(".request-body").first().textContent(), setup.trimEnd());
  await look("set-up", page);
  for (const attempt of await page.locator(".attempt").all()) {
    // The second may start after the first's yes, and then does not ask.
    const asks = (text: string) => attempt.locator(".request", { hasText: text });
    const approve = (text: string) => asks(text).getByRole("button", { name: "Approve" }).click();
    await asks("Run").waitFor();
    if (await asks("set-up").isVisible()) await approve("set-up");
    await approve("sed -i");
  }

  const column = (text: string) => page.locator(".attempt", { hasText: text });
  await column(jitter).getByText("not committed").waitFor();
  await column(doubling).getByText("NOTES.md is not changed").waitFor();
  await page.locator(".attempt .ending.completed").nth(1).waitFor();
  await holds(retry(steady));
  await look("attempts", page);

  await writeFile(path, retry("1000"));
  await column(jitter).getByRole("button", { name: "Apply…" }).press("Enter");
  await inDialog("Apply").and(page.locator(":focus")).waitFor();
  await page.keyboard.press("Enter");
  await dialog.getByText("retry.js").waitFor();
  await holds(retry("1000"));
  await look("conflict", page);
  await inDialog("Apply with conflict markers").click();
  await inDialog("Undo").waitFor();
  assert.match(await readFile(path, "utf8"), /<<<<<<<[^]*1000[^]*Math\.random/);
  await inDialog("Undo").click();
  await dialog.getByRole("heading", { name: "Undone" }).waitFor();
  await holds(retry("1000"));
  await page.keyboard.press("Escape");

  await writeFile(path, retry(steady, 8));
  await column(jitter).getByRole("link").click();
  await ended(page, 1);
  const bar = page.getByRole("group", { name: "Project" });
  await bar.getByText(branch).waitFor();
  await bar.getByRole("button", { name: "+2" }).waitFor();
  await page.getByRole("listitem").filter({ hasText: branch }).getByText("+2").waitFor();
  await transcriptOf(page).getByRole("button", { name: ".farhand/setup" }).click();
  await shows(page, "Installed 212 packages.");
  await look("chat-in-copy", page);
  await say(page, "/apply");
  await inDialog("Undo").waitFor();
  await holds(retry(jitter, 8));
  await page.keyboard.press("Escape");

  await writeFile(join(project, "deploy.pem"), "marker\n");
  await button(page, "Sync…").click();
  await inDialog("Sync").click();
  await dialog.getByText(/deploy\.pem[^]*Nothing was stored/).waitFor();
  await inDialog("Sync").click();
  await dialog.getByText("retry.js").waitFor();
  await page.keyboard.press("Escape");
  await shows(page, "was given the newer edits");

  await page.getByRole("link", { name: "Compare" }).click();
  await column(doubling).getByRole("button", { name: "Apply…" }).click();
  await inDialog("Make a branch instead").click();
  await dialog.getByLabel("Branch name").fill("doubling");
  await inDialog("Make the branch").click();
  await dialog.getByRole("heading", { name: "The branch is made" }).waitFor();
  assert.equal(sh(project, "git show doubling:retry.js"), retry(doubling));
  await page.keyboard.press("Escape");

  await column(doubling).getByRole("link").click();
  cluster.model.enqueue(bash("echo more > more.txt"), "Done.");
  await page.getByLabel("Approvals").selectOption("Approve all");
  await say(page, "Go on.");
  await ended(page, 2);
  await button(page, "Delete").click();
  await inDialog("Delete").click();
  await dialog.getByText("more.txt").waitFor();
  await look("unapplied", page);
  await inDialog("Delete anyway").click();
  await page.getByText("What needs doing?").waitFor();
  await holds(retry(jitter, 8));
}
