import type { ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { viewOfCall } from "@farhand/client";
import type { EventOf } from "@farhand/core";
import { excerpt } from "../terminal/output.ts";
import type { Editor } from "./editor.ts";
import { cardOfCall, markdownBlock, textBlock } from "./tool-content.ts";

/** An update replaces a call's whole content, so only the end of what is still growing is sent. */
const liveLength = 8192;
const resultLength = 65_536;

interface Card {
  view: ReturnType<typeof cardOfCall> & { toolCallId: string };
  started: EventOf<"tool.started">;
  output: string;
  subagent?: string;
}

/** The calls that are open, as the editor shows them. */
export class CallCards {
  readonly #editor: Editor;
  readonly #open = new Map<string | undefined, Card>();

  constructor(editor: Editor) {
    this.#editor = editor;
  }

  viewOf(callId: string | undefined): Card["view"] | undefined {
    return this.#open.get(callId)?.view;
  }

  start(event: EventOf<"tool.started">, cwd: string | null): Promise<void> {
    // A call's own id is unique only within its turn.
    const view = { ...cardOfCall(event, cwd), toolCallId: `call-${event.seq}` };
    const subagent = this.#open.get(event.parentCallId)?.subagent;
    if (subagent) view.title = `${subagent} › ${view.title}`;
    this.#open.set(event.callId, { view, started: event, output: "" });
    return this.#editor.update({ sessionUpdate: "tool_call", ...view, status: "in_progress" });
  }

  /** The call no longer waits for the user. */
  resume(callId: string | undefined): Promise<void> {
    return this.#change(this.#open.get(callId), { status: "in_progress" });
  }

  nameSubagent({ callId, name }: EventOf<"subagent.started">): void {
    const card = this.#open.get(callId);
    if (card) card.subagent = excerpt(name, 40);
  }

  /** Adds a command's output, or a sub-agent's words. */
  async append(callId: string, text: string): Promise<void> {
    const card = this.#open.get(callId);
    if (!card) return;
    card.output = (card.output + text).slice(-liveLength);
    await this.#change(card, { content: [...card.view.content, blockOf(card, card.output)] });
  }

  /** The card stays in progress, since the call ends only when its command does. */
  async background({ callId, output }: EventOf<"tool.backgrounded">): Promise<void> {
    const card = this.#open.get(callId);
    if (!card) return;
    const title = `${card.view.title} (${viewOfCall({ ...card.started, background: true }).outcome.text})`;
    await this.#change(card, { title });
    if (output && !card.output) await this.append(callId, output);
  }

  async end(event: EventOf<"tool.ended">): Promise<void> {
    const { callId, images = [] } = event;
    const card = this.#open.get(callId);
    if (!card) return;
    this.#open.delete(callId);
    const call = viewOfCall({ ...card.started, result: event });
    const { succeeded, outcome } = call;
    // A background sub-agent's words are all that its card has to show.
    const output = call.output || (card.subagent ? card.output : "");
    const left = output.length - resultLength;
    const shown = left > 0 ? `${output.slice(0, resultLength)}\n… ${left} more characters` : output;
    await this.#change(card, {
      status: succeeded ? "completed" : "failed",
      title: outcome.tone === "good" ? card.view.title : `${card.view.title} (${outcome.text})`,
      content: [
        ...(succeeded ? card.view.content : []),
        ...(shown ? [blockOf(card, shown)] : []),
        ...images.map((image): ToolCallContent => ({
          type: "content",
          content: { type: "image", ...image },
        })),
      ],
    });
  }

  async #change(card: Card | undefined, change: Omit<ToolCallUpdate, "toolCallId">): Promise<void> {
    if (!card) return;
    const { toolCallId } = card.view;
    await this.#editor.update({ sessionUpdate: "tool_call_update", toolCallId, ...change });
  }
}

/** An editor's JSON parser may refuse half a surrogate pair, which a cut can leave. */
function blockOf({ subagent }: Card, text: string): ToolCallContent {
  return (subagent ? markdownBlock : textBlock)(text.toWellFormed());
}
