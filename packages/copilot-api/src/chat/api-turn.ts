import type { LanguageModelV4CallOptions as CallOptions } from "@ai-sdk/provider";
import { FarhandError } from "@farhand/core";
import {
  type Command,
  cutReplies,
  isImage,
  type OpenRequest,
  type PromptCommand,
  type TurnAsks,
  withNotes,
} from "@farhand/core/backend";
import { jsonSchema } from "@farhand/core/support";
import { parseJson } from "@farhand/github-auth";
import type { CopilotModel } from "../api/catalogue.ts";
import { failureOf } from "../api/failure.ts";
import type { Gathered } from "../api/gather.ts";
import type { Quota } from "../api/quota.ts";
import type { AssistantEntry, Call, UserEntry } from "./history.ts";
import type { LoadedChat } from "./loaded-chat.ts";
import { messagesFor, retell, tokensIn } from "./model-prompt.ts";
import { ModelRequests, type RequestsOptions } from "./model-requests.ts";
import { summarise } from "./summary.ts";
import { systemPrompt } from "./system-prompt.ts";
import { ToolRound } from "./tool-round.ts";

export interface TurnOptions extends Omit<RequestsOptions, "modelId" | "byPerson"> {
  request: OpenRequest;
  prompt: PromptCommand;
  chat: LoadedChat;
  asks: TurnAsks;
  /** The turn takes them out as it gives them to the model. */
  steers: Extract<Command, { type: "steer" }>[];
}

/** Of the model's prompt. Past it, the chat is summarised. */
const fullShare = 0.85;
const maxCutAnswers = 3;
const lowQuotaPercent = 10;

/** The tool loop of one turn. */
export class ApiTurn {
  readonly #options: TurnOptions;
  readonly #requests: ModelRequests;
  /** How many of the history's user messages are this turn's. A summary leaves those as they are. */
  #said = 0;
  /** Read once in each turn, since the project's files may have changed. */
  #instructions?: string;
  #summarised = false;
  #cutAnswers = 0;

  constructor(options: TurnOptions) {
    const { request, prompt } = options;
    const modelId = request.setup.definition.model.id;
    this.#options = options;
    this.#requests = new ModelRequests({ ...options, modelId, byPerson: !prompt.automatic });
  }

  async run(): Promise<void> {
    const { prompt, chat, steers, signal, emit } = this.#options;
    if (prompt.compact) return this.#compact(await this.#requests.model(), prompt.text);
    await this.#say(await chat.entryFor(prompt));
    const model = await this.#requests.model();
    if (!model.vision && prompt.attachments?.some(isImage))
      throw new FarhandError("unsupported", `${model.id} takes no images. Pick another model.`);

    for (let goOn = true; goOn;) {
      for (let steer; (steer = steers.shift());) {
        await this.#say({ type: "user", text: steer.text });
        emit({ type: "steer.taken", steerId: steer.steerId });
      }
      goOn = await this.#act(await this.#answer(model), model);
      signal.throwIfAborted();
    }
  }

  #say(entry: UserEntry): Promise<void> {
    this.#said++;
    return this.#options.chat.history.append(entry);
  }

  async #answer(model: CopilotModel): Promise<Gathered> {
    const { history } = this.#options.chat;
    const canShrink = () => history.entries.length > this.#said + (this.#summarised ? 1 : 0);
    const isFull = tokensIn(history) > this.#promptTokens(model) * fullShare;
    if (isFull && canShrink()) await this.#compact(model);
    return this.#ask(model).catch(async (error: unknown) => {
      if (failureOf(error)?.kind !== "context_overflow" || !canShrink()) throw error;
      await this.#compact(model);
      return this.#ask(model);
    });
  }

  async #ask(model: CopilotModel): Promise<Gathered> {
    const { request, prompt, chat } = this.#options;
    const { reasoningEffort, maxOutputTokens } = request.setup.definition.model.options ?? {};
    const tools = [...chat.tools.values()].map(({ name, description, inputSchema }) => ({
      type: "function" as const,
      name,
      description,
      inputSchema,
    }));
    this.#instructions ??= await systemPrompt(request.setup.definition, chat.place);
    const options: CallOptions = {
      prompt: [
        { role: "system", content: this.#instructions },
        ...messagesFor(chat.history, model, chat.place.spill),
      ],
      tools,
      reasoning: reasoningEffort,
      maxOutputTokens,
      responseFormat: prompt.outputSchema && { type: "json", schema: prompt.outputSchema },
    };
    try {
      return await this.#requests.ask(options, true);
    } catch (error) {
      const content = [...this.#requests.shown.keys()]
        .filter(({ type }) => type === "text")
        .map(({ text }) => ({ type: "text" as const, text }));
      if (content.length > 0)
        await chat.history.append({ type: "assistant", model: model.id, content });
      this.#requests.complete(true);
      throw error;
    }
  }

  /** Records an answer and runs its calls. False if the turn is over. */
  async #act(answer: Gathered, model: CopilotModel): Promise<boolean> {
    const { prompt, chat, steers } = this.#options;
    const { entry, calls, broken } = this.#entryOf(answer, model);
    const reason = answer.finishReason.unified;
    const isWhole = reason === "stop" || reason === "tool-calls";
    await chat.history.append(entry);
    this.#requests.complete(isWhole ? undefined : true);
    this.#watchQuota(answer);

    if (reason === "length") return this.#goOnAfterCut(answer);
    if (reason === "content-filter") throw new FarhandError("model_failed", cutReplies.refused);
    if (!isWhole) {
      const message = `Copilot stopped the answer (${answer.finishReason.raw?.slice(0, 100) ?? reason}). Send another prompt.`;
      throw new FarhandError("model_failed", message);
    }
    this.#cutAnswers = 0;
    if (calls.length === 0) return steers.length > 0;

    const round = new ToolRound({ ...this.#options, turnId: prompt.turnId });
    const results = await round.run(calls, broken);
    const restart = results.find((result) => result.clearContext !== undefined)?.clearContext;
    if (restart !== undefined) {
      await chat.history.append({ type: "restart", text: restart, keep: 0 });
      this.#said = 1;
      this.#summarised = false;
      return true;
    }
    const isTerminal = (index: number) => chat.tools.get(calls[index]?.toolName ?? "")?.terminal;
    return !results.some(
      ({ status, endsTurn }, index) => endsTurn || (status === "succeeded" && isTerminal(index)),
    );
  }

  #entryOf({ content: parts, usage }: Gathered, model: CopilotModel) {
    const { callIds } = this.#options.chat.history;
    const calls: Call[] = [];
    const broken = new Set<Call>();
    const content = parts.flatMap((part): AssistantEntry["content"] => {
      const providerOptions = part.providerMetadata as Call["providerOptions"];
      if (part.type === "text" || part.type === "reasoning")
        return [{ type: part.type, text: part.text, providerOptions }];
      if (part.type !== "tool-call") return [];
      const { toolCallId: given, toolName } = part;
      const isFit = /^.{1,200}$/.test(given) && !callIds.has(given);
      const toolCallId = isFit ? given : `call_${crypto.randomUUID().replaceAll("-", "")}`;
      callIds.add(toolCallId);
      const json = jsonSchema.safeParse(parseJson(part.input.trim() || "{}")).data;
      const input = json && typeof json === "object" && !Array.isArray(json) ? json : undefined;
      const call = { type: part.type, toolCallId, toolName, input: input ?? {}, providerOptions };
      calls.push(call);
      if (!input) broken.add(call);
      return [call];
    });
    const read = usage.inputTokens.total;
    const tokens = read ? read + (usage.outputTokens.total ?? 0) : undefined;
    const entry: AssistantEntry = { type: "assistant", model: model.id, content, tokens };
    return { entry, calls, broken };
  }

  async #goOnAfterCut({ droppedCalls }: Gathered): Promise<boolean> {
    const text = `${cutReplies.tooLong}${droppedCalls ? " Its tool calls did not run." : ""}`;
    if (droppedCalls && ++this.#cutAnswers >= maxCutAnswers)
      throw new FarhandError("model_failed", `${text} Ask for less at a time.`);
    this.#options.emit({ type: "notice", level: "warning", text });
    if (!droppedCalls) return this.#options.steers.length > 0;
    await this.#say({ type: "user", text: withNotes("", [`${text} Work in smaller steps.`]) });
    return true;
  }

  #promptTokens({ maxPromptTokens }: CopilotModel): number {
    const { options } = this.#options.request.setup.definition.model;
    return Math.min(maxPromptTokens, options?.maxPromptTokens ?? Infinity);
  }

  /** A `hint` is given when the user has asked for it. */
  async #compact(model: CopilotModel, hint?: string): Promise<void> {
    const { prompt, chat, emit } = this.#options;
    const { history, place } = chat;
    if (history.entries.length === 0)
      throw new FarhandError("invalid_input", "The chat has nothing to summarise yet.");
    const transcript = history.entries.map((entry) => retell(entry, history, place.spill));
    const summary = await summarise(
      transcript.join("\n\n"),
      { hint: hint ?? "", promptTokens: this.#promptTokens(model) },
      (options) => this.#requests.ask(options, false),
    );
    const lead = "The chat so far, with any work on the request that follows, in summary:";
    const notes = [lead, summary.replaceAll("</system_", "<\\/system_")];
    const text = withNotes("", prompt.compact ? [...notes, ...prompt.notes] : notes);
    await history.append({ type: "restart", text, keep: this.#said });
    this.#summarised = true;
    const why = prompt.compact ? "" : ", since it no longer fitted the model";
    emit({ type: "notice", level: "info", text: `The chat so far was summarised${why}.` });
  }

  #watchQuota({ providerMetadata }: Gathered): void {
    const { chat, emit } = this.#options;
    const quotas = (providerMetadata?.copilot?.quotas ?? []) as Quota[];
    const low = quotas.find((one) => one.entitlement && one.percentRemaining <= lowQuotaPercent);
    if (!low || chat.quotaWarned) return;
    chat.quotaWarned = true;
    const until = low.resetsAt ? ` until ${low.resetsAt.slice(0, 10)}` : "";
    const text = `${low.percentRemaining}% of the Copilot quota (${low.name}) is left${until}.`;
    emit({ type: "notice", level: "warning", text });
  }
}
