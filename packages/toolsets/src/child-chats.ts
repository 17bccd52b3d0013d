import type { AgentChat, Chats } from "@farhand/agent-chat";
import {
  type AgentDefinitionInput,
  type Clock,
  FarhandError,
  messageOf,
  type SourceToolContext,
  toErrorInfo,
} from "@farhand/core";
import { abortable, ignoring } from "@farhand/core/support";
import type { ChatTrees, Member } from "./chat-trees.ts";
import { finishesWithin } from "./finishes-within.ts";
import { useChat } from "./stored-chats.ts";

/** With a name after it, the `origin` of a child whose definition the owner registered. */
export const registeredOrigin = "registered:";

/** Finds a definition that the owner registered. `name` is safe to use as a file's name. */
export type AgentRegistry = (
  name: string,
) => AgentDefinitionInput | undefined | Promise<AgentDefinitionInput | undefined>;

/** The options of a prompt that no person sends. */
export const sentByAgent = { waitForWorker: true, automatic: true } as const;

/** A turn cannot end while its worker is away, so a stop waits only this long for that. */
const stopMs = 10_000;

/** What a chat does to its descendants. Every prompt has the approval mode of the turn that sent it. */
export class ChildChats {
  readonly #chats: Chats;
  readonly #trees: ChatTrees;
  readonly #clock: Clock;
  readonly #agents: AgentRegistry | undefined;

  constructor(parts: { chats: Chats; trees: ChatTrees; clock: Clock; agents?: AgentRegistry }) {
    this.#chats = parts.chats;
    this.#trees = parts.trees;
    this.#clock = parts.clock;
    this.#agents = parts.agents;
  }

  /** Returns the child's id. A null `worker` is the source, and none is the parent's place. */
  async create(
    { chatId, approve, signal }: SourceToolContext,
    options: { definition?: string; worker?: string | null; message?: string },
  ): Promise<string> {
    const { definition, worker, message } = options;
    const agent = definition === undefined ? undefined : await this.#registered(definition);
    const id = await this.#trees.add(chatId, async () => {
      signal.throwIfAborted();
      return this.#chats.addChild(chatId, {
        agent,
        origin: definition && registeredOrigin + definition,
        worker,
      });
    });
    if (message === undefined) return id;
    try {
      signal.throwIfAborted();
      await this.prompt(id, (chat) => chat.send(message, { approve, ...sentByAgent }));
      return id;
    } catch (cause) {
      const text = `Session ${id} was created, but its first message was not sent. ${messageOf(cause)}`;
      throw new FarhandError(toErrorInfo(cause).code, text, { cause });
    }
  }

  /** `immediate` steers a running turn, unless the text would then act more freely than its sender. */
  async send(
    { approve }: SourceToolContext,
    target: Member,
    text: string,
    immediacy: "immediate" | "queue",
  ): Promise<{ delivery: "immediate" | "queued" }> {
    if (target.state !== "live") throw disposed(target.id);
    return this.prompt(target.id, async (chat) => {
      const ahead = chat.turn?.id;
      const options = { approve, ...sentByAgent };
      const turn = await (immediacy === "queue"
        ? chat.send(text, options)
        : chat.steer(text, options));
      return { delivery: ahead === undefined || ahead === turn.id ? "immediate" : "queued" };
    });
  }

  /**
   * Runs `send` on the chat. A disposal marks a chat and then drains it, and this sends and then
   * looks for the mark, so when the two race, one of them ends the turn.
   */
  prompt<T>(id: string, send: (chat: AgentChat) => Promise<T>): Promise<T> {
    return useChat(this.#chats, id, async (chat) => {
      const sent = await send(chat);
      if ((await this.#trees.get(id, ".")).state === "live") return sent;
      void drain(chat).catch(() => {});
      throw disposed(id);
    });
  }

  /** Stops the current turn. False if it has yet to end, as it will once its worker hears. */
  interrupt({ id }: Member, signal: AbortSignal): Promise<boolean> {
    return finishesWithin(this.#clock, stopMs, signal, (until) =>
      this.#chats.use(id, (chat) => abortable(chat.abort(), until)),
    );
  }

  /**
   * Ends every turn, running or queued, of a chat and its descendants. Their places are freed only
   * once all have stopped, or disposing would be a way round the limits. False if they have not.
   */
  async dispose(target: Member, signal: AbortSignal): Promise<boolean> {
    const ids = await this.#trees.advance(target, "live", "stopping");
    const stop = (id: string, until: AbortSignal) =>
      this.#chats.use(id, (chat) => abortable(drain(chat), until)).catch(ignoring("not_found"));
    const stopped = await finishesWithin(this.#clock, stopMs, signal, (until) =>
      Promise.all(ids.map((id) => stop(id, until))),
    );
    if (stopped) await this.#trees.advance(target, "stopping", "disposed");
    return stopped;
  }

  /** Opens the chat in this source, which takes up its turn, and undoes its disposal. */
  async acquire(target: Member): Promise<void> {
    await useChat(this.#chats, target.id, () => this.#trees.revive(target));
  }

  async #registered(name: string): Promise<AgentDefinitionInput> {
    const agent = /^\w[\w.-]{0,63}$/.test(name) ? await this.#agents?.(name) : undefined;
    if (agent) return agent;
    const message = `No agent is registered as ${JSON.stringify(name)}. Leave out the definition to use your own.`;
    throw new FarhandError("not_found", message);
  }
}

/** The queue goes first, or each of its prompts would start as the turn ahead of it ends. */
async function drain(chat: AgentChat): Promise<void> {
  for (const { id } of await chat.queue()) {
    await chat.removeQueued(id).catch(ignoring("not_found"));
  }
  while (chat.busy) await chat.abort();
}

function disposed(id: string): FarhandError {
  const message = `Session ${id} was disposed. Call agent_session_acquire first.`;
  return new FarhandError("closed", message);
}
