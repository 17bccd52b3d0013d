import { FarhandError } from "@farhand/core";
import { type Finding, sourceOperations } from "@farhand/core/api";
import type { LoginStep } from "@farhand/core/backend";
import type { GitHubAuth } from "@farhand/github-auth";
import type { Source } from "@farhand/kit";
import { listAgents, resolveAgent } from "./agents.ts";
import type { AgentCatalog, ApiOptions } from "./api-options.ts";
import { followFeeds } from "./feeds.ts";
import { admitToSource } from "./project-handlers.ts";
import { routesOf } from "./route.ts";
import type { Caller } from "./tokens.ts";

export function sourceRoutes(source: Source, agents: AgentCatalog, options: ApiOptions) {
  const { chats, entities, layout } = source;
  const tokens = () =>
    options.tokens ?? unsupported("This API has one fixed token, and can make no others.");
  const auth = () => options.auth ?? unsupported("This source keeps no GitHub sign-in.");
  const savesFor = async (caller: Caller, { worker }: { worker?: string | null }) => {
    if (typeof worker !== "string") await admitToSource(chats, caller);
    return chats.saves;
  };

  /** A machine has one sign-in, so a new attempt replaces the last. */
  let login: Awaited<ReturnType<GitHubAuth["start"]>> | undefined;
  async function pollLogin(): Promise<LoginStep> {
    if (!login) return { state: "expired" };
    const { userCode, verificationUri } = login;
    const step = await login.poll();
    return step.state === "pending" ? { ...step, userCode, verificationUri } : step;
  }

  /** Any token may ask for a check, which dials every hub and offline worker. So callers share one. */
  let checking: Promise<Finding[]> | undefined;

  return routesOf(sourceOperations, {
    me: async ({ caller: { name, scope } }) => ({
      name,
      scope,
      workerUrl: source.url,
      commandLine: scope === "full" ? options.commandLine : undefined,
    }),
    agents: async () => ({ agents: await listAgents(agents) }),
    followFeeds: async ({ body }, signal) => followFeeds(source, body.feeds, signal),

    workers: async () => ({ workers: await source.workers() }),
    pair: async ({ params, body }) => ({ code: await source.pair(params.name, body) }),
    unpair: ({ params }) => source.unpair(params.name),
    revokePool: ({ params }) => source.revokePool(params.name),

    saves: async ({ query, caller }) => ({
      saves: await (await savesFor(caller, query)).list(query),
    }),
    recover: async ({ params, body, caller }) =>
      (await savesFor(caller, body)).recover(params.saveId, body),
    discardSave: async ({ params, query, caller }) =>
      (await savesFor(caller, query)).discard(params.saveId, query),

    tokens: async () => ({ tokens: await tokens().list() }),
    createToken: async ({ body }) => ({ token: await tokens().create(body.name, body.scope) }),
    revokeToken: ({ params }) => tokens().revoke(params.name),

    loginStatus: async () => ({ status: await auth().status() }),
    async startLogin({ body }) {
      if (!auth().settings.clientId) return { state: "done", status: await auth().adopt(body) };
      login = await auth().start(body);
      return pollLogin();
    },
    pollLogin,
    logout() {
      login = undefined;
      return auth().logout();
    },
    shareLogin: ({ params, body }) => source.shareLogin(params.name, body.shared),

    listModels: async ({ query: { worker = null, backend } }) => ({
      backends: await source.models(worker, { backend }),
    }),
    verifyModels: async ({ body: { worker = null, backend } }) => ({
      backends: await source.models(worker, { backend, verify: true }),
    }),

    checkSource: async () => ({
      findings: await (checking ??= source.check().finally(() => (checking = undefined))),
    }),
    async checkChat({ body }) {
      const { agent } = await resolveAgent(agents, body.agent);
      return { findings: await source.checkChat({ ...body, agent }) };
    },

    workspace: async () => ({ layout: await layout.read(), entities: await entities.list() }),
    selectPane: ({ params }) => layout.openPane(params.entityId),
    closePane: ({ params }) => layout.closePane(params.entityId),
    openTab: async ({ body: { target, title } }) => ({
      id: await layout.openTab(target, { title }),
    }),
    async selectTab({ params: { tabId } }) {
      if (!(await layout.selectTab(tabId)))
        throw new FarhandError("not_found", `Tab ${tabId} is not open.`);
    },
    closeTab: ({ params }) => layout.closeTab(params.tabId),
  });
}

function unsupported(message: string): never {
  throw new FarhandError("unsupported", message);
}
