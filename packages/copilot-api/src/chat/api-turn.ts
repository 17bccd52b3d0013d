import type { LanguageModelV4CallOptions as CallOptions } from "@ai-sdk/provider";
import { type Turn, withNotes } from "@farhand/backend";
import { parseInput, type ToolCall } from "@farhand/backend/tools";
import { FarhandError } from "@farhand/core";
import { cutReplies, isImage } from "@farhand/core/backend";
import type { CopilotModel } from "../api/catalogue.ts";
import { failureOf } from "../api/failure.ts";
import type { Gathered } from "../api/gather.ts";
import type { Quota } from "../api/quota.ts";
import type { AssistantEntry, Call, UserEntry } from "./history.ts";
import { entryFor, type LoadedChat } from "./loaded-chat.ts";
import { messagesFor, retell, tokensIn } from "./model-prompt.ts";
import { ModelRequests, type RequestsOptions } from "./model-requests.ts";
import { summarise } from "./summary.ts";
import { systemPrompt } from "./system-prompt.ts";

/** Of the model's prompt. Past it, the chat is summarised. */
const fullShare = 0.85;
const maxCutAnswers = 3;
const lowQuotaPercent = 10;

/** The tool loop of one turn. */
export class ApiTurn {
  readonly #chat: LoadedChat;
  readonly #turn: Turn;
  readonly #requests: ModelRequests;
  /** How many of the history's user messages are this turn's. A summary leaves those as they are. */
  #said = 0;
  /** Read once in each turn, since the project's files may have changed. */
  #instructions?: string;
  #summarised = false;
  #cutAnswers = 0;

  constructor(chat: LoadedChat, turn: Turn, options: RequestsOptions) {
    this.#chat = chat;
    this.#turn = turn;
    this.#requests = new ModelRequests(chat, turn, options);
  }

  async run(): Promise<void> {
    const { prompt, steers, signal, emit } = this.#turn;
    if (prompt.compact) return this.#compact(await this.#requests.model(), prompt.text);
    await this.#say(await entryFor(prompt, this.#chat));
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
    return this.#chat.history.append(entry);
  }

  async #answer(model: CopilotModel): Promise<Gathered> {
    const { history } = this.#chat;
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
    const { definition, history, paths, toolbox } = this.#chat;
    const { outputSchema } = this.#turn.prompt;
    const { reasoningEffort, maxOutputTokens } = definition.model.options ?? {};
    const tools = toolbox.specs.map(({ name, description, inputSchema }) => ({
      type: "function" as const,
      name,
      description,
      inputSchema,
    }));
    this.#instructions ??= await systemPrompt(this.#chat);
    const options: CallOptions = {
      prompt: [
        { role: "system", content: this.#instructions },
        ...messagesFor(history, model, paths.spill),
      ],
      tools,
      reasoning: reasoningEffort,
      maxOutputTokens,
      responseFormat: outputSchema && { type: "json", schema: outputSchema },
    };
    try {
      return await this.#requests.ask(options, true);
    } catch (error) {
      const content = [...this.#requests.shown.keys()]
        .filter(({ type }) => type === "text")
        .map(({ text }) => ({ type: "text" as const, text }));
      if (content.length > 0) await history.append({ type: "assistant", model: model.id, content });
      this.#requests.complete(true);
      throw error;
    }
  }

  /** Records an answer and runs its calls. False if the turn is over. */
  async #act(answer: Gathered, model: CopilotModel): Promise<boolean> {
    const { history, toolbox } = this.#chat;
    const { entry, calls } = this.#entryOf(answer, model);
    const reason = answer.finishReason.unified;
    const isWhole = reason === "stop" || reason === "tool-calls";
    await history.append(entry);
    this.#requests.complete(isWhole ? undefined : true);
    this.#watchQuota(answer);

    if (reason === "length") return this.#goOnAfterCut(answer);
    if (reason === "content-filter") throw new FarhandError("model_failed", cutReplies.refused);
    if (!isWhole) {
      const message = `Copilot stopped the answer (${answer.finishReason.raw?.slice(0, 100) ?? reason}). Send another prompt.`;
      throw new FarhandError("model_failed", message);
    }
    this.#cutAnswers = 0;
    if (calls.length === 0) return this.#turn.steers.length > 0;

    const { endsTurn, clearContext } = await toolbox.run(this.#turn, calls, (callId, result) =>
      history.append({ type: "result", callId, result }),
    );
    if (clearContext === undefined) return !endsTurn;
    await history.append({ type: "restart", text: clearContext, keep: 0 });
    this.#said = 1;
    this.#summarised = false;
    return true;
  }

  #entryOf({ content: parts, usage }: Gathered, model: CopilotModel) {
    const { callIds } = this.#chat.history;
    const calls: ToolCall[] = [];
    const content = parts.flatMap((part): AssistantEntry["content"] => {
      const providerOptions = part.providerMetadata as Call["providerOptions"];
      if (part.type === "text" || part.type === "reasoning")
        return [{ type: part.type, text: part.text, providerOptions }];
      if (part.type !== "tool-call") return [];
      const { toolCallId: given, toolName } = part;
      const isFit = /^.{1,200}$/.test(given) && !callIds.has(given);
      const toolCallId = isFit ? given : `call_${crypto.randomUUID().replaceAll("-", "")}`;
      callIds.add(toolCallId);
      const input = parseInput(part.input);
      calls.push({ callId: toolCallId, name: toolName, input });
      return [{ type: part.type, toolCallId, toolName, input: input ?? {}, providerOptions }];
    });
    const read = usage.inputTokens.total;
    const tokens = read ? read + (usage.outputTokens.total ?? 0) : undefined;
    const entry: AssistantEntry = { type: "assistant", model: model.id, content, tokens };
    return { entry, calls };
  }

  async #goOnAfterCut({ droppedCalls }: Gathered): Promise<boolean> {
    const text = `${cutReplies.tooLong}${droppedCalls ? " Its tool calls did not run." : ""}`;
    if (droppedCalls && ++this.#cutAnswers >= maxCutAnswers)
      throw new FarhandError("model_failed", `${text} Ask for less at a time.`);
    this.#turn.emit({ type: "notice", level: "warning", text });
    if (!droppedCalls) return this.#turn.steers.length > 0;
    await this.#say({ type: "user", text: withNotes("", [`${text} Work in smaller steps.`]) });
    return true;
  }

  #promptTokens({ maxPromptTokens }: CopilotModel): number {
    const { options } = this.#chat.definition.model;
    return Math.min(maxPromptTokens, options?.maxPromptTokens ?? Infinity);
  }

  /** A `hint` is given when the user has asked for it. */
  async #compact(model: CopilotModel, hint?: string): Promise<void> {
    const { prompt, emit } = this.#turn;
    const { history, paths } = this.#chat;
    if (history.entries.length === 0)
      throw new FarhandError("invalid_input", "The chat has nothing to summarise yet.");
    const transcript = history.entries.map((entry) => retell(entry, history, paths.spill));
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
    const quotas = (providerMetadata?.copilot?.quotas ?? []) as Quota[];
    const low = quotas.find((one) => one.entitlement && one.percentRemaining <= lowQuotaPercent);
    if (!low || this.#chat.quotaWarned) return;
    this.#chat.quotaWarned = true;
    const until = low.resetsAt ? ` until ${low.resetsAt.slice(0, 10)}` : "";
    const text = `${low.percentRemaining}% of the Copilot quota (${low.name}) is left${until}.`;
    this.#turn.emit({ type: "notice", level: "warning", text });
  }
}
