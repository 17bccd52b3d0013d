import { resolve } from "node:path";
import {
  Backend,
  type BackendOptions,
  type Chat,
  ChatCaches,
  runtimeEnvironment,
  type TurnRunner,
} from "@farhand/backend";
import type { SignIn } from "@farhand/core";
import type { Capability, ModelInfo, ModelQuery } from "@farhand/core/backend";
import { startBundledRuntime } from "./bundled-runtime.ts";
import { CopilotChat } from "./copilot-chat.ts";
import { ModelRoutes } from "./model-routes.ts";
import { RuntimeSupervisor } from "./runtime-supervisor.ts";
import type { SdkFactory } from "./sdk.ts";
import { credentialFor } from "./sign-in.ts";

/** Without `auth`, a chat that brings no sign-in uses the runtime's own. */
export interface CopilotSdkOptions extends BackendOptions {
  sdk?: SdkFactory;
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
export class CopilotSdkChatClient extends Backend {
  readonly #auth?: SignIn;
  readonly #supervisor: RuntimeSupervisor;
  /** A request handler takes all of a runtime's traffic, so the chats that need one get their own. */
  readonly #relayingSupervisor: RuntimeSupervisor;
  readonly #routes = new ModelRoutes();

  constructor(options: CopilotSdkOptions) {
    const caches = new ChatCaches(resolve(options.directory, "chats"));
    super({ name: "github-copilot", capabilities, caches }, options);
    const shared = {
      directory: resolve(options.directory, "runtimes"),
      environment: runtimeEnvironment(process.env, options.env),
      sdk: options.sdk ?? startBundledRuntime,
      clock: this.clock,
      logger: this.logger,
    };
    this.#auth = options.auth;
    this.#supervisor = new RuntimeSupervisor(shared);
    this.#relayingSupervisor = new RuntimeSupervisor({
      ...shared,
      requestHandler: () => this.#routes.handler(),
    });
  }

  /** Starts the runtime now, so that the first chat does not wait for it. */
  async warmUp(): Promise<void> {
    await this.#supervisor.runtime();
    await this.sweep();
  }

  /** Whether this machine has a Copilot sign-in. It starts the runtime. */
  async isSignedIn(): Promise<boolean> {
    return (await this.#supervisor.runtime()).sdk.isSignedIn();
  }

  async models({ github }: Partial<ModelQuery> = {}): Promise<ModelInfo[] | undefined> {
    const runtime = await this.#supervisor.runtime();
    const credential = await credentialFor(runtime, github, this.#auth);
    return runtime.sdk.listModels?.(credential?.token);
  }

  async runtime(): Promise<string> {
    const { sdk } = await this.#supervisor.runtime();
    return `Copilot runtime ${(await sdk.version?.()) ?? ""}`.trim();
  }

  /** Stops every chat, the runtime, and every command that its shell started. */
  override async close(): Promise<void> {
    await super.close();
    await Promise.all([this.#supervisor.close(), this.#relayingSupervisor.close()]);
  }

  protected async load(chat: Chat): Promise<TurnRunner> {
    const relayed = chat.definition.model.connection?.credentials === "source";
    const supervisor = relayed ? this.#relayingSupervisor : this.#supervisor;
    const shared = { supervisor, routes: this.#routes, auth: this.#auth };
    const copilot = chat.resources.use(new CopilotChat(chat, shared));
    return (turn) => copilot.run(turn);
  }
}
