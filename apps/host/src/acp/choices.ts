import type {
  SessionConfigOption,
  SessionConfigSelectOption,
  SessionMode,
} from "@agentclientprotocol/sdk/unstable";
import { type FarhandClient, resend } from "@farhand/client";
import { type ApprovalMode, type ChatDetail, FarhandError, type StreamEvent } from "@farhand/core";
import { usesSignIn } from "@farhand/core/backend";
import { approvalModeSchema } from "@farhand/core/chat";
import { backendOf } from "@farhand/core/definition";
import { parseOrThrow } from "@farhand/core/support";
import type { Editor } from "./editor.ts";

const modes: (SessionMode & { id: ApprovalMode })[] = [
  { id: "ask", name: "Ask", description: "Ask before each call that needs approval" },
  { id: "all", name: "Allow all", description: "Approve every call" },
  { id: "none", name: "Allow none", description: "Deny each call that needs approval" },
];

/** The models to offer beside the chat's own: those of the registered agents. */
export async function offeredModels(client: FarhandClient): Promise<SessionConfigSelectOption[]> {
  return (await client.agents()).flatMap(({ name, model }) =>
    model ? [{ value: model, name: model, description: `The model of the agent ${name}` }] : [],
  );
}

/** The models of the chat's Copilot subscription. Listing them may take seconds, or fail. */
export async function subscriptionModels(
  client: FarhandClient,
  { worker, pool, definition: { model } }: ChatDetail,
): Promise<SessionConfigSelectOption[]> {
  if (!usesSignIn(model) || (pool && worker === null)) return [];
  const [list] = await client.models({ worker: worker ?? undefined, backend: backendOf(model) });
  return list?.models?.map(({ id, name = id }) => ({ value: id, name })) ?? [];
}

interface ChoiceOptions {
  client: FarhandClient;
  editor: Editor;
  chat: ChatDetail;
  mode: ApprovalMode;
  models: SessionConfigSelectOption[];
  closed: AbortSignal;
}

/** What the editor's pickers set: the approval mode and the model. */
export class Choices {
  mode: ApprovalMode;
  model: string;
  readonly #models: Map<string, SessionConfigSelectOption>;
  readonly #options: ChoiceOptions;
  /** The mode of the turn that is running, if one is. */
  #runningMode?: ApprovalMode;

  constructor(options: ChoiceOptions) {
    this.#options = options;
    this.mode = options.mode;
    this.model = options.chat.definition.model.id;
    const own = { value: this.model, name: this.model };
    this.#models = new Map([own, ...options.models].map((model) => [model.value, model]));
  }

  /** The mode is in both `modes` and `configOptions`, since each editor reads only one of them. */
  describe() {
    const configOptions: SessionConfigOption[] = [
      {
        type: "select",
        id: "mode",
        category: "mode",
        name: "Approvals",
        currentValue: this.mode,
        options: modes.map(({ id, ...rest }) => ({ value: id, ...rest })),
      },
      {
        type: "select",
        id: "model",
        category: "model",
        name: "Model",
        currentValue: this.model,
        options: [...this.#models.values()],
      },
    ];
    return { modes: { currentModeId: this.mode, availableModes: modes }, configOptions };
  }

  async set(id: string, value: unknown): Promise<void> {
    const { client, editor, chat, closed } = this.#options;
    if (id === "model" && typeof value === "string") {
      await client.updateChat(chat.id, { model: value });
      return this.#noteModel(value.trim());
    }
    if (id !== "mode")
      throw new FarhandError(
        "invalid_input",
        "The options are mode and model, and each takes a name.",
      );
    const mode = (this.mode = parseOrThrow(approvalModeSchema, value, "The mode"));
    if (mode !== "all") await resend(() => client.tighten(chat.id, mode), { signal: closed });
    await editor.update({ sessionUpdate: "current_mode_update", currentModeId: this.mode });
    await this.#tell();
    // Under `none` the worker decides, and nothing reaches this side.
    if (this.#runningMode === "none" && this.mode !== "none") {
      const text = "The running turn still allows none. The new mode holds from the next prompt.";
      await editor.notice("warning", text);
    }
  }

  async offer(models: SessionConfigSelectOption[]): Promise<void> {
    for (const model of models) this.#models.set(model.value, model);
    if (models.length > 0) await this.#tell();
  }

  async follow(event: StreamEvent): Promise<void> {
    if (event.type === "chat.defined" && !this.#options.editor.replaying)
      await this.#noteModel(event.definition.model.id);
    if (event.type === "turn.started" || event.type === "turn.tightened")
      this.#runningMode = event.approve;
    if (event.type === "turn.ended" && !event.unstarted) this.#runningMode = undefined;
  }

  /** The chat's model is now `id`, whoever changed it. */
  async #noteModel(id: string): Promise<void> {
    if (id === this.model) return;
    this.model = id;
    if (!this.#models.has(id)) this.#models.set(id, { value: id, name: id });
    await this.#tell();
  }

  #tell(): Promise<void> {
    const { configOptions } = this.describe();
    return this.#options.editor.update({ sessionUpdate: "config_option_update", configOptions });
  }
}
