import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "vitest";
import {
  copilotVariables,
  copilotWorkerArgs,
  exampleAgentPath,
  scriptedAgent,
} from "./support/acp.ts";
import { Cluster } from "./support/cluster.ts";
import { isRunning } from "./support/processes.ts";

const flag = (name, ...args) => [
  "--acp",
  `${name}=${[process.execPath, ...args].map((word) => `"${word}"`).join(" ")}`,
];

test.concurrent("a pool chat on copilot --acp keeps its context on another worker, and a killed worker leaves no agent", async ({
  expect,
}) => {
  await using cluster = await Cluster.start();
  const { model } = cluster;
  await cluster.writeAgent({
    model: { provider: "acp", id: "scripted", connection: { endpoint: model.url } },
  });
  await cluster.serve();
  const first = await cluster.addWorker("first", copilotWorkerArgs, copilotVariables);
  model.enqueue(
    {
      toolCalls: [{ name: "bash", input: { command: "echo teal > colour", description: "Save" } }],
    },
    "Saved.",
  );
  const saved = cluster.spawn(
    "run",
    "Save my colour.",
    "--pool",
    "*",
    "--agent",
    "agent.json",
    "--approve",
    "all",
    "--json",
  );
  expect(await saved.exited).toBe(0);
  expect(await readFile(join(first.root, "colour"), "utf8")).toBe("teal\n");

  const [, pid] = await first.process.printed(/ACP agent started.*pid=(\d+)/);
  await first.process.kill();
  await expect.poll(() => isRunning(Number(pid))).toBe(false);

  await cluster.addWorker("second", copilotWorkerArgs, copilotVariables);
  model.enqueue("Teal.");
  const moved = await cluster.cli(
    "run",
    "Which?",
    "--chat",
    saved.lines.at(-1).chatId,
    "--worker",
    "second",
  );
  expect(moved.code).toBe(0);
  expect(moved.stdout + moved.stderr).toContain("as text");
  expect(model.requests.at(-1).prompt).toMatch(
    /Save my colour.*echo teal.*Saved\..*moved from.*Which\?/s,
  );
});

test.concurrent("the ACP SDK's example agent completes a turn on a worker, which refuses it a pool chat and runs no other", async ({
  expect,
}) => {
  await using cluster = await Cluster.start();
  await cluster.writeAgent({ model: { provider: "acp", agent: "example", id: "auto" } });
  await cluster.serve();
  await cluster.addWorker("box", flag("example", exampleAgentPath));
  const turn = cluster.run("Hello.", "box", "--approve", "all");
  expect(await turn.exited).toBe(0);
  // It asks to edit a file that is outside the worker's root.
  expect(
    turn.lines.filter(({ type }) => type === "tool.ended").map(({ status }) => status),
  ).toEqual(["succeeded", "denied"]);
  expect(turn.lines.at(-1).text).toContain("skip the configuration update");

  const unnamed = { provider: "acp", id: "auto" };
  await writeFile(
    join(cluster.home, "unnamed.json"),
    JSON.stringify({ kind: "prompt", name: "a", model: unnamed }),
  );
  const refused = await cluster.cli("run", "Hello.", "--worker", "box", "--agent", "unnamed.json");
  expect(refused.stderr).toContain("--acp copilot");
  const pooled = await cluster.cli("run", "Hello.", "--pool", "*", "--agent", "agent.json");
  expect(pooled.stderr).toContain("cannot hold it to a pool");
});

test.concurrent("a source runs the agents of its own acp-agents file", async ({ expect }) => {
  await using cluster = await Cluster.start();
  await cluster.writeAgent({ model: { provider: "acp", agent: "mine", id: "auto" } });
  await writeFile(
    join(cluster.home, "acp-agents.yaml"),
    `# Mine\r\nmine: ${JSON.stringify(scriptedAgent())}\r\n`,
  );
  expect((await cluster.cli("run", "echo", "--agent", "agent.json")).stdout).toContain("echo");
});
