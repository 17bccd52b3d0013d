import type { Clock } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import { z } from "zod";
import { failed, failureOf, isPassing } from "./failure.ts";

/** The wire formats, best first. */
const wires = ["/responses", "/v1/messages", "/chat/completions"] as const;
export type Wire = (typeof wires)[number];

export interface CopilotModel {
  /** `copilot/` and then Copilot's own id. */
  id: string;
  name: string;
  vendor?: string;
  wire: Wire;
  contextTokens: number;
  maxPromptTokens: number;
  maxOutputTokens: number;
  vision: boolean;
  structuredOutput: boolean;
  reasoningEffort: boolean;
  /** How many premium requests one turn counts as. */
  multiplier?: number;
}

export const bareId = (id: string): string => id.replace(/^copilot\//, "");

const freshMs = 10 * 60_000;
const retryMs = 30_000;

/** A field of the wrong type counts as left out. */
const lenient = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const tokens = lenient(z.int().positive());
const flag = lenient(z.boolean());

const rowSchema = z.object({
  id: z.string().regex(/^[!-~]{1,200}$/),
  name: lenient(z.string().max(200)),
  vendor: lenient(z.string().max(200)),
  preview: flag,
  model_picker_category: lenient(z.string()),
  policy: lenient(z.object({ state: z.string() })),
  billing: lenient(z.object({ multiplier: z.number() })),
  supported_endpoints: lenient(z.array(z.string())),
  capabilities: z.object({
    type: z.literal("chat"),
    limits: lenient(
      z.object({
        max_context_window_tokens: tokens,
        max_prompt_tokens: tokens,
        max_output_tokens: tokens,
      }),
    ),
    supports: z.object({
      tool_calls: z.literal(true),
      streaming: flag,
      vision: flag,
      structured_outputs: flag,
      reasoning_effort: lenient(z.union([z.literal(true), z.array(z.string()).min(1)])),
    }),
  }),
});

/** `model_picker_enabled` counts for nothing: for some accounts it is false on every row. */
function admit(given: unknown): CopilotModel | undefined {
  const row = rowSchema.safeParse(given).data;
  if (!row || row.policy?.state === "disabled") return undefined;
  if (row.preview && !row.model_picker_category) return undefined;
  const { limits, supports } = row.capabilities;
  const served = row.supported_endpoints?.length ? row.supported_endpoints : ["/chat/completions"];
  const wire = wires.find((path) => served.includes(path));
  if (!wire || supports.streaming === false) return undefined;
  const maxOutputTokens = limits?.max_output_tokens ?? 8192;
  const contextTokens = limits?.max_context_window_tokens ?? 32_768;
  const room = Math.max(contextTokens - maxOutputTokens, Math.ceil(contextTokens / 2));
  return {
    id: `copilot/${row.id}`,
    name: row.name ?? row.id,
    vendor: row.vendor,
    wire,
    contextTokens,
    maxPromptTokens: limits?.max_prompt_tokens ?? room,
    maxOutputTokens,
    vision: supports.vision ?? false,
    structuredOutput: supports.structured_outputs ?? false,
    reasoningEffort: supports.reasoning_effort !== undefined,
    multiplier: row.billing?.multiplier,
  };
}

/** One account's listing. It is fetched once at a time, and outlasts a failure that will pass. */
export class Catalogue {
  readonly #fetch: () => Promise<unknown>;
  readonly #clock: Clock;
  #models?: CopilotModel[];
  #staleAt = 0;
  #refreshing?: Promise<CopilotModel[]>;

  constructor(fetch: () => Promise<unknown>, clock: Clock) {
    this.#fetch = fetch;
    this.#clock = clock;
  }

  async list(signal?: AbortSignal, refresh = false): Promise<CopilotModel[]> {
    if (this.#models && !refresh && this.#clock.now() < this.#staleAt) return this.#models;
    this.#refreshing ??= this.#refresh().finally(() => (this.#refreshing = undefined));
    return abortable(this.#refreshing, signal);
  }

  /** Lists afresh before it gives up, since the model may just have been enabled. */
  async find(id: string, signal?: AbortSignal): Promise<CopilotModel> {
    const isWanted = (model: CopilotModel) => bareId(model.id) === bareId(id);
    const known = this.#models?.some(isWanted) ?? false;
    const models = await this.list(signal, !known);
    const model = models.find(isWanted);
    if (model) return model;
    const ids = models.map((one) => one.id).slice(0, 50);
    const detail = `This account has no model ${id}. It has: ${ids.join(", ") || "none"}.`;
    throw failed({ kind: "permanent", code: "model_not_listed" }, detail);
  }

  async #refresh(): Promise<CopilotModel[]> {
    try {
      const listing = z.object({ data: z.array(z.unknown()) }).safeParse(await this.#fetch()).data;
      if (!listing) throw failed({ kind: "transient" }, "Its list of models makes no sense.");
      const models = listing.data.flatMap((row) => admit(row) ?? []);
      this.#staleAt = this.#clock.now() + freshMs;
      return (this.#models = [...new Map(models.map((model) => [model.id, model])).values()]);
    } catch (error) {
      const failure = failureOf(error);
      if (!isPassing(failure)) this.#models = undefined;
      if (!this.#models) throw error;
      this.#staleAt = this.#clock.now() + (failure?.retryAfterMs ?? retryMs);
      return this.#models;
    }
  }
}
