import { FarhandError } from "@farhand/core";
import { operation, routeOf } from "@farhand/core/api";
import { parseBoundedJson, parseFromPeer, parseOrThrow } from "@farhand/core/support";
import type { Source } from "@farhand/kit";
import { withTraceparent } from "@farhand/telemetry";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { noAgents } from "./agents.ts";
import { refuseOtherSites } from "./allowed-sites.ts";
import type { ApiOptions } from "./api-options.ts";
import { BodyBudget, type Share } from "./body-budget.ts";
import { chatRoutes } from "./chat-handlers.ts";
import { mergeRoutes } from "./merge-handlers.ts";
import { describeApi } from "./openapi.ts";
import { onlyAsOwner, serveOrPassOn } from "./pass-on.ts";
import { projectRoutes } from "./project-handlers.ts";
import { errorResponse, laterClient, noSuchRoute, respond } from "./responses.ts";
import { type AnyCall, type Route, routesOf } from "./route.ts";
import { sourceRoutes } from "./source-handlers.ts";
import { type Caller, isSameSecret, trustedCaller } from "./tokens.ts";
import { useChatRoutes } from "./use-chat.ts";

export type Handler = (request: Request) => Promise<Response>;

const describe = operation("GET /openapi.json", {
  summary: "Reads this document",
  answer: () => z.unknown(),
});

/** The HTTP API, as a fetch handler. */
export function createApi(source: Source, options: ApiOptions): Handler {
  const { chats } = source;
  const { token, tokens, agents = noAgents, others } = options;
  if (token === undefined ? !tokens : token.length < 16) {
    const message = "The API needs `tokens`, or a `token` of at least 16 characters.";
    throw new FarhandError("invalid_input", message);
  }
  const base = ["", ...(options.prefix ?? "").split("/").filter(Boolean), "v1"].join("/");

  /** Answers a call here, or has the chat's owner answer it. */
  async function serve(route: Route, given: AnyCall): Promise<Response> {
    const call = route.admit ? { ...given, body: route.admit(given) } : given;
    const { passOn } = route;
    if (!others || !passOn) return respond(route, call);
    const { params, query = {}, body, request } = call;
    const { method, path } = routeOf(route, (name) => encodeURIComponent(params[name] ?? ""));
    const command = {
      method,
      path: `/v1${path}${new URL(request.url).search}`,
      body: route.body && Buffer.from(JSON.stringify(body)),
      repeatable: (typeof passOn === "function" ? passOn(query) : passOn) === "repeatable",
    };
    const here = () => respond(route, call).catch(errorResponse);
    return serveOrPassOn(params.id ?? "", command, request.signal, { chats, others, here });
  }

  let document: object | undefined;
  const onChats = chatRoutes(chats, agents);
  const routes: Route[] = [
    onChats,
    mergeRoutes(chats),
    projectRoutes(source),
    sourceRoutes(source, agents, options),
    useChatRoutes(chats, agents, (name, caller, params, body) => {
      const route = onChats[name];
      // With a request of its own, the command goes on if the caller leaves.
      const request = new Request("http://localhost");
      const input = { query: {}, body: parseBody(route, body) };
      return serve(route, { operation: route, params, ...input, caller, request });
    }),
    routesOf({ describe }, { describe: async () => (document ??= describeApi(routes, base)) }),
  ].flatMap(Object.values);

  others?.answerWith(
    mount(new Hono().use("/v1/chats/:id/*", onlyAsOwner(chats)), "/v1", routes, async (route, c) =>
      respond(route, await readCall(route, c, trustedCaller)),
    ),
  );

  const budget = new BodyBudget();
  const app = new Hono().use(refuseOtherSites(options)).use(async (c, next) => {
    await next();
    c.res.headers.set("cache-control", "no-store");
    c.res.headers.set("x-content-type-options", "nosniff");
  });
  return mount(app, base, routes, async (route, c) => {
    const caller = await identify(c.req.header("authorization"), options);
    if (route.scope === "full" && caller.scope !== "full")
      throw new FarhandError("forbidden", `The token ${caller.name} is read-only.`);
    // A read-only token may send only small bodies, so that it cannot keep large prompts waiting.
    using share = budget.share(c.req.raw, { small: route.scope === "read" });
    return await serve(route, await readCall(route, c, caller, share));
  });
}

function mount(
  app: Hono,
  base: string,
  routes: readonly Route[],
  serve: (route: Route, context: Context) => Promise<Response>,
): Handler {
  for (const route of routes) app.on(route.method, base + route.path, (c) => serve(route, c));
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
  const caller = token && isSameSecret(given, token) ? trustedCaller : await tokens?.verify(given);
  if (caller) return caller;
  throw new FarhandError("unauthorized", "The token is not one of this source's, or was revoked.");
}

/** A request from another source needs no `share`, since that source has bounded its body. */
async function readCall(route: Route, { req }: Context, caller: Caller, share?: Share) {
  const query = route.query && parseOrThrow(route.query, req.query(), "The query");
  const json = route.body && parseBoundedJson(await (share ?? req).text(), "The request's body");
  const form = route.upload === "application/octet-stream" ? "bytes" : "lines";
  const upload = route.upload ? (share?.[form]() ?? new Blob([]).stream()) : undefined;
  const body = parseBody(route, json);
  return { operation: route, params: req.param(), query, body, upload, caller, request: req.raw };
}

function parseBody({ body }: Route, json: unknown): unknown {
  return body && parseFromPeer(body, json, "The request", { hint: laterClient });
}
