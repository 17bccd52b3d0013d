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

export type ChildChats = ReturnType<typeof childChats>;

/** What a chat does to its descendants. Every prompt has the approval mode of the turn that sent it. */
export function childChats(parts: {
  chats: Chats;
  trees: ChatTrees;
  clock: Clock;
  agents?: AgentRegistry;
}) {
  const { chats, trees, clock, agents } = parts;

  /** Returns the child's id. A null `worker` is the source, and none is the parent's place. */
  async function create(
    { chatId, approve, signal }: SourceToolContext,
    options: { definition?: string; worker?: string | null; copy?: boolean; message?: string },
  ): Promise<string> {
    const { definition, worker, copy, message } = options;
    const agent = definition === undefined ? undefined : await registered(definition);
    const origin = definition && registeredOrigin + definition;
    const id = await trees.add(chatId, async () => {
      signal.throwIfAborted();
      return chats.addChild(chatId, {
        agent,
        origin,
        worker,
        copy,
        withSecrets: approve === "all",
      });
    });
    if (message === undefined) return id;
    try {
      signal.throwIfAborted();
      await prompt(id, (chat) => chat.send(message, { approve, ...sentByAgent }));
      return id;
    } catch (cause) {
      const text = `Session ${id} was created, but its first message was not sent. ${messageOf(cause)}`;
      throw new FarhandError(toErrorInfo(cause).code, text, { cause });
    }
  }

  /** `immediate` steers a running turn, unless the text would then act more freely than its sender. */
  async function send(
    { approve }: SourceToolContext,
    target: Member,
    text: string,
    immediacy: "immediate" | "queue",
  ): Promise<{ delivery: "immediate" | "queued" }> {
    if (target.state !== "live") throw disposed(target.id);
    return prompt(target.id, async (chat) => {
      const ahead = chat.turn?.id;
      const options = { approve, ...sentByAgent };
      const turn = await (immediacy === "queue"
        ? chat.send(text, options)
        : chat.steer(text, options));
      return { delivery: ahead === undefined || ahead === turn.id ? "immediate" : "queued" };
    });
  }

  /**
   * Runs `work` on the chat. A disposal marks a chat and then drains it, and this sends and then
   * looks for the mark, so when the two race, one of them ends the turn.
   */
  function prompt<T>(id: string, work: (chat: AgentChat) => Promise<T>): Promise<T> {
    return useChat(chats, id, async (chat) => {
      const sent = await work(chat);
      if ((await trees.get(id, ".")).state === "live") return sent;
      void drain(chat).catch(() => {});
      throw disposed(id);
    });
  }

  /** Stops the current turn. False if it has yet to end, as it will once its worker hears. */
  function interrupt({ id }: Member, signal: AbortSignal): Promise<boolean> {
    return finishesWithin(clock, stopMs, signal, (until) =>
      chats.use(id, (chat) => abortable(chat.abort(), until)),
    );
  }

  /**
   * Ends every turn, running or queued, of a chat and its descendants. Their places are freed only
   * once all have stopped, or disposing would be a way round the limits. False if they have not.
   */
  async function dispose(target: Member, signal: AbortSignal): Promise<boolean> {
    const ids = await trees.advance(target, "live", "stopping");
    const stop = (id: string, until: AbortSignal) =>
      chats.use(id, (chat) => abortable(drain(chat), until)).catch(ignoring("not_found"));
    const stopped = await finishesWithin(clock, stopMs, signal, (until) =>
      Promise.all(ids.map((id) => stop(id, until))),
    );
    if (stopped) await trees.advance(target, "stopping", "disposed");
    return stopped;
  }

  async function registered(name: string): Promise<AgentDefinitionInput> {
    const agent = /^\w[\w.-]{0,63}$/.test(name) ? await agents?.(name) : undefined;
    if (agent) return agent;
    const message = `No agent is registered as ${JSON.stringify(name)}. Leave out the definition to use your own.`;
    throw new FarhandError("not_found", message);
  }

  return { create, send, prompt, interrupt, dispose };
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
