import { type ErrorCode, FarhandError, toErrorInfo } from "@farhand/core";
import { keepAliveMs, parseBoundedJson, parseFromPeer, upgradeHint } from "@farhand/core/support";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { z } from "zod";

const statuses: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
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

const laterClient = upgradeHint("client", "source");

export function errorResponse(error: unknown, context: Context): Response {
  const info = toErrorInfo(error);
  return context.json({ error: info }, statuses[info.code] ?? 500);
}

export function noSuchRoute(context: Context): Response {
  const { method, path } = context.req;
  const missing = `There is no ${method} ${path}.`;
  const version = /\/v(\d+)\//.exec(path)?.[1];
  const error = path.includes("/v1/")
    ? new FarhandError("not_found", `${missing} ${laterClient}`)
    : Number(version) > 1
      ? new FarhandError(
          "version_mismatch",
          `Upgrade Farhand on the source: it serves version 1 of the API, not ${version}.`,
        )
      : new FarhandError("not_found", missing);
  return errorResponse(error, context);
}

export function parseBody<T>(text: string, schema: z.ZodType<T>): T {
  const body = parseBoundedJson(text, "The request's body");
  return parseFromPeer(schema, body, "The request", { hint: laterClient });
}

/** Server-sent events, for as long as the reader stays. A failure is the stream's last message. */
export async function eventStream(
  context: Context,
  follow: (signal: AbortSignal) => Promise<AsyncIterable<object>>,
): Promise<Response> {
  const gone = new AbortController();
  // First, so that a failure is an HTTP error, and the stream misses nothing after its head.
  const events = await follow(AbortSignal.any([gone.signal, context.req.raw.signal])).catch(
    (error: unknown) => {
      gone.abort();
      throw error;
    },
  );
  // Or nginx would hold the events back.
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

/** A download. `until` turns the signal that marks its end into one that may also cut it short. */
export async function byteStream(
  pieces: AsyncIterable<Uint8Array | string> | Uint8Array[],
  {
    type,
    status,
    until,
  }: { type: string; status?: number; until: (end: AbortSignal) => AbortSignal },
): Promise<Response> {
  const all = (async function* () {
    const end = new AbortController();
    const signal = until(end.signal);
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
  // An agent may have written it, so a browser must never take it for a page of ours.
  const headers = { "content-type": type, "content-disposition": "attachment" };
  return new Response(body, { status, headers });
}
