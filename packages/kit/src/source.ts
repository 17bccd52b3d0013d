import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import {
  type AgentChat,
  Chats,
  type ChatSettings,
  type ChatsOptions,
  type NewChat,
  PoolScheduler,
} from "@farhand/agent-chat";
import { ChatClientOverTransport, loadsOf } from "@farhand/chat-listener";
import {
  type ChatClient,
  FarhandError,
  messageOf,
  parseAgentDefinition,
  type SignIn,
  type WorkerStatus,
} from "@farhand/core";
import type { Finding, ModelList, PairRequest } from "@farhand/core/api";
import type { ModelQuery } from "@farhand/core/backend";
import type { DirectoryInfo } from "@farhand/core/workdirs";
import { countLinks, withTelemetry } from "@farhand/telemetry";
import {
  createToolsets,
  registeredOrigin,
  type Toolsets,
  type ToolsetsOptions,
} from "@farhand/toolsets";
import {
  createSealer,
  type HubAccess,
  type ListenAddress,
  SourceEndpoint,
  type Timings,
} from "@farhand/transport";
import { type CopiesOptions, LocalWorkdirs, withCheckpoints } from "@farhand/workdirs/local";
import { type ChatToCheck, checkChat } from "./check-chat.ts";
import { listModels } from "./models.ts";

export interface SourceOptions
  extends
    Omit<ChatsOptions, "clientFor" | "toolsets" | "pools" | "loginFor" | "sealer">,
    Pick<ToolsetsOptions, "agents" | "shortcuts" | "childLimits">,
    CopiesOptions {
  /** Where workers dial in. Leave it out if the source dials all of them. */
  listen?: ListenAddress;
  /** The address to put in join codes, if workers cannot use the one it listens on. */
  url?: string;
  /** Hubs at which workers reach this source. Join codes then lead there, unless given a `url`. */
  hub?: HubAccess;
  /** Tells this source from others on the store. Keep it over a restart. Default: a random one. */
  id?: string;
  /** Whether to dial `hub`, and the workers that were paired with `dial`. Default true. */
  dial?: boolean;
  /** Whether a worker that links drops the sessions which the store does not place there. Default true. */
  reconcile?: boolean;
  /** The back end for chats that name no worker. For several, pass `routeBackends(backends)`. */
  local?: ChatClient;
  /** The GitHub sign-in that goes to the workers which were allowed it. */
  auth?: SignIn;
  /**
   * Where the checkpoints of those chats are prepared, and the packs of projects are cached. Default:
   * a temporary directory, which then holds the copies too.
   */
  checkpointDirectory?: string;
  /** Holds what moves to the source replace in the user's directories. Default: `~/.farhand-saves`. */
  savesDirectory?: string;
  /** How long a worker is silent before its pool chats go on elsewhere. Default 15,000. */
  failoverMs?: number;
  /** Encrypts the keys and included files in the store: 32 or more random characters, the same for all who share it. */
  secret?: string;
  timings?: Partial<Timings>;
}

/** The side that owns chats. Closing it leaves `store` and `local` open: they are the caller's. */
export interface Source extends AsyncDisposable, Pick<Toolsets, "entities" | "layout"> {
  /** The address in join codes. */
  readonly url: string | undefined;
  /** The port that `listen` got. */
  readonly port: number | undefined;
  /** Starts later what the options `listen`, `dial` and `hub` start at once. */
  readonly links: Pick<SourceEndpoint, "listen" | "dialAll" | "register">;
  /** Every operation on chats: listing, reading by page, export, import and removal too. */
  readonly chats: Chats;
  createChat(settings: NewChat): Promise<AgentChat>;
  openChat(id: string, settings?: ChatSettings): Promise<AgentChat>;
  /** Returns a join code, good for one worker and 15 minutes; with `pool`, for many and for ever. */
  pair(name: string, route?: PairRequest): Promise<string>;
  /** Cuts the worker off at once. Its running turns end as interrupted, or in a pool go on elsewhere. */
  unpair(name: string): Promise<void>;
  /** Stops new workers joining the pool. Its members stay. */
  revokePool(name: string): Promise<void>;
  workers(): Promise<WorkerStatus[]>;
  /** What a directory on a worker is, or with null on this source. A null `path` is the first root. */
  inspectDirectory(
    worker: string | null,
    path: string | null,
    signal?: AbortSignal,
  ): Promise<DirectoryInfo>;
  /** Lets a worker's chats use `auth`, or from their next turn no longer. */
  shareLogin(name: string, shared: boolean): Promise<void>;
  /** The models of each back end on a worker, or with null on this source. */
  models(worker: string | null, query?: Partial<Omit<ModelQuery, "github">>): Promise<ModelList[]>;
  /** Tries the store, the hubs, and the offline workers that this source dials. */
  check(): Promise<Finding[]>;
  /** Tries a chat's worker, runtime, sign-in and model, and stores nothing. An endpoint gets one short prompt. */
  checkChat(chat: ChatToCheck): Promise<Finding[]>;
  /** Resolves once the worker is online. */
  waitForWorker(name: string, signal?: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

export async function createSource(options: SourceOptions): Promise<Source> {
  const { store, clock, failoverMs, logger, timings, secret, hub, id } = options;
  await using undo = new AsyncDisposableStack();
  const endpoint = undo.use(
    new SourceEndpoint({ records: store, secret, hub, id, clock, logger, timings }),
  );

  // Before any chat is taken up.
  if (options.listen || (options.dial ?? true)) await endpoint.checkSecret();

  const ids = { source: crypto.randomUUID(), store: store.instanceId };
  const pools = undo.use(
    new PoolScheduler({
      endpoint,
      loadsOf: (link) => loadsOf(link, ids.source),
      failoverMs,
      clock,
    }),
  );
  const scratch = join(tmpdir(), `farhand-checkpoints-${crypto.randomUUID()}`);
  undo.defer(() => rm(scratch, { recursive: true, force: true, maxRetries: 3 }));
  const workdirs = undo.use(
    new LocalWorkdirs({
      directory: options.checkpointDirectory ?? join(scratch, "farhand"),
      savesDirectory: options.savesDirectory ?? join(homedir(), ".farhand-saves"),
      roots: options.local?.roots,
      copiesDirectory: options.copiesDirectory,
      copiesBytes: options.copiesBytes,
      clock,
      logger,
    }),
  );
  const { copies } = workdirs;
  const home = { workdirs, copies, merges: workdirs.merges, packDirectory: copies.packDirectory };
  // Included files are never stored in the clear. With no secret, they last as long as this source.
  const sealer = createSealer(secret ?? randomBytes(32).toString("hex"));
  const local = options.local && withCheckpoints(withTelemetry(options.local, { clock }), workdirs);
  const clientFor = (worker: string | null): ChatClient => {
    if (worker !== null)
      return new ChatClientOverTransport(endpoint.peer(worker), { ...ids, clock });
    if (local) return local;
    throw new FarhandError(
      "unsupported",
      "This source runs no chats itself. Name a worker, or give it a `local` back end.",
    );
  };
  const loginFor = async (worker: string) =>
    options.auth && (await endpoint.sharesLogin(worker)) ? options.auth.credential() : undefined;
  const reloadAgent = async (origin: string) =>
    parseAgentDefinition(
      await (origin.startsWith(registeredOrigin)
        ? options.agents?.(origin.slice(registeredOrigin.length))
        : options.reloadAgent?.(origin)),
    );
  // The chats need the tools, and the tools need the chats.
  const toolsets = {};
  const chats = undo.use(
    new Chats({ ...options, home, sealer, clientFor, loginFor, pools, toolsets, reloadAgent }),
  );
  const {
    entities,
    layout,
    toolsets: made,
  } = undo.use(createToolsets({ ...options, chats, records: store }));
  Object.assign(toolsets, made);
  endpoint.onLink(countLinks());
  endpoint.onLink((worker, link) => {
    if (options.reconcile === false) return;
    chats.reconcile(worker, link.closed).catch((error: unknown) => {
      if (link.closed.aborted) return;
      logger?.warn("Could not check a worker's chats.", { worker, error: messageOf(error) });
    });
  });
  const listening = options.listen && (await endpoint.listen(options.listen, options.url));
  if (options.dial ?? true) await Promise.all([endpoint.dialAll(), endpoint.register()]);

  const url = options.url ?? listening?.url;
  const owned = undo.move();
  return {
    url,
    port: listening?.port,
    links: endpoint,
    chats,
    entities,
    layout,
    createChat: (settings) => chats.create(settings),
    openChat: (id, settings) => chats.open(id, settings),
    pair: (name, route = {}) =>
      endpoint.pair(name, "dial" in route || route.url || hub ? route : { ...route, url }),
    async unpair(name) {
      await endpoint.unpair(name);
      await chats.abandon(name);
    },
    revokePool: (name) => endpoint.revoke(name),
    workers: () => pools.workers(),
    async inspectDirectory(worker, path, signal = new AbortController().signal) {
      const there = worker === null ? copies : (await chats.reach(worker)).client.copies;
      if (!there) throw new FarhandError("unsupported", `Worker ${worker} shares no files.`);
      return there.inspect({ path }, signal);
    },
    shareLogin: (name, shared) => endpoint.shareLogin(name, shared),
    async models(worker, query) {
      const { client, info } = await chats.reach(worker);
      const github = worker === null ? undefined : await loginFor(worker);
      return listModels(client, info, { ...query, github });
    },
    check: () => endpoint.check(),
    checkChat: (chat) => checkChat({ ...options, clientFor, loginFor }, chat),
    async waitForWorker(name, signal) {
      await clientFor(name).info(signal);
    },
    close: () => owned.disposeAsync(),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
