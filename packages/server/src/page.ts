import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { Handler } from "./api.ts";
import { refuseOtherSites, type AllowedSites } from "./allowed-sites.ts";
import { errorResponse, noSuchRoute } from "./responses.ts";

const self = ["'self'"];
const none = ["'none'"];

/** Serves the files in `directory`, which need no token, and leaves `/v1` to `api`. */
export function withPage(api: Handler, directory: string, sites: AllowedSites = {}): Handler {
  const page = new Hono()
    .use(refuseOtherSites(sites))
    .use(
      secureHeaders({
        // HSTS is for whoever owns the domain to decide.
        strictTransportSecurity: false,
        xFrameOptions: "DENY",
        contentSecurityPolicy: {
          defaultSrc: none,
          scriptSrc: self,
          styleSrc: self,
          styleSrcAttr: ["'unsafe-inline'"],
          fontSrc: self,
          connectSrc: self,
          workerSrc: self,
          manifestSrc: self,
          imgSrc: [...self, "blob:", "data:"],
          baseUri: none,
          formAction: none,
          frameAncestors: none,
        },
      }),
    )
    .use(async (c, next) => {
      await next();
      // An asset's name holds its hash.
      const isLasting = c.res.ok && c.req.path.startsWith("/assets/");
      c.header("cache-control", isLasting ? "max-age=31536000, immutable" : "no-cache");
    })
    .get("*", serveStatic({ root: directory }))
    .notFound(noSuchRoute)
    .onError(errorResponse);
  return async (request) =>
    new URL(request.url).pathname.startsWith("/v1/") ? api(request) : page.fetch(request);
}
