import { type Call, type FollowedEvent, viewOfCall } from "@farhand/client";
import type { EventOf } from "@farhand/core";
import { unseenText } from "@farhand/core/chat";
import { advice } from "../command-line.ts";
import { doctorHint } from "./doctor-hint.ts";
import { excerpt, inert, print, readable, say } from "./output.ts";
import {
  describeCall,
  describeEnding,
  describeOutcome,
  describeTodo,
  sourceAwayNotice,
} from "./wording.ts";

/** Shows a turn as it runs: the assistant's words on standard output, and all else on standard error. */
export class TurnPrinter {
  /** How much of each message is on the screen. */
  readonly #printed = new Map<string, number>();
  readonly #calls = new Map<string, Call>();
  #midLine = false;
  #away = false;
  readonly #behind: boolean;
  /** How far the chat's copy has come, while the turn waits for that. */
  copying?: string;

  /** `behind`: the chat had a turn already. */
  constructor(behind = false) {
    this.#behind = behind;
  }

  /** A word for what the turn is doing. Undefined while a line of the answer is unfinished. */
  get activity(): string | undefined {
    if (this.#midLine && process.stdout.isTTY) return undefined;
    if (this.#away) return "Waiting";
    return this.#calls.size > 0 ? "Running" : this.#printed.size > 0 ? "Writing" : "Working";
  }

  async show(event: FollowedEvent): Promise<void> {
    const isCopying = event.type === "turn.waiting" && event.reason === "copy";
    this.copying = isCopying ? event.detail : undefined;
    switch (event.type) {
      case "source.lost":
        this.#away = true;
        return this.#aside(`… ${sourceAwayNotice}`, "yellow");
      case "message.delta":
        // What has gone into a pipe cannot be taken back if the model's request is retried.
        if (process.stdout.isTTY) await this.#text(event, event.offset);
        return;
      case "message.completed":
        await this.#text(event, 0);
        this.#printed.delete(event.messageId);
        return this.#endLine();
      case "message.discarded":
        if (this.#printed.delete(event.messageId))
          await this.#aside("(that answer broke off, and does not count)");
        return;
      case "tool.started":
        this.#calls.set(event.callId, event);
        return this.#aside(
          `${event.parentCallId ? "  " : ""}▸ ${describeCall(viewOfCall(event))}`,
          "cyan",
        );
      case "tool.backgrounded":
      case "tool.ended":
        return this.#outcome(event);
      case "tool.output":
        // A pipe or a log gets the result's first line only.
        return process.stderr.isTTY
          ? this.#aside(readable(event.text).trimEnd().replace(/^/gm, "  │ "))
          : undefined;
      case "steer.taken":
        return this.#aside("The model has your message.");
      case "plan.changed":
        return this.#aside(
          event.text === null ? "The plan was deleted." : `Plan: ${excerpt(event.text)}`,
        );
      case "todos.changed":
        return this.#aside(event.todos.map(describeTodo).join("\n") || "No todos.");
      case "turn.queued":
        return this.#behind ? this.#aside("Queued behind the chat's running turn.") : undefined;
      case "turn.suspended":
        return this.#aside(event.reason, "yellow");
      case "turn.waiting":
        if (isCopying || event.reason === "approval" || event.reason === "question") return;
        this.#away = event.reason === "worker" || event.reason === "store";
        return this.#aside(`… ${event.detail}`, "yellow");
      case "source.found":
      case "turn.resumed":
        if (this.#away) await this.#aside("… Going on.");
        this.#away = false;
        return;
      case "notice":
        return this.#aside(advice(event.text), event.level === "info" ? "dim" : "yellow");
      case "turn.ended":
        if (event.status === "completed") return this.#endLine();
        return this.#aside(
          `${describeEnding(event)}\n${doctorHint(event.error) ?? ""}`.trim(),
          "red",
        );
      default:
    }
  }

  async #outcome(event: EventOf<"tool.backgrounded" | "tool.ended">): Promise<void> {
    const before = this.#calls.get(event.callId);
    if (!before) return;
    const now: Call =
      event.type === "tool.ended" ? { ...before, result: event } : { ...before, background: true };
    if (now.result) this.#calls.delete(event.callId);
    else this.#calls.set(event.callId, now);
    const call = viewOfCall(now);
    // By now other lines have come between this one and the call's first.
    const which = before.background ? ` (${excerpt(call.subject, 60)})` : "";
    const isPlain = ["running", "good"].includes(call.outcome.tone);
    const line = `  ${excerpt(call.name)}${which} ${describeOutcome(call)}`;
    await this.#aside(line, isPlain ? "dim" : "yellow");
  }

  async #text(
    event: EventOf<"message.delta" | "message.completed">,
    offset: number,
  ): Promise<void> {
    if (event.parentCallId !== undefined) return;
    if (event.kind === "reasoning") {
      // Reasoning is complete only after the answer. A terminal has shown that by then, so only a pipe gets it.
      if (event.type === "message.delta")
        return offset === 0 ? this.#aside("Thinking…") : undefined;
      return process.stdout.isTTY
        ? undefined
        : this.#aside(`Thinking: ${excerpt(event.text, 300)}`);
    }
    const printed = this.#printed.get(event.messageId) ?? 0;
    const text = unseenText({ offset, text: event.text }, printed);
    if (text === "") return;
    this.#printed.set(event.messageId, printed + text.length);
    this.#midLine = !text.endsWith("\n");
    await print(inert(text));
  }

  async #endLine(): Promise<void> {
    if (this.#midLine) await print("\n");
    this.#midLine = false;
  }

  async #aside(text: string, style?: Parameters<typeof say>[1]): Promise<void> {
    await this.#endLine();
    say(text, style);
  }
}
