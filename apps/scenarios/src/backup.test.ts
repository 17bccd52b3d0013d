import { copyFile, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { bash } from "./support/replies.ts";

function backUp(cluster: Cluster, name = "backup.db"): void {
  using database = new DatabaseSync(join(cluster.home, "farhand.db"));
  database.prepare("VACUUM INTO ?").run(join(cluster.home, name));
}

test("after a backup is restored, a chat goes on from it on a worker that stayed up", async () => {
  await using cluster = await Cluster.start(() => "Seen.");
  let serve = await cluster.serve();
  await cluster.addWorker("box");
  const [store, backup] = ["farhand.db", "backup.db"].map((name) => join(cluster.home, name));
  const first = cluster.run("Kept.", "box");
  await first.exited;
  const say = (text) => cluster.cli("run", text, "--chat", first.lines[0].chatId);
  backUp(cluster);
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

describe.concurrent("a source with a copy of the store", () => {
  test("ends no turn that the real store began, whatever the copy knows of its chat", async ({
    expect,
  }) => {
    await using cluster = await Cluster.start(({ prompt, toolResults }) => {
      const wait = "until [ -e gate ]; do sleep 0.05; done; echo through";
      if (!prompt.includes("Wait.")) return "Seen.";
      return toolResults.length === 0 ? bash(wait) : `Got: ${toolResults[0]}`;
    });
    const serve = await cluster.serve();
    const box = await cluster.addWorker("box");
    backUp(cluster, "before-the-chat.db");
    const first = cluster.run("Hello.", "box");
    await first.exited;
    const id = first.lines[0].chatId;
    backUp(cluster, "before-the-turn.db");
    const waiting = cluster.spawn("run", "Wait.", "--chat", id, "--approve", "all", "--json");
    await waiting.printed(/"tool\.started"/);
    await waiting.kill();
    await serve.kill();
    backUp(cluster, "as-new.db");

    const onCopy = (name, ...args) => cluster.cli(...args, "--store", name);
    const other = ["run", "Another chat.", "--worker", "box", "--agent", "agent.json"];
    expect(await onCopy("before-the-chat.db", ...other)).toMatchObject({ code: 0 });
    for (const copy of ["as-new.db", "before-the-turn.db", "before-the-turn.db"]) {
      const refused = await onCopy(copy, "run", "Next.", "--chat", id);
      expect(refused.code).toBe(1);
      expect(refused.stderr).toContain("belongs to another copy of this store");
    }
    await onCopy("before-the-turn.db", "rm", id);
    expect(await onCopy("before-the-turn.db", ...other)).toMatchObject({ code: 0 });

    await writeFile(join(box.root, "gate"), "");
    // A store that has been moved is still the real one.
    await rename(join(cluster.home, "farhand.db"), join(cluster.home, "new.db"));
    await cluster.serve("--store", "new.db");
    const last = async () => (await onCopy("new.db", "show", id, "--json")).lines.at(-1);
    await expect.poll(last).toMatchObject({ type: "turn.ended" });
    expect(await last()).toMatchObject({
      status: "completed",
      text: expect.stringContaining("through"),
    });
  });

  test("a chat whose state cannot be read says so, keeps its worker's part, and can be mended", async ({
    expect,
  }) => {
    await using cluster = await Cluster.start(() => "Seen.");
    const serve = await cluster.serve();
    const box = await cluster.addWorker("box");
    const [kept, removed] = [cluster.run("Kept.", "box"), cluster.run("Removed.", "box")];
    await Promise.all([kept.exited, removed.exited]);
    const [id, removedId] = [kept, removed].map(({ lines }) => String(lines[0].chatId));
    await serve.kill();
    await cluster.cli("rm", removedId);
    {
      using database = new DatabaseSync(join(cluster.home, "farhand.db"));
      database.exec(`UPDATE metas SET meta = json_set(meta, '$.queue', 7)`);
    }

    await cluster.serve();
    const caches = async () =>
      (await readdir(box.home, { recursive: true })).flatMap(
        (path) => /chats\/(\w+)\.\w+$/.exec(path)?.[1] ?? [],
      );
    await expect.poll(caches).toEqual([id]);
    expect((await cluster.cli("chats")).stdout).toMatch(RegExp(`${id}.*state cannot be read`));
    expect((await cluster.cli("show", id)).stdout).toContain("Kept.");
    const refused = await cluster.cli("run", "Next.", "--chat", id);
    expect(refused.stderr).toContain(`The stored state of chat ${id} is not valid. queue:`);

    await writeFile(join(cluster.home, "chat.jsonl"), (await cluster.cli("export", id)).stdout);
    await cluster.cli("rm", id);
    await cluster.cli("import", "chat.jsonl", "--trusted");
    expect(await cluster.cli("run", "Next.", "--chat", id)).toMatchObject({ code: 0 });
    expect(cluster.model.requests.at(-1).conversation[0].text).toContain("Kept.");
  });
});
