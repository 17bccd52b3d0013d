import { randomUUID } from "node:crypto";
import type {
  AgentConnection,
  AgentContext,
  ClientCapabilities,
  SessionUpdate,
  ToolCall,
  ToolCallContent,
} from "@agentclientprotocol/sdk/unstable";
import { advice } from "../command-line.ts";
import { excerpt } from "../terminal/output.ts";
import { textBlock } from "./tool-content.ts";

const titleLength = 200;

/** The editor's side of one session. Updates arrive in the order of the calls, which never throw. */
export class Editor {
  readonly peer: AgentContext;
  readonly sessionId: string;
  readonly capabilities: ClientCapabilities;
  /** True until the chat's history has been sent. */
  replaying = true;
  readonly #gone: AbortSignal;
  #wait?: string;

  constructor(connection: AgentConnection, sessionId: string, capabilities: ClientCapabilities) {
    this.peer = connection.client;
    this.#gone = connection.signal;
    this.sessionId = sessionId;
    this.capabilities = capabilities;
  }

  get hasGone(): boolean {
    return this.#gone.aborted;
  }

  /** Resolves once it is written. A write fails only when the editor has gone, which ends the command. */
  update(update: SessionUpdate): Promise<void> {
    return this.peer
      .notify("session/update", { sessionId: this.sessionId, update })
      .catch(() => {});
  }

  /** Sent as a card during a replay, or to an editor that has no notices. */
  notice(severity: "info" | "warning" | "error", words: string): Promise<void> {
    const text = advice(words);
    const title = excerpt(text, titleLength) || severity;
    const description = title === text ? undefined : text;
    if (this.capabilities.session?.notices && !this.replaying)
      return this.update({ sessionUpdate: "notice", severity, title, description });
    const content = description ? [textBlock(description)] : [];
    return this.card(title, content, { status: severity === "error" ? "failed" : "completed" });
  }

  /** Farhand's own words go as a tool call, since a message would pass as the model's. */
  card(title: string, content: ToolCallContent[], rest?: Partial<ToolCall>): Promise<void> {
    return this.update({
      sessionUpdate: "tool_call",
      toolCallId: `farhand-${randomUUID()}`,
      title: `Farhand: ${excerpt(title, titleLength)}`,
      kind: "other",
      status: "completed",
      content,
      ...rest,
    });
  }

  /** Shows what the chat waits for, in place of the last wait. With no `text`, it waits no more. */
  async wait(text?: string): Promise<void> {
    const last = this.#wait;
    const next = (this.#wait = text && `farhand-${randomUUID()}`);
    if (last)
      await this.update({
        sessionUpdate: "tool_call_update",
        toolCallId: last,
        status: "completed",
      });
    if (text) await this.card(text, [], { toolCallId: next, status: "in_progress" });
  }
}
