import { type ErrorCode, FarhandError, toErrorInfo } from "@farhand/core";
import { keepAliveMs, upgradeHint } from "@farhand/core/support";
import { Context } from "hono";
import { streamSSE } from "hono/streaming";
import type { AnyCall, Route } from "./route.ts";

const statuses: Partial<Record<ErrorCode, number>> = {
  invalid_input: 400,
  secret_missing: 400,
  version_mismatch: 400,
  unsupported: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  already_exists: 409,
  conflict: 409,
  fenced: 409,
  limit_exceeded: 413,
  closed: 503,
  link_down: 502,
  store_unavailable: 503,
  worker_offline: 503,
};

export const laterClient = upgradeHint("client", "source");

/** Runs the call's handler, and sends what it returns in the form that its operation declares. */
export async function respond(route: Route, call: AnyCall): Promise<Response> {
  if (route.events) return eventStream(route, call);
  const result = await route.handle(call);
  if (route.download) return result as Response;
  return Response.json(route.answer ? result : {}, { status: route.statuses?.[0] });
}

export function errorResponse(error: unknown): Response {
  const info = toErrorInfo(error);
  return Response.json({ error: info }, { status: statuses[info.code] ?? 500 });
}

export function noSuchRoute(context: Context): Response {
  const { method, path } = context.req;
  const isV1 = path.includes("/v1/");
  const version = /\/v(\d+)\//.exec(path)?.[1];
  if (!isV1 && Number(version) > 1) {
    const message = `Upgrade Farhand on the source: it serves version 1 of the API, not ${version}.`;
    return errorResponse(new FarhandError("version_mismatch", message));
  }
  const missing = `There is no ${method} ${path}.${isV1 ? ` ${laterClient}` : ""}`;
  return errorResponse(new FarhandError("not_found", missing));
}

/** Server-sent events, for as long as the reader stays. A failure is the stream's last message. */
async function eventStream(route: Route, call: AnyCall): Promise<Response> {
  const gone = new AbortController();
  const signal = call.caller.whileValid(AbortSignal.any([gone.signal, call.request.signal]));
  let events: AsyncIterable<object>;
  try {
    // Before the response starts, so that a failure is an HTTP error and the reader misses no event.
    events = (await route.handle(call, signal)) as typeof events;
  } catch (error) {
    gone.abort();
    throw error;
  }
  const context = new Context(call.request);
  // Without this header, nginx would hold the events back.
  context.header("x-accel-buffering", "no");
  return streamSSE(context, async (stream) => {
    stream.onAbort(() => gone.abort());
    // Clients and proxies give up on a response that stays silent, as one waiting for a worker does.
    let unread: Promise<unknown> | undefined;
    const keepAlive = () =>
      void (unread ??= stream.write(":\n\n").finally(() => (unread = undefined)));
    const timer = setInterval(keepAlive, keepAliveMs);
    keepAlive();
    try {
      for await (const event of events) {
        const id = "seq" in event ? String(event.seq) : undefined;
        await stream.writeSSE({ id, data: JSON.stringify(event) });
      }
    } catch (error) {
      await stream.writeSSE({ event: "error", data: JSON.stringify(toErrorInfo(error)) });
    } finally {
      clearInterval(timer);
      gone.abort();
    }
  });
}

/** The answer of an operation that has `download`. It is cut short if the caller's token is revoked. */
export async function download(
  { operation, caller }: Pick<AnyCall, "operation" | "caller">,
  pieces: AsyncIterable<Uint8Array | string> | Uint8Array[],
  status?: number,
): Promise<Response> {
  const all = (async function* () {
    const end = new AbortController();
    const signal = caller.whileValid(end.signal);
    try {
      for await (const piece of pieces) {
        signal.throwIfAborted();
        // Node's TextEncoderStream takes many times the time and memory on long lines.
        yield typeof piece === "string" ? Buffer.from(piece) : piece;
      }
    } finally {
      end.abort();
    }
  })();
  // Read first, so that a missing file is an HTTP error.
  let first: IteratorResult<Uint8Array> | undefined = await all.next();
  const body = new ReadableStream<Uint8Array>({
    async pull(out) {
      const { done, value } = first ?? (await all.next());
      first = undefined;
      if (done) out.close();
      else out.enqueue(value);
    },
    cancel: () => all.return().then(() => {}),
  });
  // An agent may have written the bytes, so a browser must never take them for a page of ours.
  const headers = { "content-type": operation.download ?? "", "content-disposition": "attachment" };
  return new Response(body, { status, headers });
}
