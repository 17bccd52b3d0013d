import {
  type ChatDetail,
  type ChatEvent,
  type ChatFilter,
  type ChatSummary,
  type Clock,
  FarhandError,
  hasCode,
  systemClock,
} from "@farhand/core";
import type { CaptureProject, ChatCheck, Finding, ModelList } from "@farhand/core/api";
import type { Capture, Pack, PackReader } from "@farhand/core/workdirs";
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
import { type TransferOptions, uploadPacks } from "./upload-packs.ts";

/** How many of the chats that an ambiguous prefix matches are named. */
const mostNamed = 5;

export interface ClientOptions extends HttpOptions {
  clock?: Clock;
}

export interface CaptureOptions extends TransferOptions {
  /** Told what the user should know before the project is stored. */
  onWarning?: (text: string) => void;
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

  /** The chat that has this id, or else the only one whose id starts with it. */
  async findChat(start: string): Promise<ChatDetail> {
    if (start === "") throw new FarhandError("invalid_input", "The chat's id is empty.");
    return this.getChat(start).catch(async (error: unknown) => {
      if (!hasCode(error, "not_found")) throw error;
      const ids: string[] = [];
      for await (const { id } of this.chats({ search: start.slice(0, 200) }))
        if (id.startsWith(start) && ids.push(id) > mostNamed) break;
      const [id, other] = ids;
      if (id === undefined) throw error;
      if (other === undefined) return this.getChat(id);
      const more = ids.length > mostNamed ? " and more" : "";
      const message = `Several chats start with ${start}: ${ids.slice(0, mostNamed).join(", ")}${more}.`;
      throw new FarhandError("invalid_input", message);
    });
  }

  /** As `findChat`, for a command that may work on a chat which cannot be read, such as its removal. */
  fullId(start: string): Promise<string> {
    return this.findChat(start).then(
      ({ id }) => id,
      (error: unknown) => {
        if (hasCode(error, "invalid_input", "link_down")) throw error;
        return start;
      },
    );
  }

  /** Stores a directory as it is now. Pass the result as the `project` of new chats, within a day. */
  async captureProject(
    request: CaptureProject,
    { onProgress, onWarning, signal }: CaptureOptions = {},
  ): Promise<Capture> {
    for await (const event of await this.streamCapture(request, signal)) {
      if (event.type === "captured") return event.capture;
      if (event.type === "warning") onWarning?.(event.text);
      else onProgress?.(event.detail);
    }
    throw new FarhandError("protocol", "The source sent no capture.");
  }

  /**
   * For a capture that was taken on this machine: sends what the store lacks of its packs, and goes
   * on after a cut. The capture can then be the `project` of new chats.
   */
  uploadPacks(packs: Pack[], readPack: PackReader, options?: TransferOptions): Promise<void> {
    return uploadPacks(this, packs, readPack, { ...options, clock: this.#clock });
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
