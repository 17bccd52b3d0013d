import type { Store } from "@farhand/core";
import type { ChatChange } from "@farhand/core/store";
import { Listeners } from "@farhand/core/support";

/** `opened`: by this source. */
export type Change = ChatChange | { kind: "opened"; id: string };

/** A source's one watch on its store, shared by all who listen. It starts with the first of them. */
export class ChatChanges {
  readonly #store: Store;
  readonly #closed: AbortSignal;
  /** By chat. Those under undefined hear of all. */
  readonly #listeners = new Map<string | undefined, Listeners<Change>>();
  #watching?: Promise<void>;

  constructor(store: Store, closed: AbortSignal) {
    this.#store = store;
    this.#closed = closed;
  }

  /** Resolves once no change to chat `id`, or for undefined to any chat, will be missed. */
  async listen(id: string | undefined, listener: (change: Change) => void): Promise<Disposable> {
    await (this.#watching ??= this.#watch().catch((error: unknown) => {
      this.#watching = undefined;
      throw error;
    }));
    this.#closed.throwIfAborted();
    const listeners = this.#listeners.get(id) ?? new Listeners();
    this.#listeners.set(id, listeners);
    const listening = new DisposableStack();
    listening.defer(() => {
      if (listeners.size === 0) this.#listeners.delete(id);
    });
    listening.use(listeners.add(listener));
    return listening;
  }

  tell(change: Change): void {
    const keys = "id" in change ? [change.id, undefined] : this.#listeners.keys();
    for (const key of keys) this.#listeners.get(key)?.tell(change);
  }

  async #watch(): Promise<void> {
    const watch = await this.#store.watchChats((change) => this.tell(change));
    if (this.#closed.aborted) watch[Symbol.dispose]();
    else this.#closed.addEventListener("abort", () => watch[Symbol.dispose]());
  }
}
