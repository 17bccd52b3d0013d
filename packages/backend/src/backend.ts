import { resolve } from "node:path";
import {
  type ChatClient,
  type ChatSession,
  type Clock,
  type Logger,
  messageOf,
  silentLogger,
  systemClock,
} from "@farhand/core";
import type { Capability, ClientInfo, HeldChat, OpenRequest } from "@farhand/core/backend";
import { parseOrThrow, Serial } from "@farhand/core/support";
import { sessionKeySchema } from "@farhand/core/workdirs";
import type { Chat, Machine, OwnerSettings, TurnRunner } from "./chat.ts";
import { ChatCaches } from "./chat-caches.ts";
import { IdleChats } from "./idle-chats.ts";
import { Session } from "./session.ts";

/** What the owner of a machine gives any back end. */
export interface BackendOptions extends OwnerSettings {
  /** For caches and scratch files. Back ends may share one. Nothing committed is lost if it is deleted. */
  directory: string;
  /** How long a chat with nothing to do stays in memory, with its MCP servers. Default 5 minutes. */
  idleMs?: number;
  /** With more chats than this in memory, those with nothing to do leave sooner. Default 100. */
  maxLoadedChats?: number;
  /** How long the cache of a closed chat is kept. Default 7 days. */
  cacheMs?: number;
  clock?: Clock;
  logger?: Logger;
}

/** What a back end says of itself. */
export interface BackendKind {
  /** Its `model.provider`. */
  name: string;
  capabilities: readonly Capability[];
  /** Default: those in `directory/NAME/chats`. */
  caches?: ChatCaches;
  /** Where a chat works that names no directory, on a machine with no roots. Default: the current one. */
  scratch?: string;
}

const hour = 60 * 60_000;

/**
 * A `ChatClient` that lacks only the running of turns. It keeps at most one session for each chat,
 * and the chat's cache until that is forgotten or old.
 */
export abstract class Backend implements ChatClient, AsyncDisposable {
  readonly roots?: string[];
  protected readonly clock: Clock;
  protected readonly logger: Logger;
  readonly #info: ClientInfo;
  readonly #machine: Machine;
  readonly #cacheMs: number;
  readonly #idle: IdleChats;
  /** By key. `queue` orders all work on the chat, also that of its earlier sessions. */
  readonly #chats = new Map<string, { queue: Serial; session?: Session }>();
  #sweptAt = -Infinity;

  constructor({ name, capabilities, caches, scratch }: BackendKind, options: BackendOptions) {
    const { clock = systemClock, logger = silentLogger, cacheMs = 7 * 24 * hour } = options;
    const { idleMs = 5 * 60_000, maxLoadedChats = 100 } = options;
    this.roots = options.roots?.map((root) => resolve(root));
    this.clock = clock;
    this.logger = logger;
    this.#info = { boot: crypto.randomUUID(), reattach: false, backends: { [name]: capabilities } };
    caches ??= new ChatCaches(resolve(options.directory, name, "chats"));
    this.#machine = { ...options, roots: this.roots, caches, scratch, clock, logger };
    this.#cacheMs = cacheMs;
    this.#idle = new IdleChats(clock, idleMs, maxLoadedChats);
  }

  /**
   * Brings a chat into memory, for its first prompt or its first since it was unloaded. If this
   * throws, that turn fails and the next one tries again. `signal` aborts if the turn is stopped.
   */
  protected abstract load(chat: Chat, signal: AbortSignal): Promise<TurnRunner>;

  async info(): Promise<ClientInfo> {
    return this.#info;
  }

  /** Closes the chat's earlier session, if it has one. */
  open(request: OpenRequest): ChatSession {
    const key = parseOrThrow(sessionKeySchema, request.key, "The session's key");
    const { session: earlier, queue = new Serial() } = this.#chats.get(key) ?? {};
    void earlier?.close();
    const session: Session = new Session({
      request,
      machine: this.#machine,
      queue,
      load: (chat, signal) => this.load(chat, signal),
      onState: (state) => this.#idle.track(session, state),
      onClose: () => {
        if (this.#chats.get(key)?.session === session) this.#chats.delete(key);
        void this.#machine.caches.touch(key, this.clock.now()).then(() => this.sweep());
      },
    });
    this.#chats.set(key, { queue, session });
    return session;
  }

  async held(): Promise<HeldChat[]> {
    const keys = new Set([...(await this.#machine.caches.keys()), ...this.#chats.keys()]);
    return [...keys].map((key) => ({ key, placement: this.#chats.get(key)?.session?.placement }));
  }

  async forget(key: string, placement: number): Promise<void> {
    parseOrThrow(sessionKeySchema, key, "The session's key");
    const { session, queue = new Serial() } = this.#chats.get(key) ?? {};
    if (session && session.placement >= placement) return;
    // The entry makes a session that opens meanwhile wait until the old files are gone.
    const removing = { queue };
    this.#chats.set(key, removing);
    void session?.close();
    await queue
      .run(() => this.#machine.caches.remove(key))
      .finally(() => this.#chats.get(key) === removing && this.#chats.delete(key));
  }

  /** Stops every chat, and the commands that they are running. */
  async close(): Promise<void> {
    this.#sweptAt = Infinity;
    await Promise.all([...this.#chats.values()].map(async ({ session }) => session?.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Drops old caches. Only a closed chat's can go, and all of that is committed. Never throws. */
  protected async sweep(): Promise<void> {
    const { caches } = this.#machine;
    const now = this.clock.now();
    if (now - this.#sweptAt < Math.min(hour, this.#cacheMs)) return;
    this.#sweptAt = now;
    try {
      for (const key of await caches.keys()) {
        const old = now - (await caches.lastUsed(key)) >= this.#cacheMs;
        if (old && !this.#chats.has(key)) await this.forget(key, 0);
      }
    } catch (error) {
      this.logger.warn("Could not drop an old cache.", { error: messageOf(error) });
    }
  }
}
