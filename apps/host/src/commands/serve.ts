import { existsSync } from "node:fs";
import { join } from "node:path";
import { type CommandLine, FarhandClient } from "@farhand/client";
import { type AgentDefinition, FarhandError } from "@farhand/core";
import { shellWord } from "@farhand/core/workdirs";
import { lockFile } from "@farhand/kit";
import { SourceNetwork, withPage } from "@farhand/server";
import { type ListenerOptions, planListener } from "../api-listener.ts";
import type { StoreOption } from "../connect.ts";
import { loopbackFetch } from "../fetches.ts";
import { defaultListen, home, readServeNote, writeServeNote } from "../home.ts";
import { hubAccess } from "../hub-token.ts";
import { farhand, installed } from "../installation.ts";
import { Health, type HealthOption, storeProbe } from "../observe/health.ts";
import { observedApi } from "../observe/observed-api.ts";
import { lockWorkers, startSource } from "../own-source.ts";
import { readSecret } from "../secret.ts";
import { stopRequested } from "../signals.ts";
import { isMongo, openStore, storeFingerprint, storePath } from "../stores.ts";
import { createLogger, logged, type LogOptions } from "../terminal/logger.ts";
import { importTools } from "../tools-module.ts";
import { readMcpFile } from "../user-files.ts";

export interface ServeOptions
  extends Pick<StoreOption, "store">, ListenerOptions, LogOptions, HealthOption {
  /** For a new chat that names no agent. Default: the one that the user has set, or else Copilot. */
  defaultAgent?: AgentDefinition;
  listen?: { host?: string; port: number };
  url?: string;
  hub?: string[];
  listenSources?: { host?: string; port: number };
  lease?: number;
  failover?: number;
  tools?: string;
  mcp?: string;
}

const defaultLeaseSeconds = 10;

export const serve = logged(async (options: ServeOptions) => {
  const stopped = stopRequested();
  await using serving = await startServe(options);
  // The link holds a token, and what is not a terminal is likely a log.
  const page = process.stdout.isTTY ? serving.link : "`farhand link` prints its link";
  const { logger, url, workersDial } = serving;
  await logger.announce(
    `Farhand is serving ${home}\n  workers dial ${workersDial}\n  the page: ${page}\n  API at ${url}\n`,
    "Serving.",
    { home, url, workersDial },
  );
  logger.info("Stopping.", { signal: await stopped });
});

/** All of `serve`, but for its printing and its signals. `link` opens the page, signed in. */
export async function startServe(options: ServeOptions) {
  const last = await readServeNote();
  const listener = await planListener(options);
  await using resources = new AsyncDisposableStack();
  resources.use(
    lockFile(join(home, "serve.lock"), `Another \`farhand serve\` is running on ${home}.`),
  );
  resources.use(
    lockWorkers(
      options.store,
      "Another farhand command is linked to the workers. Let it end first.",
    ),
  );
  const logger = createLogger(options);
  const health = new Health();
  resources.use(await health.listen(options.health));
  const host = options.listen?.host ?? defaultListen.host;
  const port = options.listen?.port ?? defaultListen.port;
  const hub = await hubAccess(options.hub);
  const leaseMs = (options.lease ?? defaultLeaseSeconds) * 1000;
  const others = await listenForSources(options, host, leaseMs);
  resources.use(others);

  const store = resources.use(await openStore(options.store));
  const { source, token, tokens, fetch } = await startSource(
    resources,
    {
      tools: await importTools(options.tools),
      mcp: { servers: await readMcpFile(options.mcp) },
      store,
      listen: { host, port },
      url: options.url,
      hub,
      logger,
      leaseMs,
      failoverMs: options.failover && options.failover * 1000,
      others,
    },
    { ...listener.sites, defaultAgent: options.defaultAgent, commandLine: commandLineOf(options) },
  );
  // Added a second time, so that it closes before the chats do.
  // A command from another source then waits for their next owner.
  resources.use(others);

  const page = installed("dist/page");
  const {
    port: apiPort,
    url,
    localUrl,
  } = await listener.listen(
    resources,
    observedApi(existsSync(page) ? withPage(fetch, page, listener.sites) : fetch, health, logger),
    last?.apiPort,
  );
  const link = `${url}/#token=${await tokens.derive("page", await readSecret())}`;

  const workerUrl = source.url ?? "";
  const note = {
    version: 1,
    apiPort,
    listen: { host, port: source.port ?? port },
    workerUrl,
    hub,
  } as const;
  await writeServeNote({
    ...note,
    api: { url: localUrl, token, link, pid: process.pid, store: storeFingerprint(options.store) },
  });
  resources.defer(() => writeServeNote(note));
  health.isReady = storeProbe(store, logger);
  resources.defer(() => void (health.isReady = () => false));
  const owned = resources.move();
  return {
    source,
    logger,
    client: new FarhandClient({ url: localUrl, token, fetch: loopbackFetch }),
    url,
    link,
    workersDial: hub?.urls.join(" or ") ?? workerUrl,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/**
 * For the commands that the page shows. They are pasted in another directory and environment, so a
 * store's file is named in full. Any other store is reached through this `serve`, with no flag.
 */
function commandLineOf({ store }: ServeOptions): CommandLine {
  const path = store && storePath(store);
  return { program: farhand, flags: path ? `--store ${shellWord(path)}` : "" };
}

async function listenForSources(
  { store, listenSources }: ServeOptions,
  workerHost: string,
  leaseMs: number,
): Promise<SourceNetwork | undefined> {
  if (!isMongo(store)) {
    if (!listenSources) return undefined;
    throw new FarhandError("invalid_input", "--listen-sources needs a MongoDB --store.");
  }
  return SourceNetwork.listen({
    secret: await readSecret(),
    host: listenSources?.host ?? workerHost,
    port: listenSources?.port,
    patienceMs: leaseMs + 5000,
  });
}
