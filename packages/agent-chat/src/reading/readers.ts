import { FarhandError, type StreamEvent } from "@farhand/core";
import type { ChatRecord } from "@farhand/core/store";
import type { ChatChanges } from "./store-changes.ts";
import { ChatMirror, type MirrorOptions } from "./mirror.ts";

/** The readers of a source's chats. Those of one chat share a mirror, which goes with the last. */
export class ChatReaders {
  readonly #changes: ChatChanges;
  readonly #options: MirrorOptions;
  readonly #mirrors = new Map<string, { mirror: ChatMirror; readers: number }>();

  constructor(changes: ChatChanges, options: MirrorOptions) {
    this.#changes = changes;
    this.#options = options;
  }

  async *follow(
    record: ChatRecord,
    after: number,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<StreamEvent> {
    const shared = this.#mirrors.get(record.id) ?? this.#start(record);
    shared.readers++;
    try {
      yield* shared.mirror.feed.read(after, signal);
    } finally {
      if (--shared.readers === 0) shared.mirror.close(new FarhandError("closed", "Nobody reads."));
    }
  }

  close(reason: unknown): void {
    for (const { mirror } of this.#mirrors.values()) mirror.close(reason);
  }

  #start(record: ChatRecord) {
    const mirror = new ChatMirror(record, this.#options);
    const shared = { mirror, readers: 0 };
    this.#mirrors.set(record.id, shared);
    const listening = this.#changes.listen(record.id, () => mirror.refresh());
    // For what changed between the reading of `record` and the start of listening.
    listening.then(
      () => mirror.refresh(),
      (error: unknown) => mirror.close(error),
    );
    mirror.closed.addEventListener("abort", () => {
      this.#mirrors.delete(record.id);
      listening.then((listener) => listener[Symbol.dispose]()).catch(() => {});
    });
    return shared;
  }
}
