import type { Fetch } from "@farhand/client";

// Importing it instead would load all of `fetch`, for the sake of its WebSocket export.
const http = process.getBuiltinModule("node:http");
const { pipeline, Readable } = process.getBuiltinModule("node:stream");

/** To a `serve` on this machine. Loading the global `fetch` would take a quarter of a command's time. */
export const loopbackFetch: Fetch = (url, { body, ...options }) =>
  new Promise((resolve, reject) => {
    const request = http.request(url, options, (response) =>
      resolve({ status: response.statusCode ?? 0, body: response }),
    );
    request.on("error", reject);
    if (typeof body === "object") pipeline(body, request, () => {});
    else request.end(body);
  });

/** To an API in this process. */
export function handlerFetch(handler: (request: Request) => Promise<Response>): Fetch {
  return async (url, init) => {
    const { status, body } = await handler(new Request(url, init));
    return { status, body: body && Readable.fromWeb(body, { signal: init.signal }) };
  };
}
