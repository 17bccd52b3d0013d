import { copyFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";

test("after a backup is restored, a chat goes on from it on a worker that stayed up", async () => {
  await using cluster = await Cluster.start(() => "Seen.");
  let serve = await cluster.serve();
  await cluster.addWorker("box");
  const [store, backup] = ["farhand.db", "backup.db"].map((name) => join(cluster.home, name));
  const first = cluster.run("Kept.", "box");
  await first.exited;
  const say = (text) => cluster.cli("run", text, "--chat", first.lines[0].chatId);
  {
    using database = new DatabaseSync(store);
    database.prepare("VACUUM INTO ?").run(backup);
  }
  // The worker then has a later session than any that the backup knows of.
  await serve.kill();
  serve = await cluster.serve();
  expect((await say("Undone.")).code).toBe(0);

  await serve.kill();
  await copyFile(backup, store);
  await Promise.all(["-wal", "-shm"].map((suffix) => rm(store + suffix, { force: true })));
  await cluster.serve();

  expect(await say("Next.")).toMatchObject({ code: 0, stdout: "Seen.\n" });
  expect(cluster.model.requests.at(-1).conversation.map(({ text }) => text)).toEqual([
    expect.stringContaining("Kept."),
    "Seen.",
    expect.stringContaining("Next."),
  ]);
});
