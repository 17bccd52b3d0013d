import {
  type Backends,
  type ChatClient,
  type Clock,
  FarhandError,
  type Logger,
  routeBackends,
  silentLogger,
  systemClock,
} from "@farhand/core";
import { everyPlacement, type SessionRequest, type TurnReport } from "@farhand/core/backend";
import { type LoadReport, workerLoadSchema } from "@farhand/core/chat";
import { parseOrThrow, RecentMap, Wakeup, withTimeout } from "@farhand/core/support";
import type { CopyRequest } from "@farhand/core/workdirs";
import { withTelemetry } from "@farhand/telemetry";
import type { Channel, Services } from "@farhand/transport";
import { type HostedWorkdirs, withCheckpoints } from "@farhand/workdirs/local";
import { fenced, HostedChat, otherStore } from "./chat/hosted-chat.ts";
import { defaultOutboxLimits, Outbox, type OutboxLimits } from "./chat/outbox.ts";
import type { TurnTrail } from "./chat/turn-trail.ts";
import { serveLoad } from "./services/load.ts";
import { registerServices } from "./services/registry.ts";
import { serveWorkdirs } from "./services/serve-files.ts";
import {
  type Answer,
  encode,
  type Question,
  questionSchema,
  readerOf,
  services,
  toWorkerSchema,
} from "./wire.ts";

export interface ListenerOptions {
  backends: Backends;
  /** Where a chat's unacknowledged output goes once it outgrows its share of memory. */
  directory: string;
  /** Without it, the worker takes no checkpoints, and neither hands out files nor takes any in. */
  workdirs?: HostedWorkdirs;
  /** For the chats that ask a pool for them. */
  labels?: Record<string, string>;
  /** With this many turns running, it is given no pool chat's. Default 32. */
  capacity?: number;
  outbox?: Partial<OutboxLimits>;
  clock?: Clock;
  logger?: Logger;
}

/** A source gives up an idle session long before this, so it never comes back to a closed one. */
const abandonedMs = 60 * 60_000;
/** How long a worker that leaves waits for its last checkpoints to be collected. */
const handOverMs = 8000;
const remembered = { fences: 100_000, trails: 200 };

/** The worker's end of the chat channel. It runs chats on its back ends. */
export class ChatClientListener implements AsyncDisposable {
  readonly #options: ListenerOptions;
  readonly #logger: Logger;
  readonly #boot = crypto.randomUUID();
  readonly #chats = new Map<string, { chat: HostedChat; cancelExpiry?: () => void }>();
  /** The lowest placement that each chat may still open with. */
  readonly #fences = new RecentMap<string, number>(remembered.fences);
  /** One for each copy that is being made. */
  readonly #fenceChecks = new Set<() => void>();
  /** Of the turns that a store may not have heard to their end, by key, placement and turn. */
  readonly #trails = new RecentMap<string, TurnTrail>(remembered.trails);
  readonly #clock: Clock;
  readonly #backend: ChatClient;
  readonly #changed = new Wakeup();
  readonly #offer: { labels: Record<string, string>; capacity: number };
  readonly #draining = new AbortController();
  #transfers = 0;
  #closed = false;

  /** Pass these to the transport. */
  readonly services: Services;

  constructor(options: ListenerOptions) {
    this.#options = options;
    this.#logger = options.logger ?? silentLogger;
    this.#clock = options.clock ?? systemClock;
    const { backends, workdirs, labels = {}, capacity = 32 } = options;
    this.#offer = parseOrThrow(
      workerLoadSchema.pick({ labels: true, capacity: true }),
      { labels, capacity },
      "The worker's offer",
    );
    const routed = withTelemetry(routeBackends(backends), options);
    this.#backend = workdirs ? withCheckpoints(routed, workdirs) : routed;
    const pace = { changed: this.#changed, draining: this.#draining.signal, clock: this.#clock };
    this.services = registerServices(
      {
        [services.chat]: (channel) => this.#serveChat(channel),
        [services.control]: (channel) => this.#serveQuestion(channel),
        [services.load]: (channel) => serveLoad(channel, (source) => this.#loadFor(source), pace),
        [services.workdirs]: (channel) => this.#serveWorkdirs(channel),
      },
      this.#logger,
    );
  }

  /**
   * Takes no more pool chats, lets the running turns end until `deadline`, and stops the rest. It
   * resolves once the sources have the files, so close the link only after that.
   */
  async drain(deadline: AbortSignal): Promise<void> {
    this.#draining.abort();
    this.#changed.wake();
    while (!deadline.aborted && this.#chats.values().some(({ chat }) => chat.unfinished))
      await this.#changed.wait(deadline).catch(() => {});
    await this.#stopAll(drained());
    await withTimeout(this.#clock, handOverMs, async (patience) => {
      await this.#options.workdirs?.collected(patience);
      while (this.#transfers > 0) await this.#changed.wait(patience);
    }).catch(() => {});
  }

  /** Stops every chat. The back ends stay open; they belong to the caller. */
  close(): Promise<void> {
    return this.#stopAll(stopped());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #stopAll(reason: FarhandError): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#chats.keys()].map((key) => this.#drop(key, reason)));
  }

  async #serveChat(channel: Channel): Promise<void> {
    const next = readerOf(channel, toWorkerSchema, "worker");
    const first = await next();
    if (!first) return;
    if (first.type !== "open")
      throw new FarhandError("protocol", "A chat channel must begin with open.");
    const { request } = first;
    const chat = this.#find(request, first.store);
    chat.attach(channel, first);
    if (chat.trail?.takenOver) this.#rememberTrail(request.key, chat);
    let lingerMs = abandonedMs;
    try {
      for (let message = await next(); message; message = await next()) {
        await chat.receive(channel, message);
      }
      lingerMs = 0;
    } finally {
      chat.detach(channel);
      this.#expire(request.key, chat, lingerMs);
    }
  }

  /** The session that a request means. One that may already have run a prompt is never remade. */
  #find(request: SessionRequest, store: string | undefined): HostedChat {
    const { key, cursor, known } = request;
    if (this.#closed) throw this.#draining.signal.aborted ? drained() : stopped();
    if (cursor.boot !== this.#boot)
      throw new FarhandError("session_lost", "The worker was restarted.");
    const held = this.#chats.get(key)?.chat;
    if (held?.placement === cursor.placement) return held;
    const fence = this.#fences.get(key) ?? 0;
    if (cursor.placement < fence || cursor.n > 0) {
      throw new FarhandError("session_lost", "The worker no longer has this chat's session.");
    }

    if (held?.unfinished && known && !held.isKnownTo(known, store))
      throw this.#refuseOtherStore(key);

    void this.#drop(key, fenced());
    this.#raiseFence(key, cursor.placement + 1);
    const limits = { ...defaultOutboxLimits, ...this.#options.outbox };
    const chat = new HostedChat({
      backend: this.#backend,
      request,
      outbox: new Outbox(this.#options.directory, limits),
      clock: this.#clock,
      onChange: () => this.#changed.wake(),
    });
    this.#chats.set(key, { chat });
    return chat;
  }

  #expire(key: string, chat: HostedChat, afterMs: number): void {
    const entry = this.#chats.get(key);
    if (entry?.chat !== chat) return;
    entry.cancelExpiry?.();
    entry.cancelExpiry = this.#clock.after(afterMs, () => {
      if (chat.settled) void this.#drop(key, stopped());
    });
  }

  async #drop(key: string, reason: FarhandError): Promise<void> {
    const entry = this.#chats.get(key);
    this.#chats.delete(key);
    entry?.cancelExpiry?.();
    if (entry?.chat.unfinished) this.#rememberTrail(key, entry.chat);
    this.#changed.wake();
    await entry?.chat.close(reason);
  }

  #rememberTrail(key: string, { placement, trail }: HostedChat): void {
    if (trail) this.#trails.set(`${key}/${placement}/${trail.turnId}`, trail);
  }

  /** Logs that a turn is kept for the store that began it, and returns the error for this source. */
  #refuseOtherStore(key: string): FarhandError {
    this.#logger.warn("Kept a turn from a source that has another copy of the store.", {
      key,
    });
    return otherStore();
  }

  async #forget({
    key,
    placement,
    known,
    store,
  }: Extract<Question, { type: "forget" }>): Promise<TurnReport[]> {
    const held = this.#chats.get(key)?.chat;
    const stale = (held?.placement ?? 0) < placement;
    if (stale && known && held?.isKnownTo(known, store) === false)
      throw this.#refuseOtherStore(key);
    // The chat may be deleted only from a copy of the store, so later placements stay open.
    this.#raiseFence(key, known && placement === everyPlacement ? known.placement + 1 : placement);
    await Promise.all([stale && this.#drop(key, fenced()), this.#backend.forget(key, placement)]);
    return (known?.turns ?? []).flatMap(
      ({ turnId, cursor }) =>
        this.#trails.get(`${key}/${cursor.placement}/${turnId}`)?.reportAfter(cursor) ?? [],
    );
  }

  #raiseFence(key: string, placement: number): void {
    this.#fences.set(key, Math.max(placement, this.#fences.get(key) ?? 0));
    for (const check of this.#fenceChecks) check();
  }

  /** A copy that is made for a source that has since lost the chat would undo a later session's work. */
  #fenceOf({ key, placement = Infinity }: CopyRequest) {
    const passed = new AbortController();
    const check = () => {
      if (placement < (this.#fences.get(key) ?? 0)) passed.abort(fenced());
    };
    check();
    this.#fenceChecks.add(check);
    return { signal: passed.signal, [Symbol.dispose]: () => void this.#fenceChecks.delete(check) };
  }

  async #serveWorkdirs(channel: Channel): Promise<void> {
    this.#transfers++;
    try {
      await serveWorkdirs(channel, this.#options.workdirs, (request) => this.#fenceOf(request));
    } finally {
      this.#transfers--;
      this.#changed.wake();
    }
  }

  get #rootless(): true | undefined {
    return this.#backend.roots?.length === 0 || undefined;
  }

  #loadFor(source: string | undefined): LoadReport {
    const busy = [...this.#chats.values()].filter(({ chat }) => chat.busy);
    const own = busy.filter(({ chat }) => chat.source === source).length;
    const draining = this.#draining.signal.aborted;
    return { ...this.#offer, draining, rootless: this.#rootless, running: busy.length, own };
  }

  async #serveQuestion(channel: Channel): Promise<void> {
    const question = await readerOf(channel, questionSchema, "worker")();
    if (question) await channel.send(encode(await this.#answer(question, channel.closed)));
  }

  async #answer(question: Question, signal: AbortSignal): Promise<Answer> {
    switch (question.type) {
      case "info": {
        const { backends } = await this.#backend.info(signal);
        return { type: "info", boot: this.#boot, backends, rootless: this.#rootless };
      }
      case "held":
        return { type: "held", chats: await this.#backend.held(signal) };
      case "models":
        return { type: "models", models: await this.#backend.models?.(question.query, signal) };
      case "runtime":
        return { type: "runtime", name: await this.#backend.runtime?.(question.backend, signal) };
      case "forget":
        return { type: "forget", reports: await this.#forget(question) };
    }
  }
}

function drained(): FarhandError {
  return new FarhandError("drained", "The worker was shut down.");
}

function stopped(): FarhandError {
  return new FarhandError("session_lost", "The worker stopped.");
}
