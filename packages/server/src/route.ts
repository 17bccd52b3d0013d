import type { Scope } from "@farhand/core/api";
import { parseOrThrow } from "@farhand/core/support";
import type { Context } from "hono";
import { z } from "zod";
import type { Share } from "./body-budget.ts";
import { byteStream, eventStream, parseBody } from "./responses.ts";
import type { Caller } from "./tokens.ts";

type Params<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | Params<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

/** A request that has been checked against its route. */
export interface Call<Path = string, Query = unknown, Body = unknown> {
  params: Record<Params<Path>, string>;
  query: Query;
  body: Body;
  /** The bytes of a route's `upload`. */
  upload?: AsyncIterable<Uint8Array>;
  caller: Caller;
  request: Request;
}

interface Spec<Path, Query, Body> {
  /** OpenAPI's `operationId`. */
  name: string;
  summary: string;
  /** Default: `read` for a GET, and otherwise `full`. */
  scope?: Scope;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** In place of `body`: the media type of a stream of any number of lines. */
  upload?: string;
  /** The request headers that mean something here. */
  headers?: Record<string, string>;
  /** Those of a success. Default 200. */
  statuses?: (200 | 201 | 203 | 204)[];
  /** Runs once, on the source that was called, and returns the body for whichever serves it. */
  admit?: (call: Call<Path, Query, Body>) => Body;
  /** Set if only the chat's owner can serve it. Says whether applying it twice is the same as once. */
  repeatable?: (call: Call<Path, Query, Body>) => boolean;
}

/** One entry of the API: what its OpenAPI operation says, and what serves it. */
export interface Route extends Spec<string, unknown, unknown> {
  method: string;
  path: string;
  answer: { type: string; schema?: z.ZodType };
  serve(call: Call, context: Context): Promise<Response>;
}

type Line<Path extends string> = `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} ${Path}`;

/** Starts a route, as in `route("GET /chats/:id", spec).json(schema, handler)`. */
export function route<Path extends string, Query = undefined, Body = undefined>(
  line: Line<Path>,
  spec: Spec<Path, Query, Body>,
) {
  type Checked = Call<Path, Query, Body>;
  const [method = "", path = ""] = line.split(" ");
  const answering = (
    answer: Route["answer"],
    serve: (call: Checked, context: Context) => Promise<Response>,
  ) =>
    ({ scope: method === "GET" ? "read" : "full", ...spec, method, path, answer, serve }) as Route;

  return {
    answering,
    json: <T>(schema: z.ZodType<T>, handle: (call: Checked) => Promise<NoInfer<T>>) =>
      answering({ type: "application/json", schema }, async (call) =>
        Response.json(await handle(call), { status: spec.statuses?.[0] }),
      ),
    /** Answers `{}`. */
    done: (handle: (call: Checked) => Promise<unknown>) =>
      answering({ type: "application/json", schema: z.object({}) }, async (call) => {
        await handle(call);
        return Response.json({});
      }),
    /** `signal` aborts when the reader leaves, or its token is revoked. */
    events: <T extends object>(
      schema: z.ZodType<T>,
      follow: (call: Checked, signal: AbortSignal) => Promise<AsyncIterable<NoInfer<T>>>,
    ) =>
      answering({ type: "text/event-stream", schema }, (call, context) =>
        eventStream(context, (gone) => follow(call, call.caller.whileValid(gone))),
      ),
    bytes: (
      type: string,
      read: (call: Checked) => Promise<{
        pieces: AsyncIterable<Uint8Array | string> | Uint8Array[];
        status?: number;
      }>,
    ) =>
      answering({ type }, async (call) => {
        const { pieces, status } = await read(call);
        return byteStream(pieces, { type, status, until: call.caller.whileValid });
      }),
  };
}

/** Without a `share`, the body is one that a source has taken in already. */
export async function readCall(
  spec: Route,
  context: Context,
  caller: Caller,
  share?: Share,
): Promise<Call> {
  return {
    params: context.req.param(),
    query: spec.query && parseOrThrow(spec.query, context.req.query(), "The query"),
    body: spec.body && parseBody(await (share ?? context.req).text(), spec.body),
    upload: spec.upload ? share?.lines() : undefined,
    caller,
    request: context.req.raw,
  };
}
