import { resolve } from "node:path";
import { text as readText } from "node:stream/consumers";
import type { FarhandClient } from "@farhand/client";
import {
  type AgentDefinition,
  type ApprovalMode,
  type ChatDetail,
  FarhandError,
  hasCode,
  type StreamEvent,
  variablesOf,
} from "@farhand/core";
import { defaultAgent, readAgentFile } from "../agent-file.ts";
import { connect, type StoreOption } from "../connect.ts";
import { type Answerer, askOnTerminal, canAsk, OpenQuestions } from "../terminal/approvals.ts";
import { jsonLine, print, printError, say } from "../terminal/output.ts";
import { TurnPrinter } from "../terminal/turn-printer.ts";

interface WatchOptions extends StoreOption {
  approve: ApprovalMode;
  json?: boolean;
}

interface RunOptions extends WatchOptions {
  agent?: string;
  worker?: string;
  chat?: string;
  cwd?: string;
}

export async function run(prompt: string, options: RunOptions): Promise<void> {
  const text = prompt === "-" ? await readText(process.stdin) : prompt;
  if (text.trim() === "") throw new FarhandError("invalid_input", "The prompt is empty.");
  const origin = options.agent && resolve(options.agent);
  const agent = origin ? await readAgentFile(origin) : undefined;
  const worker = options.worker === "." ? null : options.worker;
  await using source = await connect(options, async (client) => {
    const current = options.chat && (await client.getChat(options.chat)).worker;
    return [worker === undefined ? current : worker].filter((name) => typeof name === "string");
  });
  const { client } = source;

  const before = options.chat === undefined ? undefined : await client.getChat(options.chat);
  // On this machine, a directory is where the user is, not where `serve` was started.
  const here = (worker === undefined ? (before?.worker ?? null) : worker) === null;
  const staying = before?.worker === null && options.cwd === undefined;
  const cwd = here && !staying ? resolve(options.cwd ?? ".") : options.cwd;
  const settings = { origin, worker, cwd, variables: valuesFor(agent ?? before?.definition) };
  const chat = before
    ? await client.updateChat(before.id, { ...settings, agent })
    : await client.createChat({ ...settings, agent: agent ?? defaultAgent });

  const approve = options.approve === "ask" && !canAsk ? "none" : options.approve;
  // An earlier turn's question holds ours up. With a `serve`, its own asker may still be there.
  const answerer =
    source.standalone || approve === "ask" ? answererFor(approve) : leaveOpen(chat.id);
  await watch(
    client,
    before ?? chat,
    answerer,
    options,
    async () => (await client.send(chat.id, { text, approve })).id,
  );
  if (!options.json) say(`Continue with: farhand run --chat ${chat.id} PROMPT`);
}

export async function attach(id: string, options: WatchOptions): Promise<void> {
  await using source = await connect(options, workerOf(id));
  const chat = await source.client.getChat(id);
  const { turn } = chat;
  if (!turn)
    throw new FarhandError(
      "not_found",
      `Chat ${id} has no turn running. \`farhand show ${id}\` prints it.`,
    );
  const answerer =
    options.approve === "ask" && !canAsk ? leaveOpen(id) : answererFor(options.approve);
  await watch(source.client, chat, answerer, options, async () => turn.id);
}

export async function stop(id: string, options: StoreOption): Promise<void> {
  await using source = await connect(options, workerOf(id));
  const { status } = await source.client.getChat(id);
  await source.client.abort(id);
  say(
    status === "running" ? `The turn of chat ${id} has ended.` : `Chat ${id} had no turn running.`,
  );
}

const workerOf = (id: string) => async (client: FarhandClient) => {
  const { worker } = await client.getChat(id);
  return worker === null ? [] : [worker];
};

/** This shell's values, so that an agent works the same with a `serve` as without. */
function valuesFor(definition: AgentDefinition | undefined): Record<string, string> {
  const names = definition ? variablesOf(definition) : [];
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
  );
}

function answererFor(mode: ApprovalMode): Answerer {
  return mode === "ask" ? askOnTerminal : async () => ({ approved: mode === "all" });
}

function leaveOpen(id: string): Answerer {
  return async ({ subject }) => {
    say(`Waiting for approval of: ${subject}\nAnswer it with: farhand attach ${id}`, "yellow");
    return undefined;
  };
}

/** Prints one turn until it ends, and sets the exit code by how. Ctrl-C stops the turn. */
async function watch(
  client: FarhandClient,
  chat: ChatDetail,
  answerer: Answerer,
  { json }: WatchOptions,
  start: () => Promise<string>,
): Promise<void> {
  using cleanup = new DisposableStack();
  const leaving = cleanup.adopt(new AbortController(), (controller) => controller.abort());
  const questions = cleanup.use(
    new OpenQuestions(answerer, (id, answer) => client.answer(chat.id, id, answer)),
  );
  const events = await client.follow(
    chat.id,
    chat.turn ? chat.turn.seq - 1 : chat.lastSeq,
    leaving.signal,
  );
  const turnId = await start();

  let running = false;
  const interrupt = () => {
    if (running) client.abort(chat.id).catch(printError);
    else leaving.abort(new FarhandError("closed", `The prompt stays queued in chat ${chat.id}.`));
  };
  process.once("SIGINT", interrupt);
  cleanup.defer(() => process.off("SIGINT", interrupt));

  const printer = new TurnPrinter();
  const show = (event: StreamEvent) => (json ? print(jsonLine(event)) : printer.show(event));
  try {
    for await (const event of events) {
      const ours = event.turnId === turnId;
      running ||= ours && event.type === "turn.started";
      if (ours || event.turnId === undefined || event.type === "turn.waiting") await show(event);
      questions.follow(event);
      if (!("seq" in event) || event.seq >= chat.lastSeq) questions.ask();
      if (ours && event.type === "turn.ended") {
        process.exitCode = event.status === "completed" ? 0 : 1;
        return;
      }
    }
  } catch (cause) {
    if (!hasCode(cause, "link_down")) throw cause;
    const message = `\`farhand serve\` has gone. A turn on a worker goes on; \`farhand attach ${chat.id}\` picks it up.`;
    throw new FarhandError("link_down", message, { cause });
  }
}
