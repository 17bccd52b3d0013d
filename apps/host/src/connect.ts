import { setTimeout } from "node:timers/promises";
import { ChatSecrets, FarhandClient, type Fetch } from "@farhand/client";
import {
  type AgentDefinition,
  type ChatDetail,
  FarhandError,
  hasCode,
  messageOf,
  type Pool,
  type WorkerStatus,
} from "@farhand/core";
import { abortable, didYouMean, isLoopback, isProcessGone } from "@farhand/core/support";
import type { Source } from "@farhand/kit";
import { advice, adviseFor } from "./command-line.ts";
import { handlerFetch, loopbackFetch } from "./fetches.ts";
import { defaultListen, readServeNote, type ServeNote } from "./home.ts";
import type { OwnSourceOptions } from "./own-source.ts";
import { checkStoreExists, openStore, storeFingerprint } from "./stores.ts";
import { say } from "./terminal/output.ts";

export interface StoreOption {
  store?: string;
  /** A `serve` elsewhere, which then has the chats: the `remote-executor` topology. */
  server?: string;
  /** Set by the commands that wait for their turns. With no `serve`, no other may start a queued one. */
  staying?: boolean;
  /** Set by the commands that have a use for a new store. To others, a missing `--store` is mistyped. */
  creating?: boolean;
}

export interface Connection extends AsyncDisposable {
  client: FarhandClient;
  /** True when no `serve` is running, and this process is the source. */
  standalone: boolean;
  /** True with `--server`: the source is not on this machine. */
  remote: boolean;
  /** That source's address. */
  server: string | undefined;
  /**
   * This shell's values for a chat's variables. They are meant for the agent that the chat had when
   * this process first met it. `agent` is the one that this command was given, with its keys.
   */
  secretsOf: (chat: ChatDetail, agent?: AgentDefinition) => ChatSecrets;
}

/** Names the workers that a command needs. */
export type PickWorkers = (client: FarhandClient) => Promise<string[]>;

/** The errors with which `connect` fails if it cannot link the workers. */
export const cannotLink = ["conflict", "worker_offline", "unauthorized"] as const;

/** A worker that lost its source redials within about three seconds. */
const redialMs = 8000;

/**
 * The `serve` that runs on this data directory, or else a source in this process. Either way the
 * commands speak the same API. `linkTo` is for the second case: it picks the workers that this
 * process must be reachable by, and without it none are linked.
 */
export async function connect(
  { store, server, staying, creating }: StoreOption,
  linkTo?: PickWorkers,
): Promise<Connection> {
  adviseFor({ store, server });
  const remote = Boolean(server);
  const secrets = new Map<string, ChatSecrets>();
  const attached = (client: FarhandClient): Connection => ({
    client,
    standalone: false,
    remote,
    server: server || undefined,
    secretsOf(chat, agent) {
      const options = { values: process.env, remote, agent };
      const known = secrets.get(chat.id) ?? new ChatSecrets(client, chat, options);
      secrets.set(chat.id, known);
      return known;
    },
    async [Symbol.asyncDispose]() {},
  });
  if (server) {
    const { remoteClient } = await import("./remote-server.ts");
    return attached(remoteClient(server));
  }
  const note = await readServeNote();
  const { api } = note ?? {};
  const serve = serveClient(api, store);
  if (api && serve) {
    // The process id may have been reused since `serve` was killed.
    const probe = serve.workers().then(
      () => true,
      (error) => !hasCode(error, "link_down", "unauthorized", "protocol"),
    );
    const answers = await abortable(probe, AbortSignal.timeout(15_000)).catch(() => {
      throw new FarhandError(
        "link_down",
        `\`farhand serve\` (process ${api.pid}) does not answer. It may be suspended.`,
      );
    });
    if (answers) return attached(serve);
  }

  if (store && !creating) checkStoreExists(store);
  await using resources = new AsyncDisposableStack();
  const opened = resources.use(await openStore(store));
  const { source, client } = await replaceServe(resources, note, {
    store: opened,
    holdQueues: !staying,
    reconcile: staying ?? false,
  });
  const names = (await linkTo?.(client)) ?? [];
  const workers = (await client.workers()).filter(({ name }) => names.includes(name));
  if (workers.length > 0) await linkWorkers(resources, source, { workers, store, note });
  const owned = resources.move();
  return {
    ...attached(client),
    standalone: true,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** A client for the `serve` that left the note, if its process is still there and it has that store. */
export function serveClient(api: ServeNote["api"], store: string | undefined) {
  if (!api || isProcessGone(api.pid)) return undefined;
  if (store !== undefined && storeFingerprint(store) !== api.store) return undefined;
  return new FarhandClient({ ...api, fetch: acrossRestarts(api) });
}

/** A source in this process, in place of the last `serve`. It takes up no turn and links no worker. */
export async function replaceServe(
  resources: AsyncDisposableStack,
  note: ServeNote | undefined,
  options: OwnSourceOptions,
) {
  const { startSource } = await import("./own-source.ts");
  const { givenHubTokens } = await import("./hub-token.ts");
  const { source, token, fetch } = await startSource(resources, {
    url: note?.workerUrl ?? `ws://${defaultListen.host}:${defaultListen.port}`,
    hub: note?.hub && { ...note.hub, token: givenHubTokens()[0] ?? note.hub.token },
    resume: false,
    holdQueues: true,
    // Reconciling opens chats, so it is for a source that keeps running.
    reconcile: false,
    dial: false,
    connectMs: redialMs,
    onUncollected: sayUncollected,
    ...options,
  });
  const url = "http://localhost";
  return { source, client: new FarhandClient({ url, token, fetch: handlerFetch(fetch) }) };
}

function sayUncollected(id: string, worker: string | null): void {
  const next =
    worker === null
      ? `\`farhand diff ${id}\` takes another.`
      : `It is on worker ${worker} until that restarts: \`farhand diff ${id}\` or \`farhand serve\` collects it.`;
  say(advice(`The chat's last checkpoint has not reached the store. ${next}`), "yellow");
}

export async function linkWorkers(
  resources: AsyncDisposableStack,
  source: Source,
  { workers, store, note }: { workers: WorkerStatus[]; store?: string; note?: ServeNote },
): Promise<void> {
  const { lockWorkers } = await import("./own-source.ts");
  resources.use(
    lockWorkers(
      store,
      "Another farhand command is linked to the workers. Start `farhand serve`, which all commands can share.",
    ),
  );
  await acceptWorkers(source, workers, note);
}

/** A restarted `serve` has another token, and perhaps another port. */
function acrossRestarts(first: NonNullable<ServeNote["api"]>): Fetch {
  let api = first;
  return async (url, init) => {
    const sentTo = api;
    const send = () =>
      loopbackFetch(api.url + url.slice(first.url.length), {
        ...init,
        headers: { ...init.headers, authorization: `Bearer ${api.token}` },
      });
    const answer = send();
    const isUnserved = await answer.then(
      ({ status }) => status === 401,
      (error: NodeJS.ErrnoException) => error.code === "ECONNREFUSED",
    );
    if (!isUnserved || typeof init.body === "object") return answer;
    const latest = (await readServeNote())?.api;
    if (latest?.store === first.store && latest.token !== sentTo.token) {
      api = latest;
      return send();
    }
    // It listens a moment before it writes its note, so a refusal is not final.
    await answer;
    throw new Error("`farhand serve` has been replaced.");
  };
}

/** Opens every way by which these workers come. Throws only if none of them can be opened. */
async function acceptWorkers(
  { links }: Source,
  workers: WorkerStatus[],
  note: ServeNote | undefined,
): Promise<void> {
  const listenAt = async (address: ServeNote["listen"]) => {
    const key = `${address.host}:${address.port}`;
    const announced = address === note?.listen ? note.workerUrl : undefined;
    if (!listening.has(key)) listening.set(key, links.listen(address, announced));
    await listening.get(key);
  };
  const listen = async (url: string) =>
    listenAt(listenAddressFor(url, note)).catch((error: unknown) => {
      // The program that holds the worker's port may be a proxy for the address at which `serve` listened.
      if (note && hasCode(error, "conflict")) return listenAt(note.listen);
      throw error;
    });
  const register = async (hub: string) => {
    const failure = note?.hub
      ? await links.register()
      : new Error(`The worker dials the hub ${hub}. Start \`farhand serve --hub ${hub}\`.`);
    if (failure) throw new FarhandError("worker_offline", failure.message);
  };
  const listening = new Map<string, Promise<unknown>>();
  const [hub] = workers.flatMap(({ hubs }) => hubs ?? []);
  const outcomes = await Promise.allSettled([
    ...[...new Set(workers.flatMap(({ url }) => url ?? []))].map(listen),
    ...(hub ? [register(hub)] : []),
    ...(workers.some(({ dial }) => dial) ? [links.dialAll()] : []),
  ]);
  const failures = outcomes.filter((outcome) => outcome.status === "rejected");
  if (failures.length === outcomes.length) throw failures[0]?.reason;
  for (const { reason } of failures) say(messageOf(reason), "yellow");
}

/** Where to listen for a worker that dials `workerUrl`. Beyond loopback, that is only where a `serve` was once told to. */
function listenAddressFor(workerUrl: string, note: ServeNote | undefined): ServeNote["listen"] {
  const { hostname, port } = new URL(workerUrl);
  if (isLoopback(hostname) && Number(port) !== note?.listen.port) {
    return {
      host: hostname === "localhost" ? defaultListen.host : hostname.replace(/[[\]]/g, ""),
      port: Number(port || 80),
    };
  }
  if (note) return note.listen;
  const message = `The worker dials ${workerUrl}, and nothing listens there. Start \`farhand serve --listen HOST:PORT\`.`;
  throw new FarhandError("worker_offline", message);
}

/**
 * For a command that works without its workers, but better with them. With no `serve`, it gives
 * those that `pick` names a moment to find this process.
 */
export async function connectWithWorkers(
  options: StoreOption,
  pick: PickWorkers,
): Promise<Connection> {
  let names: string[] = [];
  const source = await connect(options, async (client) => (names = await pick(client))).catch(
    (error: unknown) => {
      if (!hasCode(error, ...cannotLink)) throw error;
      say(`No worker can reach this command. ${error.message}`, "yellow");
      names = [];
      return connect(options);
    },
  );
  await waitForWorkers(source.client, names);
  return source;
}

/** Waits until the named workers are all online, or have had the time to redial. */
export async function waitForWorkers(client: FarhandClient, names: string[]): Promise<void> {
  const anyAway = async () =>
    (await client.workers()).some(({ name, online }) => names.includes(name) && !online);
  const deadline = Date.now() + redialMs / 2;
  while (names.length > 0 && Date.now() < deadline && (await anyAway())) await setTimeout(50);
}

export const allWorkers: PickWorkers = async (client) =>
  (await client.workers()).map(({ name }) => name);

/** Throws `not_found`, with the likely name, unless that worker is paired. */
export async function checkWorker(client: FarhandClient, worker?: string | null): Promise<void> {
  if (!worker) return;
  const names = await allWorkers(client);
  if (names.includes(worker)) return;
  throw new FarhandError(
    "not_found",
    `No worker is paired as "${worker}".${didYouMean(worker, names)} See \`farhand workers\`.`,
  );
}

/** The pool's workers that are online. With no `serve`, it gives one or all the time to redial. */
export async function membersOf(
  { client, standalone }: Connection,
  { name, labels = {} }: Pool,
  awaited: "one" | "all" = "one",
): Promise<WorkerStatus[]> {
  const deadline = Date.now() + (standalone ? redialMs / 2 : 0);
  while (true) {
    const paired = (await client.workers()).filter(
      ({ joined, pool }) => joined && (name === "*" || pool === name),
    );
    const heard = paired.filter(({ running }) => running !== undefined);
    const members = heard.filter((worker) =>
      Object.entries(labels).every(([key, value]) => worker.labels?.[key] === value),
    );
    const isEnough = heard.length === paired.length || (awaited === "one" && members.length > 0);
    if (isEnough || Date.now() >= deadline) return members;
    await setTimeout(50);
  }
}

/** The start of the chat's id will do. */
export function workerOf(chatId: string): PickWorkers {
  return async (client) => {
    const { worker } = await client.findChat(chatId);
    return worker === null ? [] : [worker];
  };
}
