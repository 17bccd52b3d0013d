import { setMaxListeners } from "node:events";
import {
  type ApprovalMode,
  type ChatDetail,
  type ChatDiff,
  type ChatEvent,
  type ChatFilter,
  type ChatSummary,
  FarhandError,
  hasCode,
  limits,
  silentLogger,
  type StreamEvent,
  systemClock,
} from "@farhand/core";
import type {
  ChangeCounts,
  ChangesQuery,
  ChatPage,
  HistoryPage,
  ListEvent,
  QueuedPrompt,
} from "@farhand/core/api";
import { attachmentSchema } from "@farhand/core/chat";
import { type ChatRecord, type EventQuery, readEvent } from "@farhand/core/store";
import { parseOrThrow, withTimeout } from "@farhand/core/support";
import type { ApplyOptions, Merged } from "@farhand/core/workdirs";
import type { AgentChat } from "./agent-chat.ts";
import { attachmentPath } from "./log/attachments.ts";
import { ChatChanges } from "./reading/store-changes.ts";
import { exportChat, importChat, type ImportOptions } from "./log/export.ts";
import { readBackwards, readOverview } from "./reading/history.ts";
import { connect } from "./connect.ts";
import type { ChatHost } from "./host.ts";
import type { ChatSettings } from "./config/options.ts";
import { type NewChat, type Parentage, storeNewChat } from "./config/new-chat.ts";
import { type ChatState, isActive, packsOf, stateOf, summarize } from "./log/state.ts";
import type { OpenChats } from "./ownership/open-chats.ts";
import { OwnedChats } from "./ownership/owned-chats.ts";
import { Leases } from "./ownership/leases.ts";
import { ChatReaders } from "./reading/readers.ts";
import { ChatSearch } from "./reading/search.ts";
import { followList } from "./reading/list-follower.ts";
import type { OtherSources, Owner } from "./ownership/other-sources.ts";
import { type ChildSettings, inherit } from "./config/child-chat.ts";
import {
  deleteChat,
  dropOldRemovals,
  forgetStaleSessions,
  stopRemovedChat,
} from "./ownership/removal.ts";
import { activeBelow, activeChats, readChat, type StoredChat } from "./log/stored-chat.ts";
import { countChanges, forgetCounts } from "./files/change-counts.ts";
import { Saves } from "./files/saves.ts";
import { forgetApplied } from "./projects/applied-work.ts";
import { Projects } from "./projects/projects.ts";
import { Results } from "./projects/results.ts";
import { StoredPacks } from "./projects/stored-packs.ts";
import { Takeover } from "./ownership/takeover.ts";
import { Upkeep } from "./ownership/upkeep.ts";
import { WorkingFiles } from "./files/working-files.ts";

type Defaulted = "clock" | "logger" | "connectMs";

export interface ChatsOptions
  extends
    Omit<ChatHost, Defaulted | "leases" | "files" | "projects">,
    Partial<Pick<ChatHost, Defaulted>> {
  /** Whether to take up turns that a stopped source left open in this store. Default true. */
  resume?: boolean;
  /** How long after this source goes silent another may take its chats. Default 10,000. */
  leaseMs?: number;
  /** For one of several sources on a store. */
  others?: OtherSources;
}

const dayMs = 24 * 60 * 60_000;

/** The chats in a store, as one source sees them. It keeps their leases and resumes their turns. */
export class Chats implements AsyncDisposable {
  /** What moves have replaced in the user's directories. */
  readonly saves: Saves;
  /** Brings projects into the store. */
  readonly projects: Projects;
  /** For a caller that applies a chat's work on its own machine. */
  readonly results: Results;
  readonly #packs: StoredPacks;
  readonly #host: ChatHost;
  readonly #hasRivals: boolean;
  readonly #leases: Leases;
  readonly #owned: OwnedChats;
  readonly #open: OpenChats;
  readonly #changes: ChatChanges;
  readonly #readers: ChatReaders;
  readonly #search: ChatSearch;
  readonly #closed = new AbortController();
  readonly #upkeep: Upkeep;

  constructor(options: ChatsOptions) {
    const { clock = systemClock, logger = silentLogger, connectMs = 5000, resume = true } = options;
    const { store, others } = options;
    this.#hasRivals = others !== undefined;
    const leases = (this.#leases = new Leases(store, clock, options.leaseMs, others?.address));
    const host = { ...options, leases, clock, logger, connectMs };
    const packs = (this.#packs = new StoredPacks(store, leases, clock));
    const projects = (this.projects = new Projects(host, packs, this.#closed.signal));
    const files = new WorkingFiles({ ...host, readPack: packs.read }, this.#closed.signal);
    this.#host = { ...host, files, projects };
    this.#changes = new ChatChanges(store, this.#closed.signal);
    const onOpen = (id: string) => this.#changes.tell({ kind: "opened", id });
    const shared = { leases, hasRivals: this.#hasRivals, onOpen, closed: this.#closed.signal };
    this.#owned = new OwnedChats({ host: this.#host, ...shared });
    this.#open = this.#owned.open;
    this.#readers = new ChatReaders(this.#changes, {
      store,
      clock,
      others,
      opened: (id) => this.#open.get(id),
      ownerOf: (record) => leases.ownerOf(record),
    });
    this.#search = new ChatSearch(
      store,
      this.#changes,
      (record) => this.#summaryOf(record),
      () => this.#open.all().flatMap(({ id, waiting }) => (waiting ? id : [])),
    );
    this.saves = new Saves(this.#host, this.#closed.signal);
    this.results = new Results(this.#host, (id) => this.#readCollected(id), this.#closed.signal);
    setMaxListeners(0, this.#closed.signal);
    const { periodMs } = leases;
    const upkeep = (this.#upkeep = new Upkeep({
      clock,
      logger,
      periodMs,
      closed: this.#closed.signal,
    }));
    upkeep.repeat("renew leases", async () => {
      if (others || this.#open.size > 0) await leases.renew();
    });
    upkeep.repeat("close unused chats", () => this.#open.trim());
    const takeover = new Takeover({
      store,
      clock,
      changes: others && this.#changes,
      retryMs: periodMs / 2,
      isOpen: (id) => this.#open.get(id) !== undefined,
      open: (id) => this.use(id, () => {}),
      warn: (what, error) => upkeep.warn(what, error),
    });
    if (resume) {
      upkeep.repeat("resume chats", () => takeover.sweep());
      upkeep.repeat("drop old records", () => dropOldRemovals(store, clock.now()), dayMs);
      upkeep.repeat("drop unused packs", () => packs.sweep(), dayMs);
    }
  }

  async create(settings: NewChat): Promise<AgentChat> {
    const { tools, onApproval, onQuestion } = settings;
    return this.open(await this.#add(settings), { tools, onApproval, onQuestion });
  }

  /** Like `create`, but returns only the id, and leaves nothing for the caller to close. */
  async add(settings: NewChat): Promise<string> {
    const id = await this.#add(settings);
    // Its secrets are in this source's memory, so its first prompt must come here.
    if (this.#hasRivals) {
      await this.use(id, () => {}).catch((error: unknown) => {
        if (settings.id === undefined || !hasCode(error, "conflict")) throw error;
      });
    }
    return id;
  }

  /** A chat with at most its parent's trust. By default it has the parent's agent and place too. */
  async addChild(parentId: string, given: ChildSettings = {}): Promise<string> {
    const secrets = this.#owned.secretsOf(parentId);
    const { settings, parent } = await inherit(this.#host, parentId, secrets, given);
    return this.#add(settings, parent);
  }

  /** Every caller gets the same object, which stays open until one of them closes it. */
  async open(id: string, settings?: ChatSettings): Promise<AgentChat> {
    return (await this.#open.borrow(id, settings)).chat;
  }

  /** Opens a chat for the length of `work`. It is closed later, once it is idle and unused. */
  use<T>(
    id: string,
    work: (chat: AgentChat) => T | Promise<T>,
    settings?: ChatSettings,
  ): Promise<T> {
    return this.#owned.use(id, work, settings);
  }

  /** Most recently updated first. A page may be short; `next` says whether there are more. */
  async list({
    limit = 100,
    cursor,
    search,
    status,
  }: ChatFilter & { limit?: number; cursor?: string } = {}): Promise<ChatPage> {
    if (search?.trim() || status) return this.#search.find({ limit, cursor, search, status });
    const chats: ChatSummary[] = [];
    // Not every record is a chat: the packs of projects are among them.
    do {
      const page = await this.#host.store.listChats({ limit: limit - chats.length, cursor });
      chats.push(...page.chats.flatMap((record) => this.#summaryOf(record) ?? []));
      cursor = page.next;
    } while (cursor !== undefined && chats.length < limit);
    return { chats, next: cursor };
  }

  async get(id: string): Promise<ChatDetail> {
    return this.#detail(await this.#read(id));
  }

  /**
   * About `limit` events before number `before`, in whole turns where it can. Without `before` it is
   * the last page, which has an overview, and all of an open turn however long that is.
   */
  async history(
    id: string,
    { before, limit = 100 }: { before?: number; limit?: number } = {},
  ): Promise<HistoryPage> {
    const { store } = this.#host;
    const { record, state } = await this.#read(id);
    const end = record.lastSeq + 1;
    if (before !== undefined)
      return readBackwards(store, id, { before: Math.min(before, end), limit });
    const [page, chat, rest] = await Promise.all([
      readBackwards(store, id, { before: end, limit, atLeastFrom: state.turn?.seq }),
      this.#detail({ record, state }),
      readOverview(store, id, state),
    ]);
    return { ...page, overview: { chat, ...rest } };
  }

  async readAttachment(id: string, attachmentId: string): Promise<Uint8Array> {
    const attachment = {
      id: parseOrThrow(attachmentSchema.shape.id, attachmentId, "The attachment's id"),
    };
    return this.#host.store.readFile(id, attachmentPath(attachment), 0, limits.attachmentBytes);
  }

  /** The prompts that wait, without opening the chat. */
  async queue(id: string): Promise<QueuedPrompt[]> {
    return (await readOverview(this.#host.store, id, (await this.#read(id)).state)).queue;
  }

  /** One page of the log, without opening the chat. Only an empty page is the last. */
  readEvents(id: string, query: EventQuery): Promise<ChatEvent[]> {
    return this.#host.store.readEvents(id, query);
  }

  /**
   * The stored events after `after`, and then everything as it happens, whichever source owns the
   * chat, or none. It takes no lease. It ends only by `signal`, deletion or this source's close.
   */
  async follow(
    id: string,
    { after = 0, signal }: { after?: number; signal?: AbortSignal } = {},
  ): Promise<AsyncIterable<StreamEvent>> {
    return this.#readers.follow((await this.#read(id)).record, after, signal);
  }

  /** Each chat's summary when it changes. Resolves once it is listening, so `list` after that. */
  followList(signal: AbortSignal): Promise<AsyncIterable<ListEvent>> {
    const { store, clock } = this.#host;
    const summaryOf = async (id: string) => {
      const record = await store.getChat(id);
      return record ? this.#summaryOf(record) : null;
    };
    const sources = { changes: this.#changes, open: this.#open, clock, summaryOf };
    return followList(sources, AbortSignal.any([signal, this.#closed.signal]));
  }

  /** The source that commands for the chat go to: for a child, its parent's. Undefined if it is free. */
  async ownerOf(id: string): Promise<Owner | undefined> {
    const owners = await this.ownersOf(id);
    return owners.findLast(({ here }) => !here) ?? owners[0];
  }

  /** The holders of the chat's lease, and then of those of the ancestors that it stays with. */
  ownersOf(id: string): Promise<Owner[]> {
    return this.#owned.ownersOf(id);
  }

  /** What changed in the working directory. It needs no worker, and names what it lacks without one. */
  async changes(id: string, query: ChangesQuery = {}): Promise<ChatDiff> {
    return this.#host.files.diff(id, (await this.#readCollected(id)).state, query);
  }

  /** By id, up to each chat's last checkpoint. A chat is left out if its counts are not known yet. */
  countChanges(ids: string[]): Promise<Record<string, ChangeCounts>> {
    return countChanges(this.#host, ids);
  }

  /**
   * Merges the chat's changes into its project, three ways, as uncommitted edits. It saves what it
   * replaces first, and with a conflict changes nothing. It does not need the chat's worker.
   */
  apply(id: string, options: ApplyOptions = {}): Promise<Merged> {
    return this.results.apply(id, options);
  }

  /** A file, by its path from the working directory. */
  async readFile(id: string, path: string): ReturnType<WorkingFiles["read"]> {
    return this.#host.files.read(id, (await this.#read(id)).state, path);
  }

  /**
   * Stops the chat and deletes it. A worker that is away drops its part when it next connects.
   * `warning` says so if that worker has a turn of the chat. Without `force`, it throws `conflict`
   * if the chat's copy has work that was never applied.
   */
  async remove(id: string, { force = false } = {}): Promise<{ warning?: string }> {
    if (!force) await this.results.refuseUnapplied(id);
    const state = await this.#open.whileClosed(id, () => deleteChat(this.#host, this.#leases, id));
    this.#owned.forgetSecrets(id);
    // Before anything that may fail, since the removal cannot be asked for again.
    const stopped = await stopRemovedChat(this.#host, state);
    await this.#host.files.changes.forget(state.key);
    await forgetCounts(this.#host.store, id);
    if (state.saved) await forgetApplied(this.#host.store, state.key);
    await this.#packs.release([...packsOf(state), ...state.sealedPacks], id);
    return stopped;
  }

  /** As `AgentChat.tighten`, for the chat and for each chat below it that is at work. */
  async tighten(id: string, approve: ApprovalMode): Promise<void> {
    await this.use(id, (chat) => chat.tighten(approve));
    for (const below of await activeBelow(this.#host.store, id))
      await this.use(below, (chat) => chat.tighten(approve));
  }

  /** The whole chat, session state included, as lines of JSON. */
  async export(id: string): Promise<AsyncIterable<string>> {
    const { record, state } = await this.#readCollected(id);
    return exportChat(this.#host, record, state);
  }

  /** Adds an exported chat under its own id, and returns that id. All of it appears, or none. */
  import(bytes: AsyncIterable<Uint8Array>, options?: ImportOptions): Promise<string> {
    return importChat(this.#host, this.#leases, bytes, options);
  }

  /** A worker's chat client. Throws `worker_offline` unless it is there, or reconnects in a moment. */
  reach(worker: string | null): ReturnType<typeof connect> {
    return connect(this.#host, worker, this.#closed.signal);
  }

  /**
   * Tells a worker that has just connected which of its chats were moved or deleted meanwhile, and
   * records what it did in the turns that they left.
   */
  async reconcile(worker: string, signal: AbortSignal): Promise<void> {
    const client = this.#host.clientFor(worker);
    for (const id of await forgetStaleSessions(this.#host.store, worker, client, signal)) {
      // An open chat asks by itself, also if another source has it.
      await this.use(id, () => {}).catch((error: unknown) => {
        if (!hasCode(error, "conflict")) this.#upkeep.warn(`open chat ${id}`, error);
      });
    }
  }

  /** Gives up the turns and checkpoints of a worker that has been unpaired, also in chats that are not open. */
  async abandon(worker: string): Promise<void> {
    for await (const { record, state } of activeChats(this.#host.store)) {
      if (state.worker !== worker || (state.pool && isActive(state))) continue;
      const { id } = record;
      await this.use(id, (chat) =>
        withTimeout(this.#host.clock, this.#host.connectMs, async (patience) => {
          await chat.turn?.ended(patience);
          await chat.checkpointed(patience);
        }),
      ).catch((error: unknown) => this.#upkeep.warn(`end the turn of chat ${id}`, error));
    }
  }

  /** Closes every chat. The store belongs to the caller, and stays open. */
  async close(): Promise<void> {
    this.#closed.abort(new FarhandError("closed", "The source was closed."));
    await Promise.all([
      this.#open.closeAll(),
      this.#host.files.changes.close(),
      this.#upkeep.ended(),
    ]);
    this.#readers.close(this.#closed.signal.reason);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #add(settings: NewChat, parent?: Parentage): Promise<string> {
    const { id, secrets } = await storeNewChat(this.#host, settings, this.#closed.signal, parent);
    Object.assign(this.#owned.secretsOf(id), secrets);
    return id;
  }

  #read(id: string): Promise<StoredChat> {
    return readChat(this.#host.store, id);
  }

  /** The chat with the checkpoints that it is owed, if they can be had now. */
  async #readCollected(id: string): Promise<StoredChat> {
    const found = await this.#read(id);
    const { state } = found;
    // Opening a chat would take up its turn, or keep it from the program that has its tools.
    const mayOpen = this.#open.get(id) !== undefined || !(isActive(state) || state.hasOwnTools);
    if (state.owed.length === 0 || !mayOpen) return found;
    await this.use(id, (chat) => chat.checkpointed()).catch(() => {});
    return this.#read(id);
  }

  async #detail({ record, state }: StoredChat): Promise<ChatDetail> {
    const defined = await readEvent(
      this.#host.store,
      record.id,
      state.definitionSeq,
      "chat.defined",
    );
    return { ...this.#summarize(record, state), definition: defined.definition };
  }

  #summaryOf(record: ChatRecord | undefined): ChatSummary | undefined {
    const state = stateOf(record);
    return record && state && this.#summarize(record, state);
  }

  #summarize(record: ChatRecord, state: ChatState): ChatSummary {
    const chat = this.#open.get(record.id);
    return {
      ...summarize(record, state),
      waiting: chat?.waiting,
      needsTools: chat?.needsTools ?? state.hasOwnTools,
    };
  }
}
