import { isAbsolute } from "node:path";
import type {
  ListSessionsRequest,
  ListSessionsResponse,
  McpServer,
} from "@agentclientprotocol/sdk/unstable";
import { FarhandError } from "@farhand/core";
import { ignoring } from "@farhand/core/support";
import { type ChatOptions, readSettings, workersFor } from "../chat-settings.ts";
import { allWorkers, connect, type Connection } from "../connect.ts";
import { hintForPlace } from "../projects/hints.ts";
import { NewChats } from "../projects/new-chats.ts";
import { type Reports, withProgress } from "../terminal/progress.ts";
import { offeredModels, subscriptionModels } from "./choices.ts";
import type { Editor } from "./editor.ts";
import { listSessions } from "./session-list.ts";
import { type Note, Session } from "./session.ts";

interface OpenRequest {
  /** Left out for a new chat. */
  sessionId?: string;
  cwd: string;
  mcpServers: McpServer[];
}

/** An editor's open sessions, and the source that they share. */
export class Sessions implements AsyncDisposable {
  readonly #options: ChatOptions;
  readonly #open = new Map<string, Session>();
  #connection?: Promise<Connection>;
  /** With no `serve`: the workers that can reach this process. */
  #linked: string[] = [];
  readonly #closed = new AbortController();

  constructor(options: ChatOptions) {
    this.#options = options;
  }

  find(id: string): Session | undefined {
    return this.#open.get(id);
  }

  get(id: string): Session {
    const session = this.find(id);
    if (session) return session;
    throw new FarhandError("not_found", `Session ${id} is not open. Load it first.`);
  }

  /** The options shape only a new chat. Loading one never moves it or changes its agent. */
  async open(request: OpenRequest, editorFor: (id: string) => Editor): Promise<Session> {
    const { sessionId, cwd, mcpServers } = request;
    if (!isAbsolute(cwd))
      throw new FarhandError(
        "invalid_input",
        `The session's cwd, ${cwd}, is not an absolute path.`,
      );
    const source = await this.#connect();
    const { client, standalone, remote, server, secretsOf } = source;
    const settings = { ...(await readSettings(this.#options, false)), sourceCwd: cwd };
    // Until the session is open, only the editor's log can be told anything.
    const notes: Note[] = [];
    const create = ({ onProgress }: Reports) =>
      new NewChats(source, settings, {
        signal: this.#closed.signal,
        onProgress,
        onWarning: (text) => notes.push({ severity: "warning", text }),
        onNote: (text) => notes.push({ severity: "info", text }),
      }).create();
    const [chat, models] = await Promise.all([
      sessionId === undefined ? withProgress("Starting", create) : client.getChat(sessionId),
      offeredModels(client),
    ]);
    this.#closed.signal.throwIfAborted();

    const session = new Session({
      client,
      remote,
      server,
      editor: editorFor(chat.id),
      chat,
      secrets: secretsOf(chat, settings.agent),
      mode: this.#options.approve,
      models,
      cwd,
      mcpServers,
      notes,
      hint: (signal) => hintForPlace(source, settings, chat, signal),
      isLinked: (worker) => !standalone || this.#linked.includes(worker),
    });
    const earlier = this.find(chat.id);
    this.#open.set(chat.id, session);
    await earlier?.[Symbol.asyncDispose]();
    try {
      await session.replay();
    } catch (error) {
      await this.#forget(session);
      throw error;
    }
    subscriptionModels(client, chat)
      .then((more) => session.choices.offer(more))
      .catch(() => {});
    return session;
  }

  async list(request: ListSessionsRequest): Promise<ListSessionsResponse> {
    return listSessions((await this.#connect()).client, this.#options, request);
  }

  /** As the protocol asks, this stops the editor's prompts. A turn from elsewhere goes on. */
  async close(id: string): Promise<void> {
    const session = this.get(id);
    await session.cancelPrompts();
    await this.#forget(session);
  }

  async delete(id: string): Promise<void> {
    if (this.find(id)) await this.close(id);
    const { client } = await this.#connect();
    await client.removeChat(id).catch(ignoring("not_found"));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed.abort(new FarhandError("closed", "The editor has gone."));
    await Promise.all(Array.from(this.#open.values(), (session) => this.#forget(session)));
    await (await this.#connection?.catch(() => undefined))?.[Symbol.asyncDispose]();
  }

  async #forget(session: Session): Promise<void> {
    if (this.find(session.id) === session) this.#open.delete(session.id);
    await session[Symbol.asyncDispose]();
  }

  /** Made at the first need, so that the editor can show what went wrong, and then try again. */
  #connect(): Promise<Connection> {
    const open = async () => {
      const pick = workersFor(await readSettings(this.#options, false), undefined);
      return connect({ ...this.#options, staying: true, creating: true }, async (client) => {
        // Linking to one worker already keeps other commands from linking any, so it links them all.
        return (this.#linked = (await pick(client)).length > 0 ? await allWorkers(client) : []);
      });
    };
    return (this.#connection ??= open().catch((error: unknown) => {
      this.#connection = undefined;
      throw error;
    }));
  }
}
