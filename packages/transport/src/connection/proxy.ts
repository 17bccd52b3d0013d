import { BlockList, isIP } from "node:net";
import { FarhandError } from "@farhand/core";
import { isLoopback } from "@farhand/core/support";

/**
 * The proxy that the environment names for a link, if any. A link is always a tunnel, so
 * `HTTPS_PROXY` goes for `ws://` too. Loopback is never sent to a proxy.
 */
export function proxyFor(address: string, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  const read = (name: string) => (env[name.toLowerCase()] || env[name])?.trim();
  const url = new URL(address);
  const name = url.protocol === "ws:" && !read("HTTPS_PROXY") ? "HTTP_PROXY" : "HTTPS_PROXY";
  const text = read(name);
  const exceptions = (read("NO_PROXY") ?? "").toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!text || isLoopback(url.hostname) || exceptions.some((entry) => covers(entry, url))) return;

  const proxy = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy;
  // The value may hold a password.
  throw new FarhandError("invalid_input", `${name} must be an http:// or https:// address.`, {
    reason: "proxy",
  });
}

/** An entry is `*`, a range of addresses, or a host with its subdomains and perhaps a port. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const host = hostname.replace(/^\[|\]$/g, "");
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (bits) {
    const [family, widest] = isIP(host) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
    if (!isIP(host) || isIP(network) !== isIP(host) || Number(bits) > widest) return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const domain = entry.replace(/^\*?\./, "");
  const names = [host, hostname, `${hostname}:${port || (protocol === "ws:" ? 80 : 443)}`];
  return entry === "*" || names.some((name) => name === domain || name.endsWith(`.${domain}`));
}
