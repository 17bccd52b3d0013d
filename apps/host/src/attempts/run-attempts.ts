import { once } from "node:events";
import { followChat, resend, viewOfCall } from "@farhand/client";
import {
  type ApprovalAnswer,
  type ApprovalMode,
  type ChatDetail,
  type EventOf,
  toErrorInfo,
  type Usage,
} from "@farhand/core";
import type { PromptRequest } from "@farhand/core/api";
import { addUsage, type Ask, describePlace } from "@farhand/core/chat";
import { setupKind } from "@farhand/core/workdirs";
import type { ChatSettings } from "../chat-settings.ts";
import { advice } from "../command-line.ts";
import { type Connection, membersOf } from "../connect.ts";
import { Leaving } from "../leaving.ts";
import type { NewChats } from "../projects/new-chats.ts";
import { jsonLine, print, printError, say } from "../terminal/output.ts";
import { describeCall, describeEnding, sourceAwayNotice } from "../terminal/wording.ts";
import { answerAsk } from "../watch-turn.ts";
import { Board } from "./board.ts";

export interface Outcome {
  chat: ChatDetail;
  number: number;
  worker: string | null;
  ending: Pick<EventOf<"turn.ended">, "status" | "text" | "output" | "error">;
  usage: Usage;
  hadDenial: boolean;
}

export interface Run {
  source: Connection;
  settings: ChatSettings;
  prompt: PromptRequest & { approve: ApprovalMode };
  json: boolean | undefined;
}

/** Makes all of the chats, or none. */
export async function createAttempts(
  { source, settings }: Pick<Run, "source" | "settings">,
  chats: NewChats,
  count: number,
): Promise<ChatDetail[]> {
  const group = crypto.randomUUID();
  const create = (_: unknown, index: number) =>
    chats.create({ attempt: { group, number: index + 1, of: count } });
  // Otherwise the first worker to find this process would get them all.
  const linked = settings.pool && membersOf(source, settings.pool, "all").catch(() => {});
  const results = await Promise.allSettled(Array.from({ length: count }, create));
  await linked;
  const made = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const failure = results.find((result) => result.status === "rejected");
  if (!failure) return made;
  await Promise.allSettled(made.map(({ id }) => source.client.removeChat(id)));
  throw failure.reason;
}

/** Gives each chat the prompt, and shows their turns side by side until all have ended. Ctrl-C stops them all. */
export async function runAttempts(run: Run, chats: ChatDetail[]): Promise<Outcome[]> {
  const { source, settings, prompt, json } = run;
  const { client } = source;
  using leaving = new Leaving(...chats.map(({ id }) => id));
  using board = new Board(chats.length, { quiet: json });
  const turnId = crypto.randomUUID();
  const stop = new AbortController();
  const stopped = once(stop.signal, "abort");
  leaving.handleSignals(() => stop.abort());

  /** What is said of the project itself is the same for every attempt. */
  const told = new Set<string>();
  const isNews = ({ text, turnId: during }: EventOf<"notice">) =>
    during !== undefined || (!told.has(text) && told.add(text));

  /** By the script. The attempts have one snapshot, so one answer to its set-up holds for all. */
  const setupAnswers = new Map<string, ApprovalAnswer>();

  async function put(ask: Ask, chat: ChatDetail, number: number, signal: AbortSignal) {
    const isSetup =
      ask.type === "approval.requested" && ask.kind === setupKind && ask.chatId === chat.id;
    const earlier = isSetup && setupAnswers.get(ask.subject);
    if (earlier) {
      await resend(() => client.answer(chat.id, ask.requestId, earlier), { signal });
      return;
    }
    say(isSetup ? "For every attempt:" : `Attempt ${number} asks:`, "bold");
    const answer = await answerAsk({ client, chat, approve: prompt.approve }, ask, signal);
    if (isSetup && answer) setupAnswers.set(ask.subject, answer);
  }

  async function attempt(chat: ChatDetail, index: number): Promise<Outcome> {
    const number = index + 1;
    const tell: Board["say"] = (text, style) =>
      board.say(text.replace(/^/gm, `[${number}] `), style);
    const onAsk = (ask: Ask, withdrawn: AbortSignal) =>
      board.alone(async () => {
        if (withdrawn.aborted || stop.signal.aborted) return;
        await put(ask, chat, number, withdrawn).catch(
          (error) => withdrawn.aborted || printError(error),
        );
      });
    const secrets = source.secretsOf(chat, settings.agent);
    const { signal } = leaving;
    const events = await followChat(client, chat, { signal, secrets, onAsk });
    const outcome = { chat, number, worker: chat.worker, usage: {}, hadDenial: false };
    tell(`Chat ${chat.id}`);
    try {
      await resend(() => client.send(chat.id, { ...prompt, id: turnId }), { signal });
    } catch (cause) {
      signal.throwIfAborted();
      const ending = { status: "failed", text: "", error: toErrorInfo(cause) } as const;
      tell(describeEnding(ending), "red");
      return { ...outcome, ending };
    }
    void stopped.then(() => client.abort(chat.id, turnId)).catch(printError);

    for await (const event of events) {
      if (event.type === "source.lost" || event.type === "source.found") {
        leaving.noteSource(event.type === "source.lost");
        if (event.type === "source.lost") tell(sourceAwayNotice, "yellow");
        continue;
      }
      if (json) await print(jsonLine(event));
      if (event.type === "chat.placed") outcome.worker = event.worker;
      else if (event.type === "usage.reported") addUsage(outcome.usage, event.usage);
      else if (event.type === "tool.ended") outcome.hadDenial ||= event.status === "denied";
      else if (event.type === "tool.started") tell(`▸ ${describeCall(viewOfCall(event))}`, "cyan");
      else if (event.type === "turn.suspended") tell(event.reason, "yellow");
      else if (event.type === "notice" && isNews(event))
        tell(advice(event.text), event.level === "info" ? "dim" : "yellow");
      else if (event.type === "turn.waiting" && event.reason === "copy") board.wait(event.detail);
      else if (event.type === "turn.waiting" && !["approval", "question"].includes(event.reason))
        tell(`… ${event.detail}`, "yellow");
      else if (event.type === "turn.started") board.wait(undefined);
      else if (event.type === "turn.ended" && event.turnId === turnId) {
        const { status, text, output, error } = event;
        if (status === "completed") tell(`Completed on ${describePlace(outcome.worker)}.`, "green");
        else tell(describeEnding(event), "red");
        return { ...outcome, ending: { status, text, output, error } };
      }
    }
    throw signal.reason;
  }

  const outcomes = await Promise.all(
    chats.map((chat, index) => attempt(chat, index).finally(() => board.ended())),
  );
  await board.settled();
  return outcomes;
}
