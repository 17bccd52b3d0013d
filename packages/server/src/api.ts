import { type ErrorInfo, FarhandError, fromErrorInfo } from "@farhand/core";
import type { Identity } from "@farhand/core/api";
import type { GitHubAuth } from "@farhand/github-auth";
import { withTraceparent } from "@farhand/telemetry";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { noAgents } from "./agents.ts";
import type { AgentCatalog, ApiSource } from "./api-source.ts";
import { BodyBudget } from "./body-budget.ts";
import { chatRoutes } from "./chat-routes.ts";
import { checkupRoutes } from "./checkup-routes.ts";
import { fileRoutes } from "./file-routes.ts";
import { checkReach, type Reach } from "./guard.ts";
import { liveRoute } from "./live-route.ts";
import { describeApi } from "./openapi.ts";
import { onlyAsOwner, serveOrPassOn } from "./pass-on.ts";
import { errorResponse, noSuchRoute } from "./responses.ts";
import { readCall, type Route, route } from "./route.ts";
import { signInRoutes } from "./sign-in-routes.ts";
import type { SourceNetwork } from "./source-network.ts";
import { sourceRoutes } from "./source-routes.ts";
import { type Caller, isSameSecret, owner, type Tokens } from "./tokens.ts";
import { turnRoutes } from "./turn-routes.ts";
import { type Post, useChatRoutes } from "./use-chat-routes.ts";
import { workspaceRoutes } from "./workspace-routes.ts";

export interface ApiOptions extends Reach {
  /** A full token for callers on this machine, who may name its files. Give this, `tokens` or both. */
  token?: string;
  /** Tokens that can be read-only, and revoked. */
  tokens?: Tokens;
  agents?: AgentCatalog;
  /** With it, a caller with a full token can sign the source in to GitHub, and out. */
  auth?: GitHubAuth;
  /** The path at which it is mounted, such as `/farhand`. */
  prefix?: string;
  /** With it, a command for a chat that another source owns is passed to that source. */
  others?: SourceNetwork;
  /** How a shell on this machine reaches the source. The page writes the commands that it advises so. */
  commandLine?: Identity["commandLine"];
}

export type Handler = (request: Request) => Promise<Response>;

/** The HTTP API, as a fetch handler. */
export function createApi(source: ApiSource, options: ApiOptions): Handler {
  const { chats } = source;
  const { token, tokens, agents = noAgents, others } = options;
  if (token === undefined ? !tokens : token.length < 16) {
    const message = "The API needs `tokens`, or a `token` of at least 16 characters.";
    throw new FarhandError("invalid_input", message);
  }
  const base = ["", ...(options.prefix ?? "").split("/").filter(Boolean), "v1"].join("/");
  const budget = new BodyBudget();
  /** Made for a request that has its share of the budget, and so must not wait behind it. */
  const nested = new WeakSet<Request>();
  const post: Post = async ({ request: { headers } }, path, body = {}) => {
    const request = new Request(`http://localhost${base}${path}`, {
      method: "POST",
      headers: { authorization: headers.get("authorization") ?? "" },
      body: JSON.stringify(body),
    });
    nested.add(request);
    const response = await handler(request);
    const answer = (await response.json()) as { error?: ErrorInfo };
    if (answer.error) throw fromErrorInfo(answer.error);
    return answer;
  };
  let document: object | undefined;
  const routes: Route[] = [
    ...chatRoutes(chats, agents),
    ...turnRoutes(chats),
    ...fileRoutes(chats),
    ...sourceRoutes(source, agents, tokens, options.commandLine),
    ...signInRoutes(source, options.auth),
    ...checkupRoutes(source, agents),
    ...workspaceRoutes(source),
    ...useChatRoutes(chats, agents, post),
    liveRoute(source),
    route("GET /openapi.json", { name: "describe", summary: "Reads this document" }).json(
      z.unknown(),
      async () => (document ??= describeApi(routes, base)),
    ),
  ];

  const admitted = (app: Hono) =>
    mount(app, "/v1", routes, async (spec, c) => spec.serve(await readCall(spec, c, owner), c));
  others?.answerWith(admitted(new Hono().use("/v1/chats/:id/*", onlyAsOwner(chats))));
  const passing = others && { chats, others, here: admitted(new Hono()) };

  const app = new Hono().use(checkReach(options)).use(async (c, next) => {
    await next();
    c.res.headers.set("cache-control", "no-store");
    c.res.headers.set("x-content-type-options", "nosniff");
  });
  const handler = mount(app, base, routes, async (spec, c) => {
    const caller = await identify(c.req.header("authorization"), options);
    if (spec.scope === "full" && caller.scope !== "full")
      throw new FarhandError("forbidden", `The token ${caller.name} is read-only.`);
    // Or a read-only token could keep every large prompt waiting.
    const small = spec.scope === "read";
    using share = nested.has(c.req.raw) ? undefined : budget.share(c.req.raw, { small });
    const call = await readCall(spec, c, caller, share);
    if (spec.admit) call.body = spec.admit(call);
    if (!passing || !spec.repeatable) return await spec.serve(call, c);
    const { pathname, search } = new URL(c.req.url);
    const command = {
      method: spec.method,
      path: `/v1${pathname.slice(base.length)}${search}`,
      body: spec.body && Buffer.from(JSON.stringify(call.body)),
      repeatable: spec.repeatable(call),
    };
    return await serveOrPassOn(c.req.param("id") ?? "", command, c.req.raw.signal, passing);
  });
  return handler;
}

function mount(
  app: Hono,
  base: string,
  routes: readonly Route[],
  serve: (spec: Route, context: Context) => Promise<Response>,
): Handler {
  for (const spec of routes) app.on(spec.method, base + spec.path, (c) => serve(spec, c));
  app.notFound(noSuchRoute).onError(errorResponse);
  return async (request) =>
    withTraceparent(request.headers.get("traceparent"), () => app.fetch(request));
}

async function identify(header = "", { token, tokens }: ApiOptions): Promise<Caller> {
  const given = /^bearer +(\S+)$/i.exec(header)?.[1];
  if (given === undefined) {
    const message = "The request needs a token, as `Authorization: Bearer TOKEN`.";
    throw new FarhandError("unauthorized", message);
  }
  const caller = token && isSameSecret(given, token) ? owner : await tokens?.verify(given);
  if (caller) return caller;
  throw new FarhandError("unauthorized", "The token is not one of this source's, or was revoked.");
}
