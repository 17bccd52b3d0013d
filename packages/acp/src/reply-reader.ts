import type { Json } from "@farhand/core";
import { cutReplies, type ReplyCut } from "@farhand/core/backend";
import type { ClientEvent } from "@farhand/core/chat";
import { chunkSchema, noticeSchema, planSchema, type Update } from "./wire.ts";

export interface ReaderOptions {
  /** Whether the runtime's own notices come as chunks of the reply, as Copilot's do. */
  inBandNotices: boolean;
  autopilot: boolean;
  emit: (event: ClientEvent) => void;
  /** The call whose sub-agent is speaking, if one is. */
  parentCallId: () => string | undefined;
}

/** Dropped on purpose: they serve an editor's menus, or repeat what Farhand sent. */
const ignored = new Set([
  "available_commands_update",
  "config_option_update",
  "current_mode_update",
  "session_info_update",
  "user_message_chunk",
]);

const noticeLevels = { Error: "error", Warning: "warning", Info: "info" } as const;
const retrying = /\bRetrying\b.{0,40}$/;
/** Copilot says so whenever a call is rejected or a prompt cancelled, whoever did it. */
const cancelledNotice = "Info: Operation cancelled by user";

interface OpenMessage {
  messageId: string;
  kind: "text" | "reasoning";
  text: string;
  parentCallId?: string;
  agentsId?: string;
  /** The model is talking to the runtime, not to the user. */
  aside: boolean;
}

/** Turns the updates of one turn, all but its tool calls, into events. */
export class ReplyReader {
  /** Whether the model has said anything to the user. */
  replied = false;
  /** The runtime's last error, unless the model went on after it. */
  error?: string;
  readonly #options: ReaderOptions;
  #open?: OpenMessage;
  /** What the latest response of the model has had so far. */
  #response = { text: false, tool: false };
  #continuing = false;
  /** Of the latest answer, until it is reported or the model goes on with it. */
  #cut?: { cut: ReplyCut; fromSubagent: boolean };

  constructor(options: ReaderOptions) {
    this.#options = options;
  }

  get openLength(): number {
    return this.#open?.text.length ?? 0;
  }

  read(update: Update): void {
    const { sessionUpdate: kind } = update;
    const { emit } = this.#options;
    if (ignored.has(kind)) return;
    if (kind === "usage_update") return this.#onRequest();
    const isChunk = kind === "agent_message_chunk" || kind === "agent_thought_chunk";
    const chunk = isChunk && chunkSchema.safeParse(update).data;
    const plan = kind === "plan" && planSchema.safeParse(update).data;
    const notice = kind === "notice" && noticeSchema.safeParse(update).data;
    if (chunk) {
      const { text } = chunk.content;
      if (kind === "agent_thought_chunk") this.#append("reasoning", text, chunk.messageId);
      else if (!this.#takeNotice(text)) this.#append("text", text, chunk.messageId);
    } else if (plan) {
      const todos = plan.entries.map(({ content: title, status }, at) => ({
        id: `${at + 1}`,
        title,
        status,
      }));
      emit({ type: "todos.changed", todos });
    } else if (notice) {
      this.#notice(notice.severity, [notice.title, notice.description].filter(Boolean).join(": "));
    } else {
      emit({ type: "unknown", kind: `acp.${kind}`, data: update as Json });
    }
  }

  /** The model has called a tool. Autopilot's `task_complete` is followed by its summary, as text. */
  onToolCall(endsTask: boolean): void {
    this.flush();
    this.error = undefined;
    this.#response.tool = true;
    if (endsTask) this.#continuing = this.replied;
  }

  onCut(cut: ReplyCut, fromSubagent: boolean): void {
    if (!this.#continuing) this.#cut = { cut, fromSubagent };
  }

  onRefusal(text: string, fromSubagent: boolean): void {
    if (!this.#open?.text.endsWith(text)) this.#append("text", text, this.#open?.agentsId);
    this.onCut("refused", fromSubagent);
  }

  /** ACP's stop reason for a prompt whose last answer was cut. The caller must tell the user. */
  takeStopReason(): string | undefined {
    if (!this.#cut || this.#cut.fromSubagent) return undefined;
    const { cut } = this.#cut;
    this.#cut = undefined;
    return cut === "refused" ? "refusal" : "max_tokens";
  }

  /** Ends the open message. */
  flush({ partial }: { partial?: true } = {}): void {
    const cut = this.#cut?.cut;
    this.#cut = undefined;
    this.#complete(cut ? true : partial);
    if (cut) this.#notice("warning", cutReplies[cut]);
  }

  #complete(partial?: true): void {
    if (!this.#open) return;
    const { messageId, kind, text, parentCallId, aside } = this.#open;
    this.#open = undefined;
    this.#options.emit(
      aside
        ? { type: "unknown", kind: "acp.continuation", data: { kind, text } }
        : { type: "message.completed", messageId, kind, text, parentCallId, partial },
    );
  }

  /** Copilot opens each request to the model with a `usage_update`. Others send it at any time. */
  #onRequest(): void {
    const { inBandNotices, autopilot, parentCallId } = this.#options;
    // At its output limit, Copilot asks the model to go on with the same reply.
    if (!inBandNotices || this.#cut?.cut === "tooLong") return;
    this.flush();
    if (parentCallId() !== undefined) return;
    const { text, tool } = this.#response;
    if (text || tool) this.#continuing = autopilot && this.replied && !tool;
    this.#response = { text: false, tool: false };
  }

  #takeNotice(chunk: string): boolean {
    const [, word, text = ""] = /^(Error|Warning|Info): (\S.*)$/s.exec(chunk) ?? [];
    if (!this.#options.inBandNotices || !word) return false;
    const open = this.#open;
    if (chunk === cancelledNotice) return true;
    // Copilot takes a refusal for an empty reply.
    if (this.#cut?.cut === "refused" && text.startsWith("No response was returned")) return true;
    if (retrying.test(text)) {
      if (open && !open.aside)
        this.#options.emit({ type: "message.discarded", messageId: open.messageId });
      this.#open = undefined;
      this.#response.text = false;
      this.#options.emit({ type: "turn.waiting", reason: "retry", detail: text });
      return true;
    }
    // Where a sentence is waiting for its next word, this is that word.
    if (open?.kind === "text" && /[ "'`(]$/.test(open.text)) return false;
    this.#notice(noticeLevels[word as keyof typeof noticeLevels], text);
    return true;
  }

  #notice(level: "info" | "warning" | "error", text: string): void {
    const parentCallId = this.#options.parentCallId();
    if (level === "error") {
      this.flush({ partial: true });
      if (parentCallId === undefined && !this.#continuing) this.error = text;
    }
    this.#options.emit({ type: "notice", level, text, parentCallId });
  }

  #append(kind: OpenMessage["kind"], text: string, agentsId: string | undefined): void {
    if (text === "") return;
    const parentCallId = this.#options.parentCallId();
    if (this.#open?.kind !== kind || this.#open.agentsId !== agentsId) this.flush();
    if (this.#cut?.cut === "tooLong") this.#cut = undefined;
    const aside = this.#continuing;
    const open = (this.#open ??= {
      messageId: crypto.randomUUID(),
      kind,
      text: "",
      parentCallId,
      agentsId,
      aside,
    });
    const { messageId, text: before } = open;
    open.text += text;
    if (kind === "text" && parentCallId === undefined && /\S/.test(text)) {
      this.#response.text = this.replied = true;
      this.error = undefined;
    }
    if (open.aside) return;
    this.#options.emit({
      type: "message.delta",
      messageId,
      kind,
      offset: before.length,
      text,
      parentCallId,
    });
  }
}
