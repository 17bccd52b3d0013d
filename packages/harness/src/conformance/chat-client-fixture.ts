import {
  type AgentDefinitionInput,
  type ChatClient,
  type ChatSession,
  parseAgentDefinition,
} from "@farhand/core";
import type { Batch, Capability, Command, OpenRequest } from "@farhand/core/backend";
import type { ClientEvent, ToolSpec } from "@farhand/core/chat";
import { backendOf } from "@farhand/core/definition";
import { readStoredFiles } from "@farhand/core/store";
import { Wakeup } from "@farhand/core/support";
import { MemoryStore } from "@farhand/store-memory";
import { it } from "vitest";
import type { ScriptedModel } from "../scripted-model.ts";

/** A chat client under test. Disposing of it releases whatever was started for it. */
export interface ChatClientSubject extends AsyncDisposable {
  client: ChatClient;
  /** With no standing script and no requests so far. */
  model: ScriptedModel;
  /** An agent that makes `client` talk to `model`. */
  agent: AgentDefinitionInput;
}

export type OpenChatClient = () => Promise<ChatClientSubject>;

type Prompt = Extract<Command, { type: "prompt" }>;
type Reported<T extends ClientEvent["type"]> = Extract<ClientEvent, { type: T }>;

interface Opening extends Partial<Pick<OpenRequest, "readFiles" | "beforeTool">> {
  agent?: Partial<AgentDefinitionInput>;
  sourceTools?: ToolSpec[];
}

/** Does for one chat what a source does: it commits each batch, and then acknowledges it. */
export class DrivenChat implements AsyncDisposable {
  readonly id = crypto.randomUUID();
  readonly key = `${this.id}.conformance`;
  readonly #subject: ChatClientSubject;
  readonly #store = new MemoryStore();
  readonly #created = this.#store.createChat(this.id, null);
  readonly #stored: OpenRequest["stored"] = { sessionId: null, filesAt: null, hasHistory: false };
  readonly #changed = new Wakeup();
  #session?: ChatSession;
  #stopped?: { reason: unknown };
  placement = 0;
  /** Those of the latest session. */
  batches: Batch[] = [];
  /** Settles as the latest session's iteration does. */
  iteration: Promise<void> = Promise.resolve();

  constructor(subject: ChatClientSubject) {
    this.#subject = subject;
  }

  /** Opens a session at the next placement, from what has been committed. */
  async open({ agent, sourceTools = [], readFiles, beforeTool }: Opening = {}): Promise<this> {
    const { client } = this.#subject;
    await this.#created;
    const { boot } = await client.info();
    const definition = parseAgentDefinition({ ...this.#subject.agent, ...agent });
    this.#session = client.open({
      chatId: this.id,
      key: this.key,
      epoch: 0,
      cursor: { placement: ++this.placement, boot, n: 0 },
      setup: { definition, sourceTools, cwd: null },
      stored: { ...this.#stored },
      beforeTool,
      readFiles: readFiles ?? (() => readStoredFiles(this.#store, this.id)),
    });
    this.batches = [];
    this.#stopped = undefined;
    this.iteration = this.#read(this.#session);
    const stop = (reason: unknown) => {
      this.#stopped = { reason };
      this.#changed.wake();
    };
    this.iteration.then(() => stop(new Error("The session's iteration ended.")), stop);
    return this;
  }

  send(command: Command): void {
    this.#session?.send(command);
  }

  prompt(turnId: string, text: string, notes: string[] = [], rest?: Partial<Prompt>): void {
    this.send({ type: "prompt", id: turnId, turnId, text, approve: "none", notes, ...rest });
  }

  run(turnId: string, text: string, notes?: string[]): Promise<Reported<"turn.ended">> {
    this.prompt(turnId, text, notes);
    return this.ended(turnId);
  }

  ended(turnId: string): Promise<Reported<"turn.ended">> {
    return this.first("turn.ended", (event) => event.turnId === turnId);
  }

  all<T extends ClientEvent["type"]>(type: T): Reported<T>[] {
    return this.batches
      .flatMap(({ events }) => events)
      .filter((event): event is Reported<T> => event.type === type);
  }

  /** Waits until such an event is committed. Rejects if the iteration stops first. */
  async first<T extends ClientEvent["type"]>(
    type: T,
    matches: (event: Reported<T>) => boolean = () => true,
  ): Promise<Reported<T>> {
    while (true) {
      const found = this.all(type).find(matches);
      if (found) return found;
      if (this.#stopped) throw this.#stopped.reason;
      await this.#changed.wait();
    }
  }

  /** From now on, nothing that the session yields is committed. */
  async close(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.close();
    await this.iteration.catch(() => {});
  }

  /** Closes the session and makes the client drop all that it has of the chat. */
  async forget(): Promise<void> {
    await this.close();
    await this.#subject.client.forget(this.key, this.placement + 1);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.forget();
    await this.#store.close();
  }

  async #read(session: ChatSession): Promise<void> {
    for await (const batch of session) {
      if (session !== this.#session) continue;
      const { events, files, cursor } = batch;
      await this.#store.commit(this.id, { id: crypto.randomUUID(), epoch: 0, files });
      if (files.length > 0) this.#stored.filesAt = cursor;
      for (const event of events) {
        if (event.type === "session.opened") this.#stored.sessionId = event.sessionId;
        if (event.type === "turn.ended") this.#stored.hasHistory ||= event.status === "completed";
      }
      session.ack(cursor);
      this.batches.push(batch);
      this.#changed.wake();
    }
  }
}

interface ChatClientFixture {
  client: ChatClient;
  model: ScriptedModel;
  /** Whether the back end declares it. */
  can: (capability: Capability) => boolean;
  /** Not yet open. */
  chat: DrivenChat;
  /** A second chat on the same client. */
  other: DrivenChat;
}

export type ChatClientTest = (
  name: string,
  body: (fixture: ChatClientFixture) => Promise<void>,
) => void;

export function chatClientTest(open: OpenChatClient): ChatClientTest {
  return (name, body) =>
    it(name, async () => {
      await using subject = await open();
      await using chat = new DrivenChat(subject);
      await using other = new DrivenChat(subject);
      const { client, model, agent } = subject;
      const declared = (await client.info()).backends?.[
        backendOf(parseAgentDefinition(agent).model)
      ];
      const can = (capability: Capability) => declared?.includes(capability) ?? true;
      await body({ client, model, can, chat, other });
    });
}
