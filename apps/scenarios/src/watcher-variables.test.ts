import { expect, test } from "vitest";
import { Cluster } from "./support/cluster.ts";
import { stalled } from "./support/replies.ts";

test("a command that watches a chat gives no value to an agent that was put in meanwhile", async () => {
  await using cluster = await Cluster.start();
  await cluster.serve();
  const useKey = (apiKey: string) =>
    cluster.writeAgent({ model: { id: "m", connection: { endpoint: cluster.model.url, apiKey } } });
  await useKey("${KEY}");
  cluster.model.enqueue(stalled("Half"), ({ headers }) => `Sent ${headers.authorization}`);
  const env = { KEY: "meant-for-the-model", PRIVATE: "meant-for-nobody" };
  const first = cluster.spawnIn(
    cluster.home,
    ["run", "One.", "--agent", "agent.json", "--json"],
    env,
  );
  const [, id] = await first.printed(/"message.delta","chatId":"(\w+)"/);
  const watcher = cluster.spawnIn(cluster.home, ["run", "Two.", "--chat", id], env);
  await watcher.printed(/Queued/);

  await useKey("${PRIVATE}");
  // This command has no value for it.
  cluster.spawn("run", "Three.", "--chat", id, "--agent", "agent.json");
  await expect.poll(async () => JSON.stringify(await cluster.events(id))).toContain("${PRIVATE}");
  await cluster.cli("stop", id);
  await watcher.printed(/PRIVATE/);

  // The watcher has had its chance by now. Only a command that is started on this agent may give the value.
  cluster.spawnIn(cluster.home, ["attach", id], { PRIVATE: "given-on-purpose" });
  await watcher.exited;
  expect(watcher.stdout).toBe("Sent Bearer given-on-purpose\n");
});
