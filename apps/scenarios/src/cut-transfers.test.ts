import { hash, randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { git, makeOrigin, sh } from "./moves/projects.ts";
import { startRemote } from "./support/chats.ts";
import { bash, echoResult } from "./support/replies.ts";

const remote = await startRemote();
afterAll(() => remote[Symbol.asyncDispose]());
const { link, model, root } = remote;

const cargoBytes = 1_500_000;
/** No link lasts for more than this, so a transfer that starts over never ends. */
const bytesPerLink = cargoBytes / 5;

/** Runs `transfer` over a slow link that is cut again and again, and checks that it went on each time. */
async function acrossCuts<T>(direction: "up" | "down", transfer: () => Promise<T>): Promise<T> {
  const mostCuts = 15;
  let [cuts, bytes] = [0, 0];
  link.throttle(2 * cargoBytes);
  const untap = link.tap((chunk, way) => {
    if (way !== direction || (bytes += chunk.length) < bytesPerLink || cuts > mostCuts) return;
    [cuts, bytes] = [cuts + 1, 0];
    link.cut();
  });
  const result = await transfer().finally(untap);
  link.heal();
  expect(cuts).toBeGreaterThanOrEqual(4);
  expect(cuts).toBeLessThanOrEqual(mostCuts);
  return result;
}

/** Returns the file's SHA-256. */
async function addCargo(directory: string): Promise<string> {
  const cargo = randomBytes(cargoBytes);
  await writeFile(join(directory, "cargo"), cargo);
  return hash("sha256", cargo);
}

async function expectCargo(chat, sha256: string): Promise<void> {
  model.enqueue(bash("git fsck --no-dangling && shasum -a 256 cargo"), echoResult);
  const ended = await chat.run("Look.", { approve: "all" });
  expect(ended).toMatchObject({ status: "completed", text: expect.stringContaining(sha256) });
}

test("a project's history reaches a worker", async () => {
  const project = makeOrigin(join(root, "..", "app"));
  const sha256 = await addCargo(project);
  sh(project, `git add cargo; ${git} commit -qm Cargo`);
  await acrossCuts("down", async () => expectCargo(await remote.newChat({ project }), sha256));
});

test("a worker's project reaches the store", async () => {
  const cwd = makeOrigin(join(root, "app"));
  const sha256 = await addCargo(cwd);
  const chat = await acrossCuts("up", () => remote.newChat({ worktree: true, cwd }));
  await remote.addWorker("second");
  await chat.move({ to: "second" });
  await expectCargo(chat, sha256);
});

test("a chat's own work reaches the store, and then a worker", async () => {
  const chat = await remote.newChat({ project: makeOrigin(join(root, "..", "small")) });
  const sha256 = await addCargo(root);
  model.enqueue(bash(`cp ${root}/cargo .`), "Made.");
  await acrossCuts("up", async () => {
    await chat.run("Make it.", { approve: "all" });
    await expect.poll(() => chat.owesCheckpoint, { timeout: 60_000 }).toBe(false);
  });

  await remote.addWorker("third");
  const elsewhere = await remote.newChat({
    worker: "third",
    project: makeOrigin(join(root, "..", "other")),
  });
  model.enqueue(bash(`cp ${root}/cargo .`), "Made.");
  await elsewhere.run("Make it.", { approve: "all" });
  await acrossCuts("down", () => elsewhere.move({ to: "worker" }));
  await expectCargo(elsewhere, sha256);
});
