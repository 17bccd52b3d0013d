import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, isIPv6 } from "node:net";
import { hostname } from "node:os";
import { createSecureContext } from "node:tls";
import { FarhandError, messageOf } from "@farhand/core";
import { isLoopback } from "@farhand/core/support";
import type { AllowedSites, Handler } from "@farhand/server";
import { getRequestListener } from "@hono/node-server";
import { failWith } from "./failure.ts";
import { readTls } from "./tls-files.ts";

export interface ListenerOptions {
  host?: string;
  port?: number;
  cert?: string;
  key?: string;
  /** The address at which a proxy serves the API over TLS. */
  behindProxy?: string;
  allowOrigin?: string[];
}

const defaultPort = 7421;
const loopback = "127.0.0.1";

/** Checks how the API is to be exposed, before anything is started. */
export async function planListener(options: ListenerOptions) {
  const { allowOrigin = [] } = options;
  const host = options.host?.replace(/[[\]]/g, "") ?? loopback;
  const tls = await readTls(options);
  const certificate = tls && readCertificate(tls);
  const proxy = options.behindProxy === undefined ? undefined : URL.parse(options.behindProxy);
  if (proxy !== undefined && proxy?.protocol !== "https:") {
    const message = "--behind-proxy takes the proxy's https:// address.";
    throw new FarhandError("invalid_input", message);
  }
  if (!isLoopback(host) && !tls && !proxy) {
    const message = `On ${host}, tokens would cross the network in the clear. Give --cert and --key, or name the proxy that speaks TLS with --behind-proxy.`;
    throw new FarhandError("invalid_input", message);
  }
  const sites: AllowedSites = {
    hosts: (name) => name === proxy?.hostname || certificate?.checkHost(name) !== undefined,
    origins: proxy ? [proxy.origin, ...allowOrigin] : allowOrigin,
  };

  /** `url` is for browsers and other machines, and `localUrl` for this machine's commands. */
  async function listen(resources: AsyncDisposableStack, handler: Handler, lastPort?: number) {
    const handle = getRequestListener(handler);
    const open = async (address: string, port: number, secure?: typeof tls) => {
      const listener: RequestListener = (...args) => void handle(...args);
      // An import may take longer to upload than Node allows a request by default.
      const settings = { requestTimeout: 0, headersTimeout: 60_000, ...secure };
      const server = secure
        ? createTlsServer(settings, listener)
        : createServer(settings, listener);
      await once(server.listen(port, address), "listening");
      resources.defer(() => server.close().closeAllConnections());
      return (server.address() as AddressInfo).port;
    };
    const refuse = failWith(
      "conflict",
      `The API cannot use port ${options.port ?? defaultPort} on ${host}`,
    );
    // With no --port, the last one comes first, so that pages which are still open find this `serve`.
    const ports = options.port ? [options.port] : [lastPort, options.port ?? defaultPort, 0];
    let listening: Promise<number> = Promise.reject(new Error());
    for (const wanted of ports)
      if (wanted !== undefined) listening = listening.catch(() => open(host, wanted, tls));
    const port = await listening.catch(refuse);
    const own = `${tls ? "https" : "http"}://${nameFor(host, certificate)}:${port}`;
    const localPort = host === loopback && !tls ? port : await open(loopback, 0);
    return {
      port,
      url: proxy?.href.replace(/\/$/, "") ?? own,
      localUrl: `http://${loopback}:${localPort}`,
    };
  }
  return { sites, listen };
}

function readCertificate(tls: { cert: Buffer; key: Buffer }): X509Certificate {
  try {
    createSecureContext(tls);
    return new X509Certificate(tls.cert);
  } catch (cause) {
    const message = `--cert and --key are not a certificate and its key, in PEM: ${messageOf(cause)}`;
    throw new FarhandError("invalid_input", message, { cause });
  }
}

/** A host name for the page's address: one that the certificate is good for, if it has any. */
function nameFor(host: string, certificate: X509Certificate | undefined): string {
  const named = /(?:^|, )(?:DNS|IP Address):([\w.-]+)(?:,|$)/.exec(
    certificate?.subjectAltName ?? "",
  );
  return (
    named?.[1] ??
    (["0.0.0.0", "::"].includes(host) ? hostname() : isIPv6(host) ? `[${host}]` : host)
  );
}
