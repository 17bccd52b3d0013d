import { randomUUID } from "node:crypto";
import type { ContentBlock, PlanEntry, Usage } from "@agentclientprotocol/sdk/unstable";
import type { EventOf, StreamEvent, Todo } from "@farhand/core";
import { unseenText } from "@farhand/core/chat";
import { excerpt } from "../terminal/output.ts";
import { describeEnding } from "../terminal/wording.ts";
import { CallCards } from "./call-cards.ts";
import type { Editor } from "./editor.ts";
import { markdownBlock } from "./tool-content.ts";

/** Turns a chat's events, stored or live, into the editor's session updates. */
export class ChatUpdates {
  readonly calls: CallCards;
  /** Where the chat's tools run. A null `worker` is the source. */
  place: { worker: string | null; cwd: string | null } = { worker: null, cwd: null };
  /** The tokens of the latest turn, if its model counted them. */
  usage?: Usage;
  readonly #editor: Editor;
  readonly #replayedSeq: number;
  /** How much of each streaming message has been sent, and as what: a back end may use an id again. */
  readonly #sent = new Map<string, { messageId: string; length: number }>();
  /** An answer is stored before its reasoning, so a replay holds it back for one event. */
  #held?: EventOf<"message.completed">;
  readonly #steers = new Map<string, string>();
  #contextSize?: number;
  #placeTold?: string;
  #titled = false;

  /** `replayedSeq` is the last event of the chat's history. */
  constructor(editor: Editor, replayedSeq: number) {
    this.#replayedSeq = replayedSeq;
    this.#editor = editor;
    this.calls = new CallCards(editor);
  }

  /** `isOwn`: the editor sent this turn's prompt, so it shows that itself, and gets the outcome as its answer. */
  async show(event: StreamEvent, isOwn: boolean): Promise<void> {
    const held = this.#held;
    const message = event.type === "message.completed" ? event : undefined;
    this.#held = message?.kind === "text" && message.seq < this.#replayedSeq ? message : undefined;
    const inOrder = message?.kind === "reasoning" ? [event, held] : [held, event];
    for (const next of inOrder) if (next && next !== this.#held) await this.#show(next, isOwn);
  }

  async #show(event: StreamEvent, isOwn: boolean): Promise<void> {
    const editor = this.#editor;
    switch (event.type) {
      case "chat.defined":
        this.#contextSize = event.definition.model.options?.maxPromptTokens;
        return;
      case "chat.placed":
        this.place = { worker: event.worker, cwd: event.cwd };
        return;
      case "session.opened":
        this.place.cwd = event.cwd;
        return this.#tellPlace();
      case "turn.started":
        return this.#start(event, isOwn);
      case "turn.steered":
        this.#steers.set(event.steerId, event.text);
        return;
      case "steer.taken":
        return this.#user(event.seq, { type: "text", text: this.#steers.get(event.steerId) ?? "" });
      case "message.delta":
        return this.#text(event, event.offset);
      case "message.completed":
        await this.#text(event, 0);
        this.#sent.delete(event.messageId);
        return;
      case "message.discarded":
        if (this.#sent.delete(event.messageId))
          await editor.notice("warning", "That answer broke off, and does not count.");
        return;
      case "tool.started":
        return this.calls.start(event, this.place.cwd);
      case "tool.output":
        return this.calls.append(event.callId, event.text);
      case "tool.backgrounded":
        return this.calls.background(event);
      case "tool.ended":
        return this.calls.end(event);
      case "subagent.started":
        return this.calls.nameSubagent(event);
      case "subagent.ended":
        if (event.error) await editor.notice("warning", `A sub-agent failed: ${event.error}`);
        return;
      case "question.asked":
        return this.#question(event);
      case "todos.changed":
        return editor.update({ sessionUpdate: "plan", entries: event.todos.map(entryOf) });
      case "plan.changed":
        return this.#plan(event.text);
      case "usage.reported":
        return this.#count(event);
      case "notice":
        return editor.notice(event.level, event.text);
      case "turn.suspended":
        return editor.notice("warning", event.reason);
      case "turn.waiting":
        return editor.wait(["approval", "question"].includes(event.reason) ? "" : event.detail);
      case "turn.resumed":
        return editor.wait();
      case "turn.ended":
        return this.#end(event, isOwn);
      default:
    }
  }

  async #start(event: EventOf<"turn.started">, isOwn: boolean): Promise<void> {
    const { seq, compact, attachments = [] } = event;
    const text = compact ? `/compact ${event.text}`.trim() : event.text;
    this.usage = undefined;
    if (!isOwn) {
      await this.#user(seq, { type: "text", text });
      for (const { id, name, mimeType, size } of attachments) {
        const uri = `farhand:attachments/${id}`;
        await this.#user(seq, { type: "resource_link", uri, name, mimeType, size });
      }
    }
    if (this.#titled || !text) return;
    this.#titled = true;
    await this.#editor.update({ sessionUpdate: "session_info_update", title: excerpt(text, 80) });
  }

  async #end(event: EventOf<"turn.ended">, isOwn: boolean): Promise<void> {
    if (!event.unstarted) {
      this.#sent.clear();
      this.#steers.clear();
    }
    await this.#editor.wait();
    // A stopped turn's error says that its worker may still be acting. A prompt's answer has no field for that.
    if (event.status === "aborted" && event.error)
      return this.#editor.notice("warning", describeEnding(event));
    // The editor never saw a prompt that was taken off the queue.
    if (isOwn || event.status === "completed" || (event.unstarted && !event.error)) return;
    await this.#editor.notice(event.status === "aborted" ? "info" : "error", describeEnding(event));
  }

  #user(seq: number, content: ContentBlock): Promise<void> {
    const messageId = `user-${seq}`;
    return this.#editor.update({ sessionUpdate: "user_message_chunk", messageId, content });
  }

  async #text(
    event: EventOf<"message.delta" | "message.completed">,
    offset: number,
  ): Promise<void> {
    const { kind, parentCallId } = event;
    const { messageId = randomUUID(), length: sent = 0 } = this.#sent.get(event.messageId) ?? {};
    const text = unseenText({ offset, text: event.text }, sent);
    if (text === "") return;
    this.#sent.set(event.messageId, { messageId, length: sent + text.length });
    if (parentCallId === undefined) {
      const sessionUpdate = kind === "text" ? "agent_message_chunk" : "agent_thought_chunk";
      await this.#editor.update({ sessionUpdate, messageId, content: { type: "text", text } });
    } else if (kind === "text") {
      await this.calls.append(parentCallId, sent === 0 ? `\n\n${text}` : text);
    }
  }

  /** In an editor with no forms, the question is a message, and the next prompt is its answer. */
  async #question({ seq, question, choices }: EventOf<"question.asked">): Promise<void> {
    if (this.#editor.capabilities.elicitation?.form) return;
    const list = choices.map((choice, index) => `${index + 1}. ${choice}`).join("\n");
    await this.#editor.update({
      sessionUpdate: "agent_message_chunk",
      messageId: `question-${seq}`,
      content: { type: "text", text: `${question}\n\n${list}`.trim() },
    });
  }

  #plan(content: string | null): Promise<void> {
    const editor = this.#editor;
    const planId = "plan";
    if (editor.capabilities.plan) {
      return editor.update(
        content === null
          ? { sessionUpdate: "plan_removed", planId }
          : { sessionUpdate: "plan_update", plan: { type: "markdown", planId, content } },
      );
    }
    if (content === null) return editor.notice("info", "The plan was deleted.");
    return editor.card("The plan has changed.", [markdownBlock(content)], { kind: "think" });
  }

  async #count({ usage, parentCallId }: EventOf<"usage.reported">): Promise<void> {
    const { inputTokens: input, outputTokens: output } = usage;
    if (input === undefined || output === undefined) return;
    const sum = (key: Exclude<keyof Usage, "_meta">, more?: number) =>
      more === undefined ? this.usage?.[key] : (this.usage?.[key] ?? 0) + more;
    this.usage = {
      inputTokens: (this.usage?.inputTokens ?? 0) + input,
      outputTokens: (this.usage?.outputTokens ?? 0) + output,
      totalTokens: (this.usage?.totalTokens ?? 0) + input + output,
      thoughtTokens: sum("thoughtTokens", usage.reasoningTokens),
      cachedReadTokens: sum("cachedReadTokens", usage.cacheReadTokens),
      cachedWriteTokens: sum("cachedWriteTokens", usage.cacheWriteTokens),
    };
    const size = this.#contextSize;
    if (size !== undefined && parentCallId === undefined)
      await this.#editor.update({ sessionUpdate: "usage_update", used: input + output, size });
  }

  /** Says where the tools run, since an editor assumes that the agent works in the editor's directory. */
  async #tellPlace(): Promise<void> {
    const { worker, cwd } = this.place;
    const text = worker === null ? undefined : `Tools run on worker ${worker}, in ${cwd}.`;
    if (text && text !== this.#placeTold) await this.#editor.notice("info", text);
    this.#placeTold = text;
  }
}

function entryOf({ title, status }: Todo): PlanEntry {
  const entry = { content: title, priority: "medium" } as const;
  if (status === "done" || status === "completed") return { ...entry, status: "completed" };
  if (status === "in_progress" || status === "pending") return { ...entry, status };
  return { ...entry, content: `${title} (${status})`, status: "pending" };
}
