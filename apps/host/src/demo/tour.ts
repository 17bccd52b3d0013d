import { mkdir, mkdtempDisposable, readFile, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { styleText } from "node:util";
import { type EventOf, FarhandError, type StreamEvent } from "@farhand/core";
import {
  agentFor,
  offlineEnvironment,
  startFaultyLink,
  startScriptedModel,
} from "@farhand/harness";
import { type AgentChat, createSource } from "@farhand/kit";
import { SqliteStore } from "@farhand/store-sqlite";
import { print } from "../terminal/output.ts";
import { treeLines } from "../terminal/wording.ts";
import { TurnPrinter } from "../terminal/turn-printer.ts";
import { startWorkerProcess } from "../worker-process.ts";
import { prompts, script } from "./script.ts";

const heading = (text: string) => print(`\n${styleText("bold", text)}\n`);
const remark = (text: string) => print(`${styleText("magenta", text)}\n`);

/** Every part is the real one, but for the model's words. */
export async function demo(): Promise<void> {
  await using scratchDirectory = await mkdtempDisposable(join(tmpdir(), "farhand-demo-"));
  const scratch = await realpath(scratchDirectory.path);
  await using model = await startScriptedModel(script);
  await using store = await SqliteStore.open(join(scratch, "source.db"));
  await using source = await createSource({ store, listen: { port: 0 }, connectMs: 1500 });
  await using link = await startFaultyLink({ target: source.url ?? "" });
  const startWorker = async (name: string) => {
    const home = join(scratch, name);
    const root = join(home, "work");
    await mkdir(root, { recursive: true });
    const worker = await startWorkerProcess(source, {
      name,
      home,
      code: await source.pair(name, { url: link.url }),
      args: ["--root", root, "--env", "DEMO_WORKER"],
      env: { ...offlineEnvironment(home), DEMO_WORKER: name },
    });
    return { ...worker, root };
  };

  await print(
    "This tour is offline, and the model is scripted. The source, the workers, the encrypted\nlink and the Copilot runtime are real.\n",
  );
  await using alpha = await startWorker("alpha");
  await print(`The source is process ${process.pid}. Worker alpha is process ${alpha.pid}.\n`);
  const agent = agentFor(model.url, { tools: [{ kind: "current-session" }] });
  const chat = await source.createChat({ agent, worker: "alpha" });

  await heading("1. One turn, with a tool on each side");
  await runTurn(chat, prompts.tools, "completed");
  await remark(
    `On alpha's disk, mark.txt says: ${(await readFile(join(alpha.root, "mark.txt"), "utf8")).trim()}`,
  );

  await heading("2. The link is cut in the middle of an answer");
  let cuts = 0;
  let streamed = "";
  const { text } = await runTurn(chat, prompts.cut, "completed", (event) => {
    if (event.type !== "message.delta") return;
    streamed += event.text;
    if (streamed.length < 40 * (cuts + 1) || cuts === 3) return;
    cuts++;
    link.cut();
  });
  await remark(
    `The link was cut ${cuts} times. The streamed text ${streamed === text ? "matches" : "DIFFERS FROM"} the stored one.`,
  );

  await heading("3. The worker is killed during a command, and the chat goes on with another");
  await using beta = await startWorker("beta");
  await runTurn(chat, prompts.kill, "interrupted", async (event) => {
    if (event.type === "tool.output") {
      await remark(`kill -9 ${alpha.pid}`);
      await alpha.kill();
    } else if (event.type === "turn.waiting" && event.reason === "worker") {
      await remark(`Moving the chat to worker beta, process ${beta.pid}, whose disk is empty.`);
      await chat.update({ worker: "beta" });
    }
  });
  await runTurn(chat, prompts.moved, "completed");

  await heading("The transcript, from the source's store");
  for (const line of treeLines(await chat.transcript())) await print(`${line}\n`);
}

async function runTurn(
  chat: AgentChat,
  prompt: string,
  expected: EventOf<"turn.ended">["status"],
  onEvent?: (event: StreamEvent) => void | Promise<void>,
): Promise<EventOf<"turn.ended">> {
  await print(`> ${prompt}\n`);
  const printer = new TurnPrinter();
  const turn = await chat.send(prompt, { approve: "all" });
  for await (const event of turn) {
    await printer.show(event);
    await onEvent?.(event);
  }
  const ended = await turn.ended();
  if (ended.status === expected) return ended;
  throw new FarhandError(
    "internal",
    `The tour expected this turn to be ${expected}, but it was ${ended.status}.`,
  );
}
