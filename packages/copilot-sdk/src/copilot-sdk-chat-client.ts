import { join, resolve } from "node:path";
import {
  type ChatClient,
  type ChatSession,
  type Clock,
  type Logger,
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
import { runtimeEnvironment } from "@farhand/core/support";
import { ChatCaches, OpenSessions } from "@farhand/session-fs";
import { startBundledRuntime } from "./bundled-runtime.ts";
import { CopilotChatSession, type Residence } from "./copilot-chat-session.ts";
import { RuntimeSupervisor } from "./runtime-supervisor.ts";
import type { SdkFactory } from "./sdk.ts";
import type { OwnerSettings } from "./loaded-session.ts";
import { ModelRoutes } from "./model-routes.ts";
import { credentialFor } from "./sign-in.ts";

export interface CopilotSdkOptions extends OwnerSettings {
  /** Where caches of session state are kept. Nothing committed is lost if it is deleted. */
  directory: string;
  /** Variables for the runtime and its shell, beyond the few that are inherited. */
  env?: Record<string, string | undefined>;
  /** How long a chat with nothing to do stays in the runtime's memory. Default 5 minutes. */
  idleMs?: number;
  /** With more chats than this in memory, those with nothing to do leave sooner. Default 100. */
  maxLoadedChats?: number;
  /** How long the cache of a closed chat is kept. Default 7 days. */
  cacheMs?: number;
  sdk?: SdkFactory;
  clock?: Clock;
  logger?: Logger;
}

const capabilities: Capability[] = [
  "steer",
  "resume",
  "exact-history",
  "images",
  "files",
  "compact",
  "plan",
];

/** Runs chats on the GitHub Copilot SDK. One supervised runtime process serves them all. */
export class CopilotSdkChatClient implements ChatClient, AsyncDisposable {
  readonly #options: CopilotSdkOptions;
  readonly #clock: Clock;
  readonly #boot = crypto.randomUUID();
  readonly #supervisor: RuntimeSupervisor;
  /** A request handler takes all of a runtime's traffic, so the chats that need one get their own. */
  readonly #relayingSupervisor: RuntimeSupervisor;
  readonly #routes = new ModelRoutes();
  readonly #caches: ChatCaches;
  readonly #sessions: OpenSessions<CopilotChatSession>;
  /** The loaded sessions with nothing to do, oldest first, each with its timer's cancel. */
  readonly #idle = new Map<CopilotChatSession, () => void>();
  readonly #busy = new Set<CopilotChatSession>();

  constructor(options: CopilotSdkOptions) {
    const { sdk = startBundledRuntime, clock = systemClock, logger = silentLogger } = options;
    this.#options = { ...options, roots: options.roots?.map((root) => resolve(root)) };
    this.#clock = clock;
    this.#caches = new ChatCaches(resolve(options.directory, "chats"));
    this.#sessions = new OpenSessions({
      caches: this.#caches,
      cacheMs: options.cacheMs,
      clock,
      logger,
    });
    const directory = join(resolve(options.directory), "runtimes");
    const environment = runtimeEnvironment(process.env, options.env);
    const shared = { directory, environment, sdk, clock, logger };
    this.#supervisor = new RuntimeSupervisor(shared);
    this.#relayingSupervisor = new RuntimeSupervisor({
      ...shared,
      requestHandler: () => this.#routes.handler(),
    });
  }

  get roots(): string[] | undefined {
    return this.#options.roots;
  }

  /** Starts the runtime now, so that the first chat does not wait for it. */
  async warmUp(): Promise<void> {
    await this.#supervisor.runtime();
    await this.#sessions.sweep();
  }

  /** Whether this machine has a Copilot sign-in. It starts the runtime. */
  async isSignedIn(): Promise<boolean> {
    return (await this.#supervisor.runtime()).sdk.isSignedIn();
  }

  async info(): Promise<ClientInfo> {
    return { boot: this.#boot, reattach: false, backends: { "github-copilot": capabilities } };
  }

  open(request: OpenRequest): ChatSession {
    const relayed = request.setup.definition.model.connection?.credentials === "source";
    return this.#sessions.open(request.key, (place) => {
      const session: CopilotChatSession = new CopilotChatSession({
        ...place,
        request,
        paths: this.#caches.pathsOf(request.key),
        owner: this.#options,
        routes: this.#routes,
        supervisor: relayed ? this.#relayingSupervisor : this.#supervisor,
        clock: this.#clock,
        onResidence: (residence) => this.#track(session, residence),
      });
      return session;
    });
  }

  async models({ github }: Partial<ModelQuery> = {}): Promise<ModelInfo[] | undefined> {
    const runtime = await this.#supervisor.runtime();
    const credential = await credentialFor(runtime, github, this.#options.auth);
    return runtime.sdk.listModels?.(credential?.token);
  }

  async runtime(): Promise<string> {
    const { sdk } = await this.#supervisor.runtime();
    return `Copilot runtime ${(await sdk.version?.()) ?? ""}`.trim();
  }

  held(): Promise<HeldChat[]> {
    return this.#sessions.held();
  }

  forget(key: string, placement: number): Promise<void> {
    return this.#sessions.forget(key, placement);
  }

  /** Stops every chat, the runtime, and every command that its shell started. */
  async close(): Promise<void> {
    await this.#sessions.close();
    await Promise.all([this.#supervisor.close(), this.#relayingSupervisor.close()]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #track(session: CopilotChatSession, residence: Residence): void {
    const { idleMs = 5 * 60_000, maxLoadedChats = 100 } = this.#options;
    this.#idle.get(session)?.();
    this.#idle.delete(session);
    this.#busy.delete(session);
    if (residence === "unloaded") return;
    if (residence === "busy") this.#busy.add(session);
    else
      this.#idle.set(
        session,
        this.#clock.after(idleMs, () => void session.rest()),
      );
    const [oldest] = this.#idle.keys();
    if (oldest && this.#idle.size + this.#busy.size > maxLoadedChats) {
      this.#track(oldest, "unloaded");
      void oldest.rest();
    }
  }
}
