import type { PromptCommand } from "@farhand/backend";
import {
  type AgentDefinitionInput,
  type ApprovalMode,
  type ChatSession,
  type CallResult,
  FarhandError,
  fromErrorInfo,
  type Json,
  limits,
  parseAgentDefinition,
  type Usage,
} from "@farhand/core";
import { isImage, type OpenRequest } from "@farhand/core/backend";
import { addUsage } from "@farhand/core/chat";
import { Journal } from "./journal.ts";

export interface CompletionMessage {
  role: "system" | "user" | "assistant";
  content: string;
  /** On the last message. `data` is base64. */
  images?: { mimeType: string; data: string }[];
}

export interface CompletionRequest {
  /** The last one that is not `system` must be the user's. */
  messages: CompletionMessage[];
  /** Default `auto`: the agent's own choice. */
  model?: string;
  /** Default `copilot`. */
  agent?: string;
  connection?: AgentDefinitionInput["model"]["connection"];
  /** Default: the first root, or with no roots a scratch directory. */
  cwd?: string;
  /** Whether the calls that the agent asks about may run. Default `none`. */
  approve?: Exclude<ApprovalMode, "ask">;
  signal?: AbortSignal;
}

/** A call that the agent made by itself. */
export interface ObservedCall extends Pick<CallResult, "status" | "output" | "exitCode"> {
  name: string;
  input: Json;
}

export interface Completion {
  text: string;
  toolCalls: ObservedCall[];
  /** A count that the agent did not report is absent, not zero. */
  usage: Usage;
  /** ACP's stop reason: `end_turn`, `max_tokens`, `max_turn_requests`, `refusal` or `cancelled`. */
  finishReason: string;
  /** What the runtime and Farhand had to say. None of it is in `text`. */
  notices: string[];
}

export type CompletionPart =
  | { type: "text" | "reasoning"; text: string }
  /** The request is being retried, and the last `length` characters of text are void. */
  | { type: "discard"; length: number }
  | { type: "tool-call"; call: ObservedCall }
  | { type: "notice"; text: string }
  | { type: "finish"; completion: Completion };

/** The messages as a chat that has them for its history, and the prompt that follows. */
export function chatFor(request: CompletionRequest, historyLength: number) {
  const { model: id = "auto", agent, connection, approve = "none", cwd = null } = request;
  const system = request.messages.filter(({ role }) => role === "system");
  const earlier = request.messages.filter(({ role }) => role !== "system");
  const last = earlier.pop();
  if (last?.role !== "user")
    throw new FarhandError("invalid_input", "The messages must end with one from the user.");
  const { content: text, images = [] } = last;
  if (text.length > limits.promptLength)
    throw new FarhandError("limit_exceeded", "The last message is over 4 MiB. Shorten it.");
  if (!images.every(isImage))
    throw new FarhandError("invalid_input", "An image must be a PNG, JPEG, GIF or WebP.");

  const journal = new Journal(historyLength);
  const files = earlier.map(({ role, content }) =>
    journal.add({ type: "message", role: role === "user" ? role : "assistant", text: content }),
  );
  const definition = parseAgentDefinition({
    kind: "prompt",
    name: "completion",
    instructions: system.map(({ content }) => content).join("\n\n"),
    model: { provider: "acp", id, agent, connection },
  });
  const chatId = crypto.randomUUID();
  const open: OpenRequest = {
    chatId,
    key: `${chatId}.completion`,
    epoch: 0,
    cursor: { placement: 0, boot: "", n: 0 },
    setup: { definition, sourceTools: [], cwd },
    stored: { sessionId: null, filesAt: null, hasHistory: files.length > 0 },
    readFiles: async function* () {
      yield* files;
    },
  };
  const attachments = images.map((image) => ({
    id: crypto.randomUUID(),
    name: "image",
    size: 0,
    ...image,
  }));
  const prompt: PromptCommand = {
    type: "prompt",
    id: chatId,
    turnId: chatId,
    text,
    approve,
    attachments,
    notes: [],
  };
  return { open, prompt };
}

/** Reads one turn. Text before and after a tool call is one reply, with a blank line between. */
export async function* partsOf(
  session: ChatSession,
  ending: { stopReason?: string },
): AsyncGenerator<CompletionPart> {
  const result: Completion = { text: "", toolCalls: [], usage: {}, finishReason: "", notices: [] };
  const started = new Map<string, Pick<ObservedCall, "name" | "input">>();
  let last = { messageId: "", from: 0 };
  for await (const { events } of session) {
    for (const event of events) {
      if (event.type === "message.delta" && event.parentCallId === undefined) {
        const opens = event.kind === "text" && event.offset === 0;
        if (opens) last = { messageId: event.messageId, from: result.text.length };
        const text = (opens && result.text ? "\n\n" : "") + event.text;
        if (event.kind === "text") result.text += text;
        yield { type: event.kind, text };
      } else if (event.type === "message.discarded" && event.messageId === last.messageId) {
        yield { type: "discard", length: result.text.length - last.from };
        result.text = result.text.slice(0, last.from);
      } else if (event.type === "tool.started") {
        started.set(event.callId, { name: event.name, input: event.input });
      } else if (event.type === "tool.ended") {
        const call = {
          name: "",
          input: null,
          ...started.get(event.callId),
          status: event.status,
          output: event.output,
          ...(event.exitCode !== undefined && { exitCode: event.exitCode }),
        };
        result.toolCalls.push(call);
        yield { type: "tool-call", call };
      } else if (event.type === "usage.reported") {
        addUsage(result.usage, event.usage);
      } else if (event.type === "notice") {
        result.notices.push(event.text);
        yield { type: "notice", text: event.text };
      } else if (event.type === "turn.ended") {
        if (event.error && ending.stopReason !== "refusal") throw fromErrorInfo(event.error);
        if (event.error) {
          result.notices.push(event.error.message);
          yield { type: "notice", text: event.error.message };
        }
        yield {
          type: "finish",
          completion: { ...result, finishReason: ending.stopReason ?? "cancelled" },
        };
        return;
      }
    }
  }
}
