import type { SessionListener } from "./agent-process.ts";
import { chunkSchema, type Update } from "./wire.ts";

const mostLength = 100_000;

/**
 * Listens to a session that has no turn. When a detached command ends, Copilot wakes the model at
 * once. No tool runs, as this has no hook and grants no permission, but the reply enters the model's history.
 */
export class BetweenTurns implements SessionListener {
  readonly #onReply: (text: string) => void;
  #text = "";

  constructor(onReply: (text: string) => void) {
    this.#onReply = onReply;
  }

  update(update: Update): void {
    if (update.sessionUpdate === "agent_message_chunk" && this.#text.length < mostLength)
      this.#text += chunkSchema.safeParse(update).data?.content.text ?? "";
  }

  answered(): void {
    if (this.#text.trim() !== "") this.#onReply(this.#text);
    this.#text = "";
  }
}
