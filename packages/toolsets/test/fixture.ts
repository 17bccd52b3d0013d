import { Chats } from "@farhand/agent-chat";
import {
  type AgentDefinitionInput,
  type ApprovalMode,
  BatchQueue,
  type ChatClient,
  FarhandError,
  type Json,
  systemClock,
} from "@farhand/core";
import type { Command } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import { Wakeup } from "@farhand/core/support";
import { MemoryStore } from "@farhand/store-memory";
import { expect } from "vitest";
import { createToolsets, type ToolsetsOptions } from "../src/index.ts";

export const agent: AgentDefinitionInput = { kind: "prompt", name: "lead", model: { id: "none" } };

/** A back end whose turns run until a test ends them. Like a worker, it outlasts a source. */
export class ManualClient implements ChatClient {
  readonly commands: (Command & { chatId: string })[] = [];
  readonly #queues = new Map<string, BatchQueue>();
  readonly #back = new Wakeup();
  #away = false;

  /** While it is away, it cannot be reached and hears no abort. */
  set away(away: boolean) {
    this.#away = away;
    this.#back.wake();
  }

  async info(signal?: AbortSignal) {
    while (this.#away) await this.#back.wait(signal);
    return { boot: "boot", reattach: true };
  }

  open: ChatClient["open"] = ({ chatId, cursor }) => {
    const queue = new BatchQueue(cursor, systemClock);
    this.#queues.set(chatId, queue);
    const close = async () => {
      if (this.#queues.get(chatId) === queue) this.#queues.delete(chatId);
      queue.end();
    };
    return {
      send: (command) => {
        if (this.commands.some(({ id }) => id === command.id)) return;
        this.commands.push({ ...command, chatId });
        const { type, turnId } = command;
        if (type !== "abort") return;
        void this.info().then(() => queue.push({ type: "turn.ended", turnId, status: "aborted" }));
      },
      ack: () => {},
      close,
      [Symbol.asyncDispose]: close,
      [Symbol.asyncIterator]: () => queue[Symbol.asyncIterator](),
    };
  };

  held = async () => [];
  forget = async () => {};

  prompts(chatId: string) {
    return this.commands.flatMap((sent) =>
      sent.chatId === chatId && sent.type === "prompt" ? sent : [],
    );
  }

  /** Reports events, once the chat has been sent a prompt. */
  async say(chatId: string, ...events: ClientEvent[]): Promise<void> {
    await expect.poll(() => this.#queues.has(chatId) && this.prompts(chatId).length > 0).toBe(true);
    this.#queues.get(chatId)?.push(...events);
  }

  /** Ends the chat's latest turn with an answer. */
  async finish(chatId: string, text: string, status: "completed" | "failed" = "completed") {
    const messageId = crypto.randomUUID();
    await this.say(chatId, { type: "message.completed", messageId, kind: "text", text });
    const turnId = this.prompts(chatId).at(-1)?.turnId ?? "";
    await this.say(chatId, { type: "turn.ended", turnId, status });
  }
}

interface Caller {
  from?: string;
  approve?: ApprovalMode;
  signal?: AbortSignal;
}

/** Real chats and toolsets over a store in memory, with one chat, `root`, from which tools are called. */
export async function startSource(
  options: Partial<ToolsetsOptions> & { store?: MemoryStore; client?: ManualClient } = {},
) {
  const { store = new MemoryStore(), client = new ManualClient() } = options;
  const clientFor = (worker: string | null) => {
    if (worker === "unknown") throw new FarhandError("not_found", "No such worker is paired.");
    return client;
  };
  const chats = new Chats({ store, clientFor, resume: options.resume });
  const sets = createToolsets({ chats, records: store, ...options });
  const root = await chats.add({ agent, worker: "one" });
  const { definition } = await chats.get(root);

  function attempt(name: string, input: Json, caller: Caller = {}) {
    const { from = root, approve = "none", signal = new AbortController().signal } = caller;
    const tool = Object.values(sets.toolsets)
      .flat()
      .find((each) => each.name === name);
    if (!tool) throw new Error(`There is no tool ${name}.`);
    const place = { worker: "one", cwd: null, sessionId: null };
    const ids = { chatId: from, turnId: "turn", callId: "call" };
    return tool.call(input, { ...ids, ...place, definition, approve, signal });
  }

  /** The parsed result of a call that must succeed. */
  async function call(name: string, input: Json = {}, caller?: Caller) {
    const { status, output } = await attempt(name, input, caller);
    if (status !== "succeeded") throw new Error(output);
    return JSON.parse(output);
  }

  async function close(): Promise<void> {
    await sets.close();
    await chats.close();
  }

  const child = async (input: Json = {}, caller?: Caller): Promise<string> =>
    (await call("agent_session_create", input, caller)).session_id;
  const parts = { store, client, chats, root, entities: sets.entities, layout: sets.layout };
  return { ...parts, attempt, call, child, close, [Symbol.asyncDispose]: close };
}
