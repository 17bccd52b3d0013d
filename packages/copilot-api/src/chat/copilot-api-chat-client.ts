import { join, resolve } from "node:path";
import {
  type ChatClient,
  type ChatSession,
  type Clock,
  silentLogger,
  systemClock,
} from "@farhand/core";
import type {
  Capability,
  ClientInfo,
  HeldChat,
  ModelInfo,
  ModelQuery,
  OpenRequest,
} from "@farhand/core/backend";
import { ChatCaches, OpenSessions } from "@farhand/session-fs";
import { type AccountOptions, Accounts } from "../api/account.ts";
import { listModels, verifyModels } from "../api/entitlement.ts";
import { ApiChatSession } from "./api-chat-session.ts";
import type { Owner } from "./loaded-chat.ts";

export interface CopilotApiOptions extends Owner, AccountOptions {
  /** For caches and verdicts. Nothing committed is lost if it is deleted. */
  directory: string;
  /** How often a request that failed for a passing reason is repeated. Default 5. */
  retries?: number;
  /** How long a chat with nothing to do keeps its memory and MCP servers. Default 5 minutes. */
  idleMs?: number;
  clock?: Clock;
}

const capabilities: Capability[] = [
  "steer",
  "resume",
  "exact-history",
  "images",
  "files",
  "compact",
];

/** Runs chats on Copilot's HTTP API, with a tool loop of its own and no runtime process. */
export class CopilotApiChatClient implements ChatClient, AsyncDisposable {
  readonly #boot = crypto.randomUUID();
  readonly #owner: CopilotApiOptions;
  readonly #accounts: Accounts;
  readonly #caches: ChatCaches;
  readonly #sessions: OpenSessions<ApiChatSession>;

  constructor(options: CopilotApiOptions) {
    const { clock = systemClock, logger = silentLogger } = options;
    const directory = resolve(options.directory, "copilot-api");
    this.#owner = { ...options, roots: options.roots?.map((root) => resolve(root)) };
    this.#accounts = new Accounts({ ...options, directory });
    this.#caches = new ChatCaches(join(directory, "chats"));
    this.#sessions = new OpenSessions({ caches: this.#caches, clock, logger });
  }

  get roots(): string[] | undefined {
    return this.#owner.roots;
  }

  async info(): Promise<ClientInfo> {
    return { boot: this.#boot, reattach: false, backends: { "copilot-api": capabilities } };
  }

  open(request: OpenRequest): ChatSession {
    const { clock = systemClock, retries = 5, idleMs = 5 * 60_000 } = this.#owner;
    const { key, setup } = request;
    const account = (signal: AbortSignal) => this.#accounts.of(setup.github, signal);
    const shared = { request, owner: this.#owner, account, clock, retries, idleMs };
    return this.#sessions.open(
      key,
      (place) => new ApiChatSession({ ...shared, ...place, paths: this.#caches.pathsOf(key) }),
    );
  }

  /** `verify` probes each model that has no verdict from the last 24 hours, which may spend quota. */
  async models(
    { github, verify }: Partial<ModelQuery> = {},
    signal?: AbortSignal,
  ): Promise<ModelInfo[]> {
    const account = await this.#accounts.of(github, signal);
    const models = await (verify ? verifyModels : listModels)(account, signal);
    return models.map(({ id, name, verdict }) => ({ id, name, ...(verify && { verdict }) }));
  }

  forget(key: string, placement: number): Promise<void> {
    return this.#sessions.forget(key, placement);
  }

  held(): Promise<HeldChat[]> {
    return this.#sessions.held();
  }

  /** Stops every chat, and the commands that they are running. */
  close(): Promise<void> {
    return this.#sessions.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
