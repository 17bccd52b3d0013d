import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { FarhandError, messageOf } from "@farhand/core";
import { WebSocket, WebSocketServer } from "ws";
import { bounds } from "./bounds.ts";
import { ByteStream } from "./byte-stream.ts";
import type { Context } from "./context.ts";
import { asLinkError, onAbort } from "./failure.ts";

export interface ListenAddress {
  /** Default 127.0.0.1. */
  host?: string;
  /** 0 picks a free one. */
  port: number;
}

export interface Listener {
  url: string;
  /** Also cuts every connection that it accepted. */
  close(): Promise<void>;
}

const webSocketOptions = { maxPayload: bounds.webSocketMessageBytes, perMessageDeflate: false };

/** `ws` sets TCP_NODELAY on the socket itself. */
class WebSocketStream extends ByteStream {
  readonly #webSocket: WebSocket;
  readonly #socket: Socket;

  constructor(webSocket: WebSocket, socket: Socket) {
    super();
    this.#webSocket = webSocket;
    this.#socket = socket;
    webSocket.on("message", (data: Buffer) => this.push(data) || webSocket.pause());
    webSocket.on("error", (error) => this.destroy(error));
    // The layers above get a turn to read what came just before the hang-up.
    webSocket.on("close", () => setImmediate(() => this.destroy()));
  }

  get bytesReceived(): number {
    return this.#socket.bytesRead;
  }

  override _read(): void {
    this.#webSocket.resume();
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk));
    for (let offset = 0; offset < bytes.length; offset += bounds.webSocketMessageBytes) {
      this.#webSocket.send(bytes.subarray(offset, offset + bounds.webSocketMessageBytes));
    }
    if (this.#socket.writableLength > bounds.unsentBytes) this.#socket.once("drain", done);
    else done();
  }

  protected hangUp(): void {
    this.#webSocket.terminate();
  }
}

/** Rejects with `link_down`. `signal` ends the attempt, but not the stream that it gave. */
export function dial(url: string, context: Context, signal: AbortSignal): Promise<ByteStream> {
  const { promise, resolve, reject } = Promise.withResolvers<ByteStream>();
  const webSocket = new WebSocket(url, webSocketOptions);
  const giveUp = (cause: unknown) => {
    reject(asLinkError(cause, `Cannot reach ${url}`));
    webSocket.terminate();
  };
  webSocket.on("error", giveUp);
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

/**
 * A connection counts against `bounds.pendingHandshakes` from its first packet until it closes or
 * `accept` calls `trust`.
 */
export async function listen(
  { host = "127.0.0.1", port }: ListenAddress,
  context: Context,
  accept: (stream: ByteStream, trust: () => void) => void,
): Promise<Listener> {
  const sockets = new Set<Socket>();
  /** Each with the function that stops its timer for the upgrade. */
  const pending = new Map<Duplex, () => void>();
  const upgrader = new WebSocketServer({ ...webSocketOptions, noServer: true });

  const server = createServer((_request, response) => {
    response.writeHead(426, { connection: "close" }).end("This port takes Farhand links only.\n");
  });
  server.on("connection", (socket) => {
    if (pending.size >= bounds.pendingHandshakes) return void socket.destroy();
    const stopTimer = context.clock.after(context.timings.handshakeMs, () => socket.destroy());
    sockets.add(socket);
    pending.set(socket, stopTimer);
    socket.on("error", () => {}); // `close` follows.
    socket.on("close", () => {
      stopTimer();
      sockets.delete(socket);
      pending.delete(socket);
    });
  });
  server.on("upgrade", (request, socket, head) => {
    // Browsers always send an origin, and no web page has any business here.
    if (request.headers.origin !== undefined || "sec-websocket-origin" in request.headers) {
      socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n", () => socket.destroy());
      return;
    }
    upgrader.handleUpgrade(request, socket, head, (webSocket) => {
      pending.get(socket)?.();
      accept(new WebSocketStream(webSocket, request.socket), () => pending.delete(socket));
    });
  });

  try {
    await once(server.listen({ host, port }), "listening");
  } catch (cause) {
    const taken = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
    const why = taken ? "the port is in use. Choose another, or stop what holds it." : undefined;
    throw new FarhandError(
      taken ? "conflict" : "invalid_input",
      `Cannot listen on ${host}:${port}: ${why ?? messageOf(cause)}`,
      { cause },
    );
  }
  server.on("error", (error) => {
    context.logger.warn("Could not accept a connection", { error: error.message });
  });

  return {
    url: `ws://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
