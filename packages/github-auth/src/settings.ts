import { type Clock, FarhandError, systemClock } from "@farhand/core";
import { githubHostSchema } from "@farhand/core/backend";
import { type Environment, isLoopback, parseJson, parseOrThrow } from "@farhand/core/support";
import { z } from "zod";

export interface GitHubUrls {
  /** Where the device flow runs. */
  login: string;
  /** The REST API, which has the account and the token exchange. */
  rest: string;
  /** Copilot's models. */
  copilot: string;
}

/** Each setting that is left out is read from `env`. */
export interface GitHubOptions {
  /** `github.com` or `NAME.ghe.com`. `GITHUB_COPILOT_HOST`. */
  host?: string;
  /** Of your own OAuth app or GitHub App. `GITHUB_COPILOT_CLIENT_ID`. */
  clientId?: string;
  /** In place of those of `host`. `GITHUB_COPILOT_LOGIN_URL`, `_REST_URL` and `_API_URL`. */
  urls?: Partial<GitHubUrls>;
  /** Who the client says it is. `GITHUB_COPILOT_HEADERS`, as a JSON object. */
  headers?: Record<string, string>;
  /** Default `process.env`. */
  env?: Environment;
  fetch?: typeof fetch;
  clock?: Clock;
}

export interface GitHubSettings extends Required<Omit<GitHubOptions, "host" | "clientId">> {
  host: string | undefined;
  clientId: string | undefined;
}

const product = "Farhand/0";

export const secureUrlSchema = z.string().transform((text, context) => {
  const url = URL.parse(text);
  const secure =
    url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
  if (secure && url.href === url.origin + url.pathname) return url.href.replace(/\/+$/, "");
  context.addIssue("expected an https URL, or an http one on loopback, with no user or query");
  return z.NEVER;
});

const headersSchema = z.record(
  z.string().regex(/^(?!authorization$|x-initiator$)[\w-]+$/i, "this header cannot be set"),
  z.string().regex(/^[ -~]*$/, "expected printable ASCII"),
);

/** Takes a host as people write it: in any case, or as a URL. */
export function hostOf(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/^https?:\/\/|\/+$/g, "");
}

export function parseHost(text: string): string {
  return parseOrThrow(githubHostSchema, hostOf(text), "The GitHub host");
}

export function readSettings(options: GitHubOptions = {}): GitHubSettings {
  const { env = process.env, fetch = globalThis.fetch, clock = systemClock } = options;
  const variable = (name: string) => env[`GITHUB_COPILOT_${name}`]?.trim() || undefined;
  const url = (given: string | undefined, name: string) =>
    parseOrThrow(secureUrlSchema.optional(), given ?? variable(name), `GITHUB_COPILOT_${name}`);
  // GH_HOST may name an Enterprise Server, which has no Copilot of its own.
  const tenant = [env.COPILOT_GH_HOST, env.GH_HOST].find((one) =>
    hostOf(one ?? "").endsWith(".ghe.com"),
  );
  const host = options.host ?? variable("HOST") ?? tenant;
  const headers = parseOrThrow(
    headersSchema,
    options.headers ?? parseJson(variable("HEADERS") ?? "{}"),
    "GITHUB_COPILOT_HEADERS",
  );
  return {
    host: host === undefined ? undefined : parseHost(host),
    clientId: options.clientId ?? variable("CLIENT_ID"),
    urls: {
      login: url(options.urls?.login, "LOGIN_URL"),
      rest: url(options.urls?.rest, "REST_URL"),
      copilot: url(options.urls?.copilot, "API_URL"),
    },
    headers: {
      "user-agent": product,
      "editor-version": product,
      ...Object.fromEntries(new Headers(headers)),
    },
    env,
    fetch,
    clock,
  };
}

/** Where a credential of `host` may go. URLs that were set serve one host, and refuse any other. */
export function urlsOf(
  { urls, host: own = "github.com" }: GitHubSettings,
  host: string,
): GitHubUrls {
  if (host !== own && Object.values(urls).some(Boolean)) {
    const message = `This machine's GitHub URLs are set for ${own}, so a sign-in for ${host} is not sent to them. Unset them, or set GITHUB_COPILOT_HOST.`;
    throw new FarhandError("forbidden", message);
  }
  const copilot = host === "github.com" ? "api.githubcopilot.com" : `copilot-api.${host}`;
  return {
    login: urls.login ?? `https://${host}`,
    rest: urls.rest ?? `https://api.${host}`,
    copilot: urls.copilot ?? `https://${copilot}`,
  };
}
