import { createHash, randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { join } from "node:path";
import { copilotAgent } from "@farhand/acp";
import { type AgentDefinition, routeBackends, type Store } from "@farhand/core";
import { createSource, lockFile, type SourceOptions } from "@farhand/kit";
import { type ApiOptions, createApi, type SourceNetwork, Tokens } from "@farhand/server";
import { namedAcpAgents } from "./acp-agents.ts";
import { agentCatalog } from "./agent-catalog.ts";
import { createBackends } from "./backends.ts";
import { copiesOptions } from "./copies.ts";
import { registeredAgent, registeredTrustProfile } from "./user-files.ts";
import { useProxyForFetch } from "./fetch-proxy.ts";
import { github } from "./github.ts";
import { home } from "./home.ts";
import { lentServers } from "./lent-servers.ts";
import { startExporting } from "./observe/exporting.ts";
import { readSecret } from "./secret.ts";
import { storeFingerprint } from "./stores.ts";
import { createLogger } from "./terminal/logger.ts";

export interface OwnSourceOptions extends Partial<SourceOptions> {
  store: Store;
  others?: SourceNetwork;
  /** For the caches of the chats that run here. Default: in the data directory. */
  directory?: string;
}

/** A source in this process, and its API. All that it opens is closed with `resources`. */
export async function startSource(
  resources: AsyncDisposableStack,
  { directory = join(home, "local"), ...options }: OwnSourceOptions,
  { defaultAgent, ...api }: ApiOptions & { defaultAgent?: AgentDefinition } = {},
) {
  useProxyForFetch();
  await startExporting("source", options.logger ?? createLogger());
  const agents = agentCatalog(defaultAgent);
  const local = routeBackends(
    createBackends(resources, {
      directory,
      logger: options.logger,
      mcp: { ...options.mcp, trusted: true },
      acp: { agents: { copilot: copilotAgent, ...(await namedAcpAgents()) } },
    }),
  );
  const source = resources.use(
    await createSource({
      local,
      auth: github,
      checkpointDirectory: join(directory, "checkpoints"),
      ...copiesOptions(null),
      savesDirectory: join(home, "saves"),
      id: sourceId(),
      secret: options.secret ?? (await readSecret()),
      reloadAgent: agents.reload,
      lentServers,
      agents: registeredAgent,
      trustProfiles: registeredTrustProfile,
      ...options,
    }),
  );
  const token = randomBytes(32).toString("base64url");
  const tokens = new Tokens(options.store);
  const fetch = createApi(source, {
    token,
    tokens,
    agents,
    auth: github,
    others: options.others,
    ...api,
  });
  return { source, token, tokens, fetch };
}

/** The same after a restart, so that workers know the source again. */
function sourceId(): string {
  return createHash("sha256").update(`${hostname()} ${home}`).digest("hex").slice(0, 16);
}

/** Two sources on one store would take their workers' links from each other. */
export function lockWorkers(store: string | undefined, message: string): Disposable {
  return lockFile(join(home, `source-${storeFingerprint(store).slice(0, 8)}.lock`), message);
}
