import { FarhandError } from "@farhand/core";
import {
  agentSummarySchema,
  type Identity,
  identitySchema,
  pairRequestSchema,
  scopeSchema,
  tokenInfoSchema,
  tokenNameSchema,
  workerStatusSchema,
} from "@farhand/core/api";
import { z } from "zod";
import { listAgents } from "./agents.ts";
import type { AgentCatalog, ApiSource } from "./api-source.ts";
import { type Route, route } from "./route.ts";
import type { Tokens } from "./tokens.ts";

/** The source's own things: agents, workers and tokens. */
export function sourceRoutes(
  source: ApiSource,
  agents: AgentCatalog,
  stored?: Tokens,
  commandLine?: Identity["commandLine"],
): Route[] {
  const tokens = () => {
    if (stored) return stored;
    throw new FarhandError("unsupported", "This API has one fixed token, and can make no others.");
  };
  return [
    route("GET /me", { name: "whoAmI", summary: "Names the token, and its scope" }).json(
      identitySchema,
      async ({ caller: { name, scope } }) => ({
        name,
        scope,
        workerUrl: source.url,
        commandLine: scope === "full" ? commandLine : undefined,
      }),
    ),

    route("GET /agents", { name: "listAgents", summary: "Lists the registered agents" }).json(
      z.object({ agents: z.array(agentSummarySchema) }),
      async () => ({ agents: await listAgents(agents) }),
    ),

    route("GET /workers", { name: "listWorkers", summary: "Lists the workers" }).json(
      z.object({ workers: z.array(workerStatusSchema) }),
      async () => ({ workers: await source.workers() }),
    ),

    route("PUT /workers/:name", {
      name: "pair",
      summary: "Makes a join code for a worker or a pool",
      body: pairRequestSchema,
    }).json(z.object({ code: z.string() }), async ({ params, body }) => ({
      code: await source.pair(params.name, body),
    })),

    route("DELETE /workers/:name", {
      name: "unpair",
      summary: "Cuts a worker off, and forgets its key",
    }).done(({ params }) => source.unpair(params.name)),

    route("DELETE /pools/:name/code", {
      name: "revokePool",
      summary: "Stops new workers joining a pool",
    }).done(({ params }) => source.revokePool(params.name)),

    route("GET /tokens", { name: "listTokens", summary: "Lists the tokens", scope: "full" }).json(
      z.object({ tokens: z.array(tokenInfoSchema) }),
      async () => ({ tokens: await tokens().list() }),
    ),

    route("POST /tokens", {
      name: "createToken",
      summary: "Makes a token, which is shown this once",
      body: z.strictObject({ name: tokenNameSchema, scope: scopeSchema }),
      statuses: [201],
    }).json(z.object({ token: z.string() }), async ({ body }) => ({
      token: await tokens().create(body.name, body.scope),
    })),

    route("DELETE /tokens/:name", {
      name: "revokeToken",
      summary: "Revokes a token, and ends its open streams",
    }).done(({ params }) => tokens().revoke(params.name)),
  ];
}
