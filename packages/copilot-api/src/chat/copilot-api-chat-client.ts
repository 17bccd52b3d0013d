import { resolve } from "node:path";
import { Backend, type BackendOptions, type Chat, type TurnRunner } from "@farhand/backend";
import type { Capability, ModelInfo, ModelQuery } from "@farhand/core/backend";
import { type AccountOptions, Accounts } from "../api/account.ts";
import { listModels, verifyModels } from "../api/entitlement.ts";

export interface CopilotApiOptions
  extends Omit<BackendOptions, "auth">, Omit<AccountOptions, "directory"> {
  /** How often a request that failed for a passing reason is repeated. Default 5. */
  retries?: number;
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
export class CopilotApiChatClient extends Backend {
  readonly #accounts: Accounts;
  readonly #retries: number;

  constructor(options: CopilotApiOptions) {
    super({ name: "copilot-api", capabilities }, options);
    const directory = resolve(options.directory, "copilot-api");
    this.#accounts = new Accounts({ ...options, directory });
    this.#retries = options.retries ?? 5;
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

  protected async load(chat: Chat, signal: AbortSignal): Promise<TurnRunner> {
    // Loaded on first use, so that a machine with no such chat never pays for it.
    const [{ loadChat }, { ApiTurn }] = await Promise.all([
      import("./loaded-chat.ts"),
      import("./api-turn.ts"),
    ]);
    const loaded = await loadChat(chat, signal);
    const account = (until: AbortSignal) => this.#accounts.of(chat.request.setup.github, until);
    return (turn) => new ApiTurn(loaded, turn, { account, retries: this.#retries }).run();
  }
}
