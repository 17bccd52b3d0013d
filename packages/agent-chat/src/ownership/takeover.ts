import { type Clock, hasCode, type Store } from "@farhand/core";
import { RecentMap } from "@farhand/core/support";
import type { ChatChanges } from "../reading/store-changes.ts";
import { stateOf } from "../log/state.ts";
import { activeChats, type StoredChat } from "../log/stored-chat.ts";

export interface TakeoverOptions {
  store: Store;
  clock: Clock;
  /** How long to leave a chat alone after it failed to open. */
  retryMs: number;
  /** For a source with rivals, which then takes a chat as soon as one of them frees it. */
  changes?: ChatChanges;
  isOpen: (id: string) => boolean;
  open: (id: string) => Promise<void>;
  warn: (what: string, error: unknown) => void;
}

/** Opens the chats that have work to do and no living owner. The store decides who gets each. */
export class Takeover {
  readonly #options: TakeoverOptions;
  readonly #failedAt = new RecentMap<string, number>(10_000);
  #isListening = false;

  constructor(options: TakeoverOptions) {
    this.#options = options;
  }

  async sweep(): Promise<void> {
    // For as long as the source is open.
    if (!this.#isListening)
      await this.#options.changes?.listen(undefined, (change) => {
        // The next sweep makes up for a failure.
        if (change.kind === "lease") this.#takeIfFree(change.id).catch(() => {});
      });
    this.#isListening = true;
    // An owner renews all its leases at once, so one refusal speaks for the rest.
    const living = new Set<string>();
    for (const chat of await Array.fromAsync(activeChats(this.#options.store))) {
      const { owner } = chat.record.lease;
      if (owner !== null && living.has(owner)) continue;
      if ((await this.#take(chat)) === "held" && owner !== null) living.add(owner);
    }
  }

  /** For a chat whose lease has just changed: a source that stops cleanly frees its own. */
  async #takeIfFree(id: string): Promise<void> {
    if (this.#options.isOpen(id)) return;
    const record = await this.#options.store.getChat(id);
    const state = stateOf(record);
    if (state && record?.active && record.lease.owner === null) await this.#take({ record, state });
  }

  async #take({ record: { id }, state }: StoredChat): Promise<"held" | void> {
    const { clock, retryMs, isOpen, open, warn } = this.#options;
    // Failing frees the lease, which would set two sources failing in turn without a pause.
    const isResting = clock.now() - (this.#failedAt.get(id) ?? -Infinity) < retryMs;
    if (isOpen(id) || state.hasOwnTools || isResting) return;
    try {
      await open(id);
    } catch (error) {
      if (hasCode(error, "conflict")) return "held";
      this.#failedAt.set(id, clock.now());
      if (!hasCode(error, "closed")) warn(`resume chat ${id}`, error);
    }
  }
}
