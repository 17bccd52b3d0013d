import type { AgentChat, Chats } from "@farhand/agent-chat";
import {
  abortable,
  type AgentDefinitionInput,
  type ApprovalMode,
  type Clock,
  FarhandError,
  hasCode,
  messageOf,
  type SourceToolContext,
  toErrorInfo,
} from "@farhand/core";
import type { ChatTrees, Member } from "./chat-trees.ts";
import { within } from "./deadline.ts";

/** Finds a definition that the owner registered. `name` is safe to use as a file's name. */
export type AgentRegistry = (
  name: string,
) => AgentDefinitionInput | undefined | Promise<AgentDefinitionInput | undefined>;

/** A turn cannot end while its worker is away, so a stop waits only this long for that. */
const stopMs = 10_000;

const freedom: Record<ApprovalMode, number> = { none: 0, ask: 1, all: 2 };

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
      // @ts-ignore PENDING
      return this.#chats.addChild(chatId, { agent, worker });
    });
    if (message === undefined) return id;
    try {
      signal.throwIfAborted();
      await this.#chats.use(id, (chat) => chat.send(message, { approve, waitForWorker: true }));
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
  ): Promise<{ delivery: "immediate" | "queued"; note?: string }> {
    if (target.state !== "live") {
      const message = `Session ${target.id} was disposed. Call agent_session_acquire first.`;
      throw new FarhandError("closed", message);
    }
    return this.#chats.use(target.id, async (chat) => {
      const steering = immediacy === "immediate" && chat.busy;
      if (steering && freedom[await this.#modeOf(chat)] <= freedom[approve]) {
        // @ts-ignore PENDING
        await chat.steer(text, { approve });
        return { delivery: "immediate" };
      }
      const delivery = chat.busy ? "queued" : "immediate";
      await chat.send(text, { approve, waitForWorker: true });
      const note =
        "The running turn has a freer approval mode than yours, so this waits behind it.";
      return { delivery, ...(steering && { note }) };
    });
  }

  /** Stops the current turn. False if it has yet to end, as it will once its worker hears. */
  interrupt({ id }: Member, signal: AbortSignal): Promise<boolean> {
    return within(this.#clock, stopMs, signal, (until) =>
      this.#chats.use(id, (chat) => abortable(chat.abort(), until)),
    );
  }

  /**
   * Ends every turn, running or queued, of a chat and its descendants. Their places are freed only
   * once all have stopped, or disposing would be a way round the limits. False if they have not.
   */
  async dispose(target: Member, signal: AbortSignal): Promise<boolean> {
    const ids = await this.#trees.advance(target, "live", "stopping");
    const drain = (id: string, until: AbortSignal) =>
      this.#chats
        .use(id, async (chat) => {
          while (chat.busy) await abortable(chat.abort(), until);
        })
        .catch((error: unknown) => {
          if (!hasCode(error, "not_found")) throw error;
        });
    const stopped = await within(this.#clock, stopMs, signal, (until) =>
      Promise.all(ids.map((id) => drain(id, until))),
    );
    if (stopped) await this.#trees.advance(target, "stopping", "disposed");
    return stopped;
  }

  /** Opens the chat in this source, which takes up its turn, and undoes its disposal. */
  async acquire(target: Member): Promise<void> {
    await this.#chats.use(target.id, () => this.#trees.revive(target));
  }

  async #registered(name: string): Promise<AgentDefinitionInput> {
    const agent = /^\w[\w.-]{0,63}$/.test(name) ? await this.#agents?.(name) : undefined;
    if (agent) return agent;
    const message = `No agent is registered as ${JSON.stringify(name)}. Leave out the definition to use your own.`;
    throw new FarhandError("not_found", message);
  }

  async #modeOf({ id, turn }: AgentChat): Promise<ApprovalMode> {
    if (!turn) return "none";
    const [first] = await this.#chats.readEvents(id, { after: turn.seq - 1, limit: 1 });
    return first?.type === "turn.started" || first?.type === "turn.queued" ? first.approve : "all";
  }
}
