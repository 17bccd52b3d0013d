import type { ErrorInfo, Json, ToolResult, TurnStatus } from "@farhand/core";
import { cutOf, cutReplies, type ReplyCut } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import { jsonSchema } from "@farhand/core/support";
/** @ts-ignore The SDK is an optional peer. A comment of this form stays in the declarations. */
import type { ExternalToolRequestedEvent, SessionEvent } from "@github/copilot-sdk";
import { agentResultOf, resultOf, shellReportOf } from "./call-results.ts";
import { isDropped } from "./event-kinds.ts";
import { OpenCalls } from "./open-calls.ts";
import { OpenMessages } from "./open-messages.ts";
import { describeSessionError } from "./session-error.ts";

const saidElsewhere = new Set(["model_retry", "file_created", "cancellation"]);

/** The SDK's schema has this kind, but its types leave it out. */
interface RetryEvent {
  type: "assistant.turn_retry";
  agentId?: string;
  data: { reason?: string };
}

/** Of the runtime's debugging trace. It follows the main agent's last message, and alone tells that it was a refusal. */
interface AnswerEvent {
  type: "model.response";
  agentId?: string;
  data: { response?: { refusal?: string | null } };
}

/** Turns the SDK's events for one turn into chat events. It does no I/O and keeps no time. */
export class StreamAdapter {
  readonly #turnId: string;
  readonly #messages = new OpenMessages();
  /** The call that started each sub-agent, by agent id. */
  readonly #parents = new Map<string, string>();
  readonly #calls = new OpenCalls();
  /** What has cut each agent's reply short, by its parent call. That is known before the message. */
  readonly #cuts = new Map<string | undefined, ReplyCut | undefined>();
  #error?: ErrorInfo;

  constructor(turnId: string) {
    this.#turnId = turnId;
  }

  /** The `callId` that chat events use for one of the SDK's tool calls. */
  callId(toolCallId: string, agentId?: string): string {
    return this.#calls.idOf({ toolCallId, agentId });
  }

  /** The same, for the runtime's request to have a custom tool run. Call it once for each. */
  claim({ data, agentId }: ExternalToolRequestedEvent): string {
    return this.#calls.claim({ ...data, agentId }, data.toolName, (data.arguments ?? {}) as Json);
  }

  adapt(event: SessionEvent | RetryEvent | AnswerEvent): ClientEvent[] {
    const { agentId } = event;
    const parentCallId = agentId === undefined ? undefined : this.#parents.get(agentId);
    const notice = (level: "info" | "warning" | "error", text: string): ClientEvent[] => [
      { type: "notice", level, text, parentCallId },
    ];
    const unknown = (): ClientEvent[] => [
      { type: "unknown", kind: event.type, data: storable(event.data ?? null), parentCallId },
    ];
    switch (event.type) {
      case "assistant.message_delta": {
        const { messageId, deltaContent } = event.data;
        return this.#messages.stream(messageId, "text", deltaContent, parentCallId);
      }
      case "assistant.reasoning_delta": {
        const { reasoningId, deltaContent } = event.data;
        return this.#messages.stream(reasoningId, "reasoning", deltaContent, parentCallId);
      }
      case "assistant.message": {
        // An error that the model went on from did not fail the turn.
        const survived = agentId === undefined ? this.#takeError() : undefined;
        const cut = this.#cuts.get(parentCallId);
        this.#cuts.delete(parentCallId);
        const goesOn = agentId !== undefined || Boolean(event.data.toolRequests?.length);
        if (cut === "refused" && !goesOn)
          this.#error = { code: "model_failed", message: cutReplies.refused };
        return [
          ...(survived ? notice("warning", survived.message) : []),
          ...this.#messages.completeReply(event.data, cut, parentCallId),
          ...(cut === "refused" && goesOn ? notice("warning", cutReplies.refused) : []),
        ];
      }
      case "assistant.idle":
      case "user.message":
        return this.#messages.leaveUnfinished(parentCallId);
      case "assistant.reasoning": {
        const { reasoningId, content } = event.data;
        return this.#messages.completeReasoning(reasoningId, content, parentCallId);
      }
      case "model.call_failure": {
        // This comes before the pause, and the retry's own event only after it.
        const { statusCode, errorMessage = "no answer" } = event.data;
        const why = statusCode
          ? ` with HTTP ${statusCode}.`
          : `: ${errorMessage.replace(/^"|"$/g, "")}`;
        const detail = `The model's request failed${why}`;
        return [
          { type: "turn.waiting", reason: "retry", detail, httpStatus: statusCode || undefined },
        ];
      }
      case "assistant.turn_retry": {
        const cause = event.data.reason?.replaceAll("_", " ") ?? "an error";
        const detail = `Asking the model again after: ${cause}.`;
        return [
          ...this.#messages.discard(parentCallId),
          { type: "turn.waiting", reason: "retry", detail },
        ];
      }
      case "assistant.usage": {
        const { inputTokens, outputTokens, reasoningTokens } = event.data;
        this.#cuts.set(parentCallId, cutOf(event.data));
        const model = event.data.responseModel ?? event.data.model;
        // The runtime gives these as 0 when the model said nothing of them.
        const cacheReadTokens = event.data.cacheReadTokens || undefined;
        const cacheWriteTokens = event.data.cacheWriteTokens || undefined;
        const usage = {
          inputTokens,
          outputTokens,
          reasoningTokens,
          cacheReadTokens,
          cacheWriteTokens,
        };
        return [{ type: "usage.reported", model, usage, parentCallId }];
      }
      case "model.response":
        if (event.data?.response?.refusal && agentId === undefined)
          this.#error = { code: "model_failed", message: cutReplies.refused };
        return [];
      case "tool.execution_start": {
        const input = storable(event.data.arguments ?? {});
        const { toolName: name } = event.data;
        const callId = this.#calls.start({ ...event.data, agentId }, name, input);
        const facts = this.#calls.factsOf(name, input);
        return [{ type: "tool.started", callId, name, input, ...facts, parentCallId }];
      }
      case "tool.shell_output":
        return this.#calls.output(this.callId(event.data.toolCallId, agentId), event.data.text);
      case "tool.execution_complete": {
        const callId = this.callId(event.data.toolCallId, agentId);
        return this.#calls.answered(callId, resultOf(event.data), shellReportOf(event.data));
      }
      case "system.notification": {
        const { kind } = event.data;
        if (kind?.type !== "shell_completed" || kind.exitCode === undefined) return unknown();
        return this.shellEnded(kind.shellId, kind.exitCode);
      }
      case "subagent.started": {
        // The event's agent is the new one, so this finds the latest call with that id.
        const callId = this.callId(event.data.toolCallId, agentId);
        if (agentId !== undefined) this.#parents.set(agentId, callId);
        return [{ type: "subagent.started", callId, name: event.data.agentName }];
      }
      case "subagent.completed":
      case "subagent.failed": {
        const callId = parentCallId ?? this.callId(event.data.toolCallId);
        const error = "error" in event.data ? event.data.error : undefined;
        return [
          ...this.#messages.leaveUnfinished(callId),
          { type: "subagent.ended", callId, error },
          ...this.#calls.agentEnded(callId, agentResultOf(event.data)),
        ];
      }
      case "session.info":
        return saidElsewhere.has(event.data.infoType) ? [] : notice("info", event.data.message);
      case "session.warning":
        return notice("warning", event.data.message);
      case "session.compaction_complete":
        return event.data.success
          ? notice("info", "Earlier messages were summarised to fit the model's context.")
          : notice(
              "warning",
              `Summarising earlier messages failed: ${event.data.error ?? "no reason given"}`,
            );
      case "session.truncation":
        return notice("warning", "Earlier messages were left out to fit the model's context.");
      case "session.error":
        if (agentId !== undefined) return notice("error", event.data.message);
        this.#error ??= describeSessionError(event.data);
        return [];
      case "session.idle":
        if (agentId !== undefined) return [];
        return event.data.aborted ? this.end("aborted") : this.idle();
      default:
        return isDropped(event.type) ? [] : unknown();
    }
  }

  /** The ids of the shells whose commands, as far as the events tell, run in the background. */
  get backgroundShells(): string[] {
    return this.#calls.backgroundShells;
  }

  /** For a background command whose end the caller has learnt by asking the runtime. */
  shellEnded(shellId: string, exitCode: number | undefined): ClientEvent[] {
    return this.#calls.shellEnded(shellId, exitCode);
  }

  /** Ends a call for which the runtime will give no result. */
  endCall(callId: string, result: ToolResult): ClientEvent[] {
    return this.#calls.answered(callId, result, {});
  }

  /** Ends a turn that has nothing more to do. */
  idle(): ClientEvent[] {
    return this.#error ? this.end("failed", this.#error) : this.end("completed");
  }

  /** After a crash that the turn survives: closes every open call but those that go on. */
  interruptCalls(except: ReadonlySet<string>, output: string): ClientEvent[] {
    return this.#calls.interrupt(except, output);
  }

  /**
   * Ends the turn, keeping the text that was cut off. `aborted` with no error says that the caller
   * has stopped the background work too, which the SDK's own `abort` does not.
   */
  end(status: TurnStatus, error?: ErrorInfo): ClientEvent[] {
    const partials = this.#messages.cutOff();
    const cause = status === "aborted" && !error ? "stopped" : "unreported";
    const background = this.#calls.endBackground(cause);
    return [
      ...partials,
      ...background,
      { type: "turn.ended", turnId: this.#turnId, status, error },
    ];
  }

  #takeError(): ErrorInfo | undefined {
    const error = this.#error;
    this.#error = undefined;
    return error;
  }
}

/** Past the limits, it could be neither sent nor imported. No source tool takes a string, so that call fails. */
function storable(value: unknown): Json {
  return jsonSchema.safeParse(value).success ? (value as Json) : "(too large to keep)";
}
