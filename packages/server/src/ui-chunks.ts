import {
  callFacts,
  callOutcome,
  type CallResult,
  callResult,
  type EventOf,
  type StreamEvent,
  type Usage,
} from "@farhand/core";
import { addUsage, unseenText } from "@farhand/core/chat";
import type { UIMessageChunk } from "ai";

/** Farhand runs the calls, so the page's own `onToolCall` must not. */
const hosted = { dynamic: true, providerExecuted: true } as const;

/** One turn's events, as the chunks of one assistant message for the Vercel AI SDK. */
export class UiChunks {
  readonly #streaming = new Map<string, { kind: "text" | "reasoning"; length: number }>();
  /** The calls that have no result, each with what it has printed. */
  readonly #running = new Map<string, string>();
  readonly #starts = new Map<string, EventOf<"tool.started">>();
  readonly #usage: Usage = {};
  /** The message that is alone in the last step, and so can be taken back. */
  #alone?: string;

  of(event: StreamEvent): UIMessageChunk[] {
    switch (event.type) {
      case "message.delta":
      case "message.completed":
        return event.parentCallId === undefined ? this.#say(event) : [];
      case "message.discarded": {
        const chunks = this.#endMessage(event.messageId);
        return this.#alone === event.messageId ? [...chunks, { type: "reset-step" }] : chunks;
      }
      case "tool.started": {
        const { callId, name, input, worker, parentCallId } = event;
        this.#starts.set(callId, event);
        return [
          this.#startCall(callId, name, input, { worker, parentCallId, ...callFacts(event) }),
        ];
      }
      case "tool.output": {
        const sofar = this.#running.get(event.callId);
        if (sofar === undefined) return [];
        return [this.#printed(event.callId, (event.whole ? "" : sofar) + event.text)];
      }
      case "tool.backgrounded": {
        const printed = this.#running.get(event.callId);
        return printed === undefined ? [] : [this.#printed(event.callId, printed || event.output)];
      }
      case "tool.ended": {
        const started = this.#starts.get(event.callId);
        this.#starts.delete(event.callId);
        return started ? this.#endCall(event.callId, callResult(started, event)) : [];
      }
      case "approval.requested": {
        const { requestId: approvalId, callId = "", kind, subject, detail } = event;
        const toolCallId = this.#running.has(callId) ? callId : approvalId;
        const approvalDescriptor = { kind, subject, detail };
        return [
          ...(toolCallId === callId ? [] : [this.#startCall(toolCallId, kind, approvalDescriptor)]),
          { type: "tool-approval-request", approvalId, toolCallId, approvalDescriptor },
        ];
      }
      case "approval.answered": {
        const { requestId: approvalId, approved, feedback: reason } = event;
        return [
          { type: "tool-approval-response", approvalId, approved, reason },
          ...this.#endCall(approvalId, { status: approved ? "succeeded" : "denied", output: "" }),
        ];
      }
      case "turn.waiting":
        return [
          {
            type: "data-waiting",
            data: { reason: event.reason, detail: event.detail },
            transient: true,
          },
        ];
      case "turn.resumed":
        return [{ type: "data-waiting", data: null, transient: true }];
      case "usage.reported":
        addUsage(this.#usage, event.usage);
        return [];
      case "turn.ended":
        return [...this.#endMessages(), ...this.#end(event)];
      default:
        return [];
    }
  }

  /** Ends the stream at an open approval. The SDK sends its answer only once no other call is open. */
  pauseAt({ requestId, callId }: EventOf<"approval.requested">): UIMessageChunk[] {
    const others = [...this.#running.keys()].filter((id) => id !== callId && id !== requestId);
    return [
      ...this.#endMessages(),
      ...others.map((toolCallId) => ({
        type: "tool-output-available" as const,
        toolCallId,
        output: { pending: true },
        ...hosted,
      })),
      { type: "finish", finishReason: "tool-calls" },
    ];
  }

  #say(event: EventOf<"message.delta" | "message.completed">): UIMessageChunk[] {
    const { messageId: id, kind, text } = event;
    const chunks: UIMessageChunk[] = [];
    const message = this.#streaming.get(id) ?? { kind, length: 0 };
    if (!this.#streaming.has(id)) {
      if (text === "") return [];
      // A step of its own would hide an open call from the SDK's search for answered approvals.
      this.#alone = this.#running.size + this.#streaming.size === 0 ? id : undefined;
      if (this.#alone) chunks.push({ type: "start-step" });
      this.#streaming.set(id, message);
      chunks.push({ type: `${kind}-start`, id });
    }
    const delta = unseenText({ offset: 0, ...event }, message.length);
    message.length += delta.length;
    if (delta) chunks.push({ type: `${kind}-delta`, id, delta });
    return event.type === "message.completed" ? [...chunks, ...this.#endMessage(id)] : chunks;
  }

  #endMessage(id: string): UIMessageChunk[] {
    const kind = this.#streaming.get(id)?.kind;
    this.#streaming.delete(id);
    return kind ? [{ type: `${kind}-end`, id }] : [];
  }

  #endMessages(): UIMessageChunk[] {
    return [...this.#streaming.keys()].flatMap((id) => this.#endMessage(id));
  }

  #startCall(
    toolCallId: string,
    toolName: string,
    input: unknown,
    toolMetadata?: Extract<UIMessageChunk, { type: "tool-input-available" }>["toolMetadata"],
  ): UIMessageChunk {
    this.#running.set(toolCallId, "");
    this.#alone = undefined;
    return { type: "tool-input-available", toolCallId, toolName, input, toolMetadata, ...hosted };
  }

  /** Each chunk replaces the output, so only its end is sent. */
  #printed(toolCallId: string, text: string): UIMessageChunk {
    const output = text.slice(-4096);
    this.#running.set(toolCallId, output);
    return { type: "tool-output-available", toolCallId, output, preliminary: true, ...hosted };
  }

  #endCall(toolCallId: string, result: CallResult): UIMessageChunk[] {
    const { status, output, exitCode, cause } = result;
    if (!this.#running.delete(toolCallId)) return [];
    if (status === "succeeded")
      return [{ type: "tool-output-available", toolCallId, output, ...hosted }];
    if (status === "denied") return [{ type: "tool-output-denied", toolCallId }];
    const outcome = exitCode || cause ? `${callOutcome({ result }).text}\n` : "";
    return [{ type: "tool-output-error", toolCallId, errorText: outcome + output, ...hosted }];
  }

  #end({ status, error }: EventOf<"turn.ended">): UIMessageChunk[] {
    const messageMetadata = { status, usage: this.#usage };
    if (status === "completed") return [{ type: "finish", finishReason: "stop", messageMetadata }];
    const errorText = error?.message ?? `The turn was ${status}.`;
    return [
      { type: "message-metadata", messageMetadata },
      status === "aborted" ? { type: "abort" } : { type: "error", errorText },
    ];
  }
}
