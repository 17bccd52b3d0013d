import type { Clock, McpConnection } from "@farhand/core";
import { settlesWithin } from "@farhand/core/support";
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  StreamableHTTPClientTransport,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { mcpLimits } from "./limits.ts";

/** The code of the error that stands in for an answer that will never come. */
export const answerLost = -31_999;

/** Streamable HTTP, where a request fails if its stream ends. The library would wait for ever. */
export class HttpTransport extends StreamableHTTPClientTransport {
  readonly #clock: Clock;
  #closing: Promise<void> | undefined;

  constructor({ endpoint = "", apiKey, headers }: McpConnection, clock: Clock) {
    const url = URL.parse(endpoint);
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
      throw new Error("its endpoint must be an http:// or https:// URL, with no user or password");
    }
    const sent = new Headers(headers);
    if (apiKey) sent.set("authorization", `Bearer ${apiKey}`);
    super(url, {
      requestInit: { headers: sent },
      redirectPolicy: "same-origin",
      fetch: boundedFetch,
    });
    this.#clock = clock;
  }

  override send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    return super.send(message, {
      ...options,
      // If the request has had its answer, the client ignores this second one.
      onRequestStreamEnd: () =>
        this.onmessage?.({
          jsonrpc: "2.0",
          id: message.id,
          error: { code: answerLost, message: "the connection ended before the answer came" },
        }),
    });
  }

  override close(): Promise<void> {
    return (this.#closing ??= settlesWithin(
      this.terminateSession(),
      mcpLimits.graceMs,
      this.#clock,
    ).then(() => super.close()));
  }
}

async function boundedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (!response.body) return response;
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes <= mcpLimits.messageBytes) return controller.enqueue(chunk);
      throw new Error(`it sent a message of over ${mcpLimits.messageBytes / 2 ** 20} MiB`);
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}
