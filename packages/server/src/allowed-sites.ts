import { isIP } from "node:net";
import { FarhandError } from "@farhand/core";
import type { MiddlewareHandler } from "hono";
import { cors } from "hono/cors";

export interface AllowedSites {
  /** The names under which the API is served, beside `localhost` and IP addresses. */
  hosts?: readonly string[] | ((name: string) => boolean);
  /** The sites whose pages may call it, such as `https://app.example`, beside its own. */
  origins?: readonly string[];
}

/** Refuses requests from other sites' pages, also from a site whose name has been pointed at this machine. */
export function refuseOtherSites({ hosts = [], origins = [] }: AllowedSites): MiddlewareHandler {
  const listed = origins.map(toOrigin);
  const isListedHost = (name: string) =>
    typeof hosts === "function" ? hosts(name) : hosts.some((host) => host.toLowerCase() === name);
  const allowCrossOrigin = cors({ origin: listed, maxAge: 600 });
  return async (context, next) => {
    const { hostname, host } = new URL(context.req.url);
    if (
      hostname !== "localhost" &&
      !isIP(hostname.replace(/^\[|]$/g, "")) &&
      !isListedHost(hostname)
    ) {
      const message = `This API is not served under the name ${hostname}. Its owner must list that name.`;
      throw new FarhandError("forbidden", message);
    }
    const origin = context.req.header("origin");
    if (origin === undefined || URL.parse(origin)?.host === host) return next();
    if (listed.includes(origin)) return allowCrossOrigin(context, next);
    const message = `Pages from ${origin} may not call this API. Its owner must list that origin.`;
    throw new FarhandError("forbidden", message);
  };
}

function toOrigin(given: string): string {
  const url = URL.parse(given);
  if (url && url.href === `${url.origin}/` && !url.host.includes("*")) return url.origin;
  const message = `${given} is not an origin. Write one site, such as https://app.example.`;
  throw new FarhandError("invalid_input", message);
}
