import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { FarhandError } from "@farhand/core";
import { networkReason, onAbort } from "@farhand/core/support";
import { WebSocket } from "ws";
import { bounds } from "../bounds.ts";
import { ByteStream } from "./byte-stream.ts";
import type { Context } from "../context.ts";
import { asLinkError } from "../failure.ts";
import { hubRefusalError, hubRefusalSchema, refusalHeader } from "../hub/hub-protocol.ts";
import { proxyFor } from "./proxy.ts";

export const webSocketOptions = {
  maxPayload: bounds.webSocketMessageBytes,
  perMessageDeflate: false,
};

/** `ws` sets TCP_NODELAY on the socket itself. */
export class WebSocketStream extends ByteStream {
  readonly #webSocket: WebSocket;
  readonly #socket: Socket;
  readonly #unsentBytes: number;

  constructor(webSocket: WebSocket, socket: Socket, unsentBytes: number = bounds.unsentBytes) {
    super();
    this.#webSocket = webSocket;
    this.#socket = socket;
    this.#unsentBytes = unsentBytes;
    webSocket.on("message", (data: Buffer) => this.push(data) || webSocket.pause());
    // `ws` answers every ping, and would queue without end for a peer that reads nothing.
    webSocket.on(
      "ping",
      () => socket.writableLength > unsentBytes + bounds.relayedBytes * 4 && this.destroy(),
    );
    webSocket.on("error", (error) => this.destroy(error));
    // The layers above get a turn to read what came just before the hang-up.
    webSocket.on("close", () => setImmediate(() => this.destroy()));
  }

  get bytesReceived(): number {
    return this.#socket.bytesRead;
  }

  /** The peer answers by itself, unless it has stopped. */
  ping(): void {
    if (!this.destroyed && !this.#socket.writableNeedDrain) this.#webSocket.ping();
  }

  override _read(): void {
    this.#webSocket.resume();
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk));
    for (let offset = 0; offset < bytes.length; offset += bounds.webSocketMessageBytes) {
      this.#webSocket.send(bytes.subarray(offset, offset + bounds.webSocketMessageBytes));
    }
    if (this.#socket.writableLength > this.#unsentBytes) this.#socket.once("drain", done);
    else done();
  }

  protected hangUp(): void {
    this.#webSocket.terminate();
  }
}

/**
 * Rejects with `link_down`, or with a hub's refusal of `purpose`. `signal` ends the attempt, but
 * not the stream that it gave.
 */
export async function dial(
  url: string,
  context: Context,
  signal: AbortSignal,
  purpose?: string,
): Promise<WebSocketStream> {
  const proxy = proxyFor(url);
  // Until the proxy has answered, the agent alone holds the socket.
  const tunnelling = new AbortController();
  const agent =
    proxy &&
    new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { signal: tunnelling.signal });
  const headers = purpose === undefined ? {} : { authorization: purpose };
  const webSocket = new WebSocket(url, { ...webSocketOptions, agent, headers });

  const { promise, resolve, reject } = Promise.withResolvers<WebSocketStream>();
  const giveUp = (cause: unknown) => {
    const way = proxy ? ` through the proxy ${proxy.host}` : "";
    reject(dialError(cause, `Cannot reach ${url}${way}`, proxy !== undefined));
    webSocket.terminate();
    tunnelling.abort();
  };
  webSocket.on("error", giveUp);
  webSocket.once("unexpected-response", (_, response) => giveUp(explainResponse(response, url)));
  webSocket.once("upgrade", ({ socket }) => {
    webSocket.once("open", () => resolve(new WebSocketStream(webSocket, socket)));
  });
  const stopTimer = context.clock.after(context.timings.handshakeMs, () => giveUp("no answer"));
  const stopWatching = onAbort(signal, () => giveUp(signal.reason));
  return promise.finally(() => {
    stopTimer();
    stopWatching();
  });
}

function explainResponse({ headers, statusCode }: IncomingMessage, url: string) {
  const refusal = hubRefusalSchema.safeParse(headers[refusalHeader]).data;
  if (refusal) return hubRefusalError(refusal, url);
  if (statusCode === 407) return "the proxy wants a user and a password, in HTTPS_PROXY.";
  if (statusCode === 426) return "a proxy on the way does not pass the Upgrade header on.";
  return `the answer was HTTP ${statusCode}.`;
}

/** `what` names the attempt. */
function dialError(cause: unknown, what: string, isProxied: boolean): FarhandError {
  if (cause instanceof FarhandError) return cause;
  const found = networkReason((cause as NodeJS.ErrnoException | undefined)?.code);
  const { message } = asLinkError(cause, what);
  if (found !== "untrusted_certificate")
    return new FarhandError("link_down", message, { cause, reason: isProxied ? "proxy" : found });
  const advice = "To trust a private CA, name its file in NODE_EXTRA_CA_CERTS.";
  return new FarhandError("link_down", `${message}. ${advice}`, { cause, reason: found });
}
