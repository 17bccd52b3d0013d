import type { FarhandClient } from "@farhand/client";
import type { ChangeCounts } from "@farhand/core/api";
import { createValue } from "./value.ts";

/** The source counts no more chats than this afresh in one call. */
const batchSize = 16;

/** How much each chat on show has changed. It asks for several chats at once, one call at a time. */
export class ChangeCounter {
  readonly counts = createValue<Record<string, ChangeCounts | undefined>>({});
  readonly #client: FarhandClient;
  /** By chat, the number of the last event that has been asked about. */
  readonly #asked = new Map<string, number>();
  readonly #due = new Set<string>();
  #isAsking = false;

  constructor(client: FarhandClient) {
    this.#client = client;
  }

  /** Brings a chat's counts up to its event `seq`. */
  want(chatId: string, seq: number): void {
    if (seq <= (this.#asked.get(chatId) ?? -1)) return;
    this.#asked.set(chatId, seq);
    this.#due.add(chatId);
    if (this.#isAsking) return;
    this.#isAsking = true;
    queueMicrotask(() => void this.#ask());
  }

  async #ask(): Promise<void> {
    while (this.#due.size > 0) {
      const ids = this.#due.values().take(batchSize).toArray();
      for (const id of ids) this.#due.delete(id);
      const found = await this.#client
        .countChanges(ids, AbortSignal.timeout(60_000))
        .catch(() => undefined);
      if (!found) for (const id of ids) this.#asked.delete(id);
      // Counts that are out of date are worse than none.
      const news = Object.fromEntries(ids.map((id) => [id, found?.[id]]));
      this.counts.set({ ...this.counts.snapshot(), ...news });
    }
    this.#isAsking = false;
  }
}
