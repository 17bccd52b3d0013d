import type { AgentChat, Chats, NewChat, SendOptions } from "@farhand/agent-chat";
import { FarhandError, messageOf } from "@farhand/core";
import type { Audit } from "./audit.ts";
import { brokenCommit } from "./database.ts";
import type { Source } from "./machines.ts";
import type { Trace } from "./trace.ts";

const agent = { kind: "prompt", name: "scripted", model: { id: "scripted" } } as const;

export type Place = Omit<NewChat, "agent">;

/** Talks to whichever source is up, as a client of the API would. */
export class User {
  readonly #audit: Audit;
  readonly #trace: Trace;
  readonly #findSource: () => Source | undefined;
  /** The chat objects that it has told to close. */
  readonly #closed: AgentChat[] = [];
  #chats = 0;
  #prompts = 0;
  /** Whether the making or the removal of a chat has failed, which may leave packs for a sweep. */
  hasLooseEnds = false;
  /** Its requests that have not been answered. */
  readonly pending = new Set<{ what: string }>();

  constructor(audit: Audit, trace: Trace, findSource: () => Source | undefined) {
    this.#audit = audit;
    this.#trace = trace;
    this.#findSource = findSource;
  }

  /** The chat may not exist afterwards, if a fault got in the way. */
  async addChat(settings: Place): Promise<string> {
    const id = (10 + this.#chats++).toString(36);
    const add = (chats: Chats) => chats.add({ id, agent, ...settings });
    if (!(await this.ask(`add ${id}`, add))) this.hasLooseEnds = true;
    return id;
  }

  async removeChat(id: string): Promise<void> {
    if (!(await this.ask(`delete ${id}`, (chats) => chats.remove(id, { force: true }))))
      this.hasLooseEnds = true;
  }

  /**
   * Resolves with undefined if the request is refused, if no source is up, or if the source dies
   * first. Any error but a refusal fails the run.
   */
  async ask<T>(what: string, work: (chats: Chats) => Promise<T>): Promise<T | undefined> {
    const source = this.#findSource();
    if (!source) return undefined;
    const { name, killed } = source.process;
    const request = { what };
    this.#trace.add(`the user asks ${name} to ${what}`);
    this.pending.add(request);
    try {
      return await Promise.race([work(source.chats), killed]);
    } catch (error) {
      const isRefusal = error instanceof FarhandError && error.code !== "internal";
      const text = `${name} refuses to ${what}: ${messageOf(error)}`;
      this.#audit.check(isRefusal || error === brokenCommit, `Unexpected: ${text}`);
      this.#trace.add(text);
      return undefined;
    } finally {
      this.pending.delete(request);
    }
  }

  /** As `ask`, of one chat. */
  request<T>(what: string, chatId: string, work: (chat: AgentChat) => Promise<T>) {
    const closed = [...this.#closed];
    return this.ask(`${what} in ${chatId}`, (chats) =>
      chats.use(chatId, (chat) => {
        this.#audit.check(!closed.includes(chat), `The user was given ${chatId} as it closed.`);
        return work(chat);
      }),
    );
  }

  /** Resolves with the status of the prompt's turn, or with undefined if the user never sees that. */
  async prompt(chatId: string, script: string, options: SendOptions & { steer?: true } = {}) {
    const { steer, approve = "all", waitForWorker } = options;
    const id = `p${++this.#prompts}`;
    const what = `${steer ? "steer with" : "run"} ${id} "${script}"`;
    const ended = await this.request(what, chatId, async (chat) => {
      const turn = await chat[steer ? "steer" : "send"](script, { id, approve, waitForWorker });
      this.#audit.accepted(chatId, id);
      if (!steer) this.#audit.numbered(chatId, turn);
      return turn.ended();
    });
    if (ended) this.#audit.shown(ended);
    return ended?.status;
  }

  close(chat: AgentChat): Promise<void> {
    this.#closed.push(chat);
    return chat.close();
  }
}
