import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { button, PageRig, shows } from "../support/page-rig.ts";
import { bash, stalled } from "../support/replies.ts";

test("the page shows a running turn's changes, and names the calls that it cannot cover without the worker", async () => {
  await using rig = await PageRig.start();
  const { client, cluster } = rig;
  const box = await cluster.addWorker("box");
  await writeFile(join(box.root, "notes.txt"), "mine\n");
  const { id } = await client.createChat({ worker: "box", checkpoints: true });
  const page = await rig.open(id);
  const first = "echo one > one.txt; printf '\\0' > logo.png; echo notes.txt > .gitignore";
  cluster.model.enqueue(bash(first), "Done.", bash("echo '<b>' > two.txt"), stalled("Thinking"));
  await client.send(id, { text: "Begin.", approve: "all" });
  await page.getByText("3 files changed").click();
  const panel = page.locator(".side-panel");
  await panel.getByText(/now ignored[^]*- notes\.txt/).waitFor();
  await panel.getByText("A binary file.").waitFor();

  await page.getByLabel("Turn", { exact: true }).selectOption("The whole chat");
  await client.send(id, { text: "Go on.", approve: "all" });
  await shows(page, "Thinking");
  await panel.getByRole("group", { name: "two.txt" }).waitFor();

  await box.process.kill();
  await button(page, "Refresh").click();
  await panel.getByText(/box is offline[^]*- bash: echo '<b>' > two\.txt \(turn 2\)/).waitFor();
  const one = panel.getByRole("group", { name: "one.txt" });
  await one.getByRole("button", { name: /Download/ }).click();
  await page.getByRole("alert").getByText("one.txt is from the last checkpoint").waitFor();

  await rm(box.root, { recursive: true });
  await mkdir(box.root);
  await box.restart();
  await page.getByRole("button", { name: "Changes not known" }).click();
  await panel.getByText("It is not known whether any file changed").waitFor();
  expect(await panel.innerText()).toMatch(/may have lost[^]*two\.txt \(turn 2\)/);
  const events = await Array.fromAsync(client.history(id));
  expect(events.filter(({ type }) => type === "checkpoint.saved")).toHaveLength(3);
  expect(rig.faults).toEqual([]);
});
