import { execFile } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { FarhandClient } from "@farhand/client";
import { agentFor } from "@farhand/harness";
import { Cluster } from "@farhand/scenarios/support/cluster";
import { against, figure, interleaved, printRow, timed } from "./report.ts";
import type { Stage } from "./stage.ts";

export async function commandLine(stage: Stage): Promise<void> {
  const cluster = stage.use(await Cluster.start());
  await cluster.serve();
  await cluster.addWorker("box");
  const agent = agentFor(stage.modelUrl);
  await writeFile(
    join(cluster.home, "agent.yaml"),
    `kind: prompt\nname: a\nmodel:\n  id: m\n  connection:\n    endpoint: ${stage.modelUrl}\n`,
  );
  const { api } = JSON.parse(await readFile(join(cluster.home, "serve.json"), "utf8")) as {
    api: { url: string; token: string };
  };
  const client = new FarhandClient(api);
  const { id } = await client.createChat({ agent, worker: "box" });

  const command =
    (...args: string[]) =>
    () =>
      timed(async () => {
        const { code, stderr } = await cluster.cli(...args);
        if (code !== 0) throw new Error(stderr);
      });
  const turnOverHttp = (chat: () => Promise<{ id: string; lastSeq: number }>) => () =>
    timed(async () => {
      const { id: chatId, lastSeq } = await chat();
      const events = await client.follow(chatId, lastSeq);
      await client.send(chatId, { text: "text" });
      for await (const event of events) if (event.type === "turn.ended") break;
    });
  const [node = 0, help = 0, runOld = 0, oldTurn = 0, runNew = 0, newTurn = 0] = await interleaved(
    21,
    () => timed(() => promisify(execFile)(process.execPath, ["-e", "0"], { env: {} })),
    command("--help"),
    command("run", "text", "--chat", id),
    turnOverHttp(() => client.getChat(id)),
    command("run", "text", "--agent", "agent.yaml", "--worker", "box"),
    turnOverHttp(() => client.createChat({ agent, worker: "box" })),
  );
  const row = (name: string, ms: number, turn?: number) => {
    const own = ms - (turn ?? 0);
    const beyond = turn === undefined ? "" : ` beyond the turn's ${figure(turn)} over HTTP`;
    printRow(
      name,
      `${figure(own)} ms${beyond}; \`node -e 0\`, ${figure(node)}`,
      against(own / node, "≤", 3),
    );
  };
  row("`farhand --help`", help);
  row("`run --chat`", runOld, oldTurn);
  row("`run --agent`", runNew, newTurn);
}
