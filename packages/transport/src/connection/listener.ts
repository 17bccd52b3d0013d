import { once } from "node:events";
import { createServer, type RequestListener, STATUS_CODES } from "node:http";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { FarhandError, messageOf } from "@farhand/core";
import { WebSocketServer } from "ws";
import type { Context } from "../context.ts";
import { type HubRefusal, refusalHeader, refusalStatuses } from "../hub/hub-protocol.ts";
import { PendingHandshakes } from "./pending-handshakes.ts";
import { webSocketOptions, WebSocketStream } from "./websocket.ts";

export interface ListenAddress {
  /** Default 127.0.0.1. */
  host?: string;
  /** 0 picks a free one. */
  port: number;
}

export interface Listener {
  url: string;
  port: number;
  /** Also cuts every connection that it accepted. */
  close(): Promise<void>;
}

interface ListenSettings extends ListenAddress {
  tls?: { cert: string | Buffer; key: string | Buffer };
  unsentBytes?: number;
}

/**
 * A connection counts against `bounds.pendingHandshakes` from its first packet until it closes or
 * `trust` is called.
 */
export type Accept = (stream: WebSocketStream, trust: () => void) => void;

export function listen(address: ListenAddress, context: Context, accept: Accept) {
  return listenGated(address, context, () => accept);
}

/** `gate` sees each upgrade's `Authorization`. What it returns is called in the same tick, or never. */
export async function listenGated(
  { host = "127.0.0.1", port, tls, unsentBytes }: ListenSettings,
  context: Context,
  gate: (purpose: string) => Accept | HubRefusal,
): Promise<Listener> {
  const sockets = new Set<Socket>();
  const pending = new PendingHandshakes();
  const upgrader = new WebSocketServer({ ...webSocketOptions, noServer: true });

  const server = tls ? await createSecureServer(tls) : createServer(answerRequest);
  server.on("connection", (socket: Socket) => {
    if (!pending.makeRoomFor(socket)) return void socket.destroy();
    const stopTimer = context.clock.after(context.timings.handshakeMs, () => socket.destroy());
    pending.add(socket, stopTimer);
    sockets.add(socket);
    socket.on("error", () => {}); // `close` follows.
    socket.on("close", () => sockets.delete(socket));
  });
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => {});
    const { headers } = request;
    // Browsers always send an origin, and no web page has any business here.
    if (headers.origin !== undefined || "sec-websocket-origin" in headers) return deny(socket, 403);
    const accept = gate(headers.authorization ?? "");
    if (typeof accept === "string") {
      return deny(socket, refusalStatuses[accept], `${refusalHeader}: ${accept}\r\n`);
    }
    upgrader.handleUpgrade(request, socket, head, (webSocket) => {
      const trust = pending.upgrade(request.socket);
      accept(new WebSocketStream(webSocket, request.socket, unsentBytes), trust);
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
    context.logger.warn("Could not accept a connection.", { error: error.message });
  });

  const bound = (server.address() as AddressInfo).port;
  return {
    port: bound,
    url: `${tls ? "wss" : "ws"}://${isIPv6(host) ? `[${host}]` : host}:${bound}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

const answerRequest: RequestListener = ({ url }, response) => {
  const healthy = url?.endsWith("/healthz");
  response.writeHead(healthy ? 200 : 426, { connection: "close" });
  response.end(healthy ? "ok\n" : "This port takes Farhand links only.\n");
};

async function createSecureServer(tls: NonNullable<ListenSettings["tls"]>) {
  const https = await import("node:https");
  try {
    return https.createServer(tls, answerRequest);
  } catch (cause) {
    const message = `The certificate and key must be a pair, in PEM: ${messageOf(cause)}`;
    throw new FarhandError("invalid_input", message, { cause });
  }
}

function deny(socket: Duplex, status: number, headers = ""): void {
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}`;
  socket.end(`${head}Connection: close\r\nContent-Length: 0\r\n\r\n`, () => socket.destroy());
}
