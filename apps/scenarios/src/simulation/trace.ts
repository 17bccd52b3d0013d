import { type ChatEvent, type Clock } from "@farhand/core";
import type { ChatHistory } from "./chat-history.ts";

/** All that happened in a run, a line each, and the operations and states that it reached. */
export class Trace {
  readonly #clock: Clock;
  readonly #entries: [number, string | ChatEvent][] = [];
  readonly reached = new Set<string>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** A lease is named after the real process, which is all that differs when a seed is replayed. */
  get text(): string {
    return this.#entries
      .map(([at, entry]) => `${String(at).padStart(6)} ${describe(entry)}`)
      .join("\n")
      .replaceAll(/process \d+ on \S+/g, "another source.");
  }

  add(entry: string | ChatEvent): void {
    this.#entries.push([this.#clock.now(), entry]);
  }

  /** For a state that runs should be known to get to. */
  reach(state: string): void {
    this.reached.add(state);
    this.add(`(${state})`);
  }

  /** `chat` is as it was before the event. */
  event(event: ChatEvent, chat: ChatHistory): void {
    this.add(event);
    const state = stateOf(event, chat);
    if (state) this.reached.add(state);
  }
}

function describe(entry: string | ChatEvent): string {
  if (typeof entry === "string") return entry;
  const { chatId, seq, at: _, type, turnId, ...details } = entry;
  return [`${chatId} #${seq}`, type, turnId, JSON.stringify(details)].filter(Boolean).join(" ");
}

function stateOf(event: ChatEvent, chat: ChatHistory): string | false {
  switch (event.type) {
    case "turn.queued":
      return chat.open !== undefined && "a prompt queues behind a turn";
    case "turn.ended":
      return `a turn ends as ${event.status}`;
    case "turn.suspended":
      return event.planned ? "a turn is paused for a move or a drain" : "a turn loses its worker";
    case "turn.continued":
      return "a turn goes on in a new session";
    case "turn.tightened":
      return "a running turn is tightened";
    case "steer.taken":
      return "a turn is steered";
    case "approval.answered":
      return "an approval is answered";
    case "tool.ended":
      return event.status === "interrupted" && "a call is interrupted";
    case "chat.placed":
      if (chat.isInCopy && chat.edits.size > 0 && event.copy)
        return event.worker === chat.worker ? "a copy is made again" : "a copy changes worker";
      return chat.edits.size > 0 && `a chat moves ${event.carried ? "with" : "without"} its files`;
    case "notice":
      if (event.text.includes("last checkpoint, and lack"))
        return "a checkpoint stands in for lost files";
      return event.text.includes("lacks these calls") && "a worker reports calls that went unheard";
    default:
      return false;
  }
}
