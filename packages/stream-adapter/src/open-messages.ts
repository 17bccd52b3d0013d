import { cutReplies, type ReplyCut } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";

/** The call that started a sub-agent. Undefined stands for the main agent. */
type Parent = string | undefined;

interface OpenMessage {
  messageId: string;
  kind: "text" | "reasoning";
  text: string;
  parentCallId: Parent;
}

interface Reply {
  messageId: string;
  content: string;
  toolRequests?: unknown[];
}

/** The runtime puts this in the model's mouth when a filter has left nothing of a reply. */
const standInForFiltered = /^The model returned no content because .* content filtering\.$/;

/** One turn's text and reasoning that have begun, and are not complete yet. */
export class OpenMessages {
  readonly #open = new Map<string, OpenMessage>();
  readonly #completedReasoning = new Set<string>();
  /** Replies that reached the output limit. The runtime may ask the model to go on with them. */
  readonly #unfinished = new Map<Parent, OpenMessage>();

  stream(
    given: string,
    kind: OpenMessage["kind"],
    text: string,
    parentCallId: Parent,
  ): ClientEvent[] {
    if (text === "") return [];
    const messageId = (kind === "text" && this.#unfinished.get(parentCallId)?.messageId) || given;
    const open = this.#open.get(messageId) ?? { messageId, kind, text: "", parentCallId };
    this.#open.set(messageId, open);
    const offset = open.text.length;
    open.text += text;
    return [{ type: "message.delta", messageId, kind, offset, text, parentCallId }];
  }

  completeReasoning(messageId: string, text: string, parentCallId: Parent): ClientEvent[] {
    if (this.#completedReasoning.delete(messageId)) return [];
    return this.#complete({ messageId, kind: "reasoning", text, parentCallId });
  }

  /** A reply that the model goes on with after its output limit stays one message. */
  completeReply(reply: Reply, cut: ReplyCut | undefined, parentCallId: Parent): ClientEvent[] {
    const reasoning = this.#closeReasoning(parentCallId);
    const earlier = this.#unfinished.get(parentCallId);
    const { messageId } = earlier ?? reply;
    const isStandIn = cut === "refused" && standInForFiltered.test(reply.content);
    const text = (earlier?.text ?? "") + (isStandIn ? "" : reply.content);
    const message = { messageId, kind: "text", text, parentCallId } as const;
    if (cut !== "tooLong") {
      this.#unfinished.delete(parentCallId);
      return [...reasoning, ...this.#complete(message, cut && true)];
    }
    this.#unfinished.set(parentCallId, message);
    const unshown = text.slice(this.#open.get(messageId)?.text.length ?? 0);
    return [
      ...reasoning,
      ...(reply.toolRequests?.length
        ? this.leaveUnfinished(parentCallId)
        : this.stream(messageId, "text", unshown, parentCallId)),
    ];
  }

  /** The agent will not go on with a reply that reached the output limit, if it has one. */
  leaveUnfinished(parentCallId: Parent): ClientEvent[] {
    const message = this.#unfinished.get(parentCallId);
    if (!message) return [];
    this.#unfinished.delete(parentCallId);
    return [
      ...this.#complete(message, true),
      { type: "notice", level: "warning", text: cutReplies.tooLong, parentCallId },
    ];
  }

  /** Voids what the agent's latest request has streamed. */
  discard(parentCallId: Parent): ClientEvent[] {
    return [
      ...this.leaveUnfinished(parentCallId),
      ...this.#under(parentCallId).flatMap((open) => this.#complete({ ...open, text: "" })),
    ];
  }

  /** Keeps all open text, as partial. */
  cutOff(): ClientEvent[] {
    return [...this.#open.values()].flatMap((open) => this.#complete(open, true));
  }

  #complete(message: OpenMessage, partial?: true): ClientEvent[] {
    const { messageId, text } = message;
    const streamed = this.#open.delete(messageId);
    if (text !== "") return [{ type: "message.completed", ...message, partial }];
    return streamed ? [{ type: "message.discarded", messageId }] : [];
  }

  /** The runtime closes reasoning after the message that it led to. The log has it before. */
  #closeReasoning(parentCallId: Parent): ClientEvent[] {
    return this.#under(parentCallId)
      .filter(({ kind }) => kind === "reasoning")
      .flatMap((open) => {
        this.#completedReasoning.add(open.messageId);
        return this.#complete(open);
      });
  }

  #under(parentCallId: Parent): OpenMessage[] {
    return [...this.#open.values()].filter((open) => open.parentCallId === parentCallId);
  }
}
