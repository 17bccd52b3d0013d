import { RecentMap } from "@farhand/core/support";
import { AgentChat } from "../agent-chat.ts";
import type { ChatSettings } from "../config/options.ts";
import type { ChatSecrets } from "../config/setup.ts";
import type { ChatHost } from "../host.ts";
import { type ChatState, noSuchChat, refuseReadOnly, stateOf } from "../log/state.ts";
import { readChat } from "../log/stored-chat.ts";
import type { Leases } from "./leases.ts";
import { OpenChats } from "./open-chats.ts";
import type { Owner } from "./other-sources.ts";

const rememberedSecrets = 10_000;

interface OwnedOptions {
  host: ChatHost;
  leases: Leases;
  /** Whether other sources share the store. */
  hasRivals: boolean;
  onOpen: (id: string) => void;
  /** Aborts when the source closes. */
  closed: AbortSignal;
}

/** How a source comes to own a chat: it takes the lease, and opens the chat with the secrets that it was given. */
export class OwnedChats {
  readonly open: OpenChats;
  readonly #options: OwnedOptions;
  readonly #secrets = new RecentMap<string, ChatSecrets>(rememberedSecrets);

  constructor(options: OwnedOptions) {
    this.#options = options;
    this.open = new OpenChats((id) => this.#acquire(id), options.onOpen, options.host.clock);
  }

  async use<T>(
    id: string,
    work: (chat: AgentChat) => T | Promise<T>,
    settings?: ChatSettings,
  ): Promise<T> {
    using borrowed = await this.open.borrow(id, settings);
    const result = await work(borrowed.chat);
    // Work that wrote nothing has not met the fence, and may have seen a chat that is long gone.
    await this.#options.leases.confirm(id);
    return result;
  }

  async ownersOf(id: string): Promise<Owner[]> {
    const { host, leases } = this.#options;
    const { record, state } = await readChat(host.store, id);
    const owner = leases.ownerOf(record);
    if (owner?.here) return [owner];
    const parentId = await this.#staysWith(state);
    return [...(owner ? [owner] : []), ...(parentId ? await this.ownersOf(parentId) : [])];
  }

  /** Kept past a chat's close, so that reopening it in this process needs nothing passed again. */
  secretsOf(id: string): ChatSecrets {
    const secrets = this.#secrets.get(id) ?? {};
    this.#secrets.set(id, secrets);
    return secrets;
  }

  forgetSecrets(id: string): void {
    this.#secrets.delete(id);
  }

  async #acquire(id: string): Promise<AgentChat> {
    const { host, leases, closed } = this.#options;
    closed.throwIfAborted();
    const found = await readChat(host.store, id);
    refuseReadOnly(id, found.state);
    using held = new DisposableStack();
    const parentId = await this.#staysWith(found.state);
    if (parentId) held.use(await this.open.borrow(parentId));
    const { record, lost, forget } = await leases.hold(found.record);
    held.defer(forget);
    const state = stateOf(record);
    if (!state) throw noSuchChat(id);
    const handlers = () => this.open.get(state.parent?.id ?? "")?.handlers ?? host;
    const chat = new AgentChat(record, state, host, this.secretsOf(id), handlers);
    const kept = held.move();
    lost.addEventListener("abort", () => void chat.close());
    chat.closed.addEventListener("abort", () => kept.dispose());
    return chat;
  }

  /**
   * A parent's tools work on its children, so among several sources a child is opened only with
   * its parent. One with tools of its own is left for the program that has them.
   */
  async #staysWith({ parent }: ChatState): Promise<string | undefined> {
    if (!this.#options.hasRivals || !parent) return undefined;
    const state = stateOf(await this.#options.host.store.getChat(parent.id));
    return state && !state.hasOwnTools ? parent.id : undefined;
  }
}
