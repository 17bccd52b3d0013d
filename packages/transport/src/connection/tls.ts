import { once } from "node:events";
import { connect, createServer, type TLSSocket } from "node:tls";
import { FarhandError } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import type { ByteStream } from "./byte-stream.ts";
import { preSharedKey } from "../pairing/keys.ts";

const tlsOptions = {
  minVersion: "TLSv1.3" as const,
  // OpenSSL ties a key from the callback to SHA-256, and ignores it under any other suite.
  ciphers: "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256",
  ALPNProtocols: ["h2"],
  ca: [],
};

/** The source's half, whoever dialled. */
export async function secureAsClient(stream: ByteStream, key: string): Promise<TLSSocket> {
  stream.lost.throwIfAborted();
  const socket = connect({
    ...tlsOptions,
    socket: stream,
    pskCallback: () => ({ identity: "farhand", psk: preSharedKey(key) }),
    // A server may ignore the key and show a certificate. `requireKey` refuses every one of them,
    // so that nothing rests on a trust store or on NODE_TLS_REJECT_UNAUTHORIZED.
    rejectUnauthorized: false,
  });
  socket.on("error", (error: Error) => stream.destroy(error));
  await abortable(once(socket, "secureConnect"), stream.lost);
  return requireKey(socket);
}

/** The worker's half. It has no certificate, so the key is the only way to finish. */
export async function secureAsServer(stream: ByteStream, key: string): Promise<TLSSocket> {
  stream.lost.throwIfAborted();
  const { promise, resolve } = Promise.withResolvers<TLSSocket>();
  createServer({ ...tlsOptions, pskCallback: () => preSharedKey(key) })
    .on("tlsClientError", (error) => stream.destroy(error))
    .on("secureConnection", (socket) => {
      resolve(socket.on("error", (error: Error) => stream.destroy(error)));
    })
    .emit("connection", stream);
  return requireKey(await abortable(promise, stream.lost));
}

/** TLS 1.3 treats a pre-shared key as a resumed session, and we offer no other session. */
function requireKey(socket: TLSSocket): TLSSocket {
  if (socket.isSessionReused() && !socket.getPeerX509Certificate()) return socket;
  socket.destroy();
  throw new FarhandError("unauthorized", "The other side does not hold this pairing's key.");
}
