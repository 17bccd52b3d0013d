import {
  type ChatEvent,
  type ChatFilter,
  type ChatSummary,
  type Clock,
  systemClock,
} from "@farhand/core";
import type { ChatCheck, Finding, ModelList } from "@farhand/core/api";
import { type ChatView, watchChat } from "./chat-view.ts";
import { type Body, Http, type HttpOptions } from "./http.ts";
import { LiveStream } from "./live-stream.ts";
import { OperationMethods } from "./operation-methods.ts";
import {
  type ChatListView,
  watchChats,
  watchValues,
  type WorkersView,
  type WorkspaceView,
} from "./source-views.ts";

export interface ClientOptions extends HttpOptions {
  clock?: Clock;
}

/**
 * Talks to a source's HTTP API. It inherits a method for each operation, and adds views and methods
 * that combine operations. Errors are `FarhandError`s; `link_down` means that the source was not reached.
 */
export class FarhandClient extends OperationMethods {
  readonly #clock: Clock;
  readonly #live: LiveStream;

  constructor(options: ClientOptions) {
    const http = new Http(options);
    super(http);
    this.#clock = options.clock ?? systemClock;
    this.#live = new LiveStream(http, this.#clock);
  }

  /** A chat from its last page on. All the views of a client share one connection. */
  watch(id: string): ChatView {
    return watchChat(id, this.#live, this.#clock, (before) => this.historyPage(id, { before }));
  }

  watchChats(filter: ChatFilter = {}): ChatListView {
    return watchChats(this.#live, filter);
  }

  watchWorkers(): WorkersView {
    return watchValues(this.#live, { workers: [] });
  }

  watchWorkspace(): WorkspaceView {
    return watchValues(this.#live, { layout: { panes: [], selectedPaneId: null }, entities: [] });
  }

  /** Most recently updated first, fetched by page. */
  async *chats(filter: ChatFilter = {}): AsyncGenerator<ChatSummary> {
    let cursor: string | undefined;
    do {
      const page = await this.chatPage({ ...filter, limit: 500, cursor });
      yield* page.chats;
      cursor = page.next;
    } while (cursor);
  }

  /** The stored events after `after`, fetched by page. */
  async *history(id: string, after = 0): AsyncGenerator<ChatEvent> {
    while (true) {
      const events = await this.readEvents(id, { after, limit: 1000 });
      if (events.length === 0) return;
      yield* events;
      after += events.length;
    }
  }

  /** Of each back end on a worker, or on the source. `verify` tries each model, which spends quota. */
  models({
    verify,
    ...which
  }: { worker?: string; backend?: string; verify?: boolean } = {}): Promise<ModelList[]> {
    return verify ? this.verifyModels(which) : this.listModels(which);
  }

  /** Has the source try its store and hubs; or with `chat`, that chat's worker, runtime, sign-in and model. */
  check(chat?: ChatCheck, signal?: AbortSignal): Promise<Finding[]> {
    return chat ? this.checkChat(chat, signal) : this.checkSource(signal);
  }

  /** A file of the working directory: from the worker, or while that is away from the last checkpoint. */
  async readFile(
    id: string,
    path: string,
  ): Promise<{ from: "worker" | "checkpoint"; bytes: Body }> {
    const { status, body } = await this.downloadFile(id, { path });
    return { from: status === 203 ? "checkpoint" : "worker", bytes: body };
  }

  async attachment(id: string, attachmentId: string): Promise<Uint8Array<ArrayBuffer>> {
    const pieces = await Array.fromAsync(await this.readAttachment(id, attachmentId));
    return new Uint8Array(await new Blob(pieces as Uint8Array<ArrayBuffer>[]).arrayBuffer());
  }
}
