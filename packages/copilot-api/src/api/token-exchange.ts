import { hasCode } from "@farhand/core";
import { type GitHubCredential, githubTokenSchema } from "@farhand/core/backend";
import { abortable } from "@farhand/core/support";
import { askGitHub, type GitHubSettings, secureUrlSchema, urlsOf } from "@farhand/github-auth";
import { z } from "zod";
import { failed, failureOf, isPassing, type Redact, refusal, serverTimeOf } from "./failure.ts";

/** A bearer, and the only place that it is sent to. Its times are by this machine's clock. */
export interface Pass {
  bearer: string;
  endpoint: string;
  refreshAt: number;
  expiresAt: number;
}

const earlyMs = 2 * 60_000;
const retryMs = 15_000;

const replySchema = z.object({
  token: githubTokenSchema,
  expires_at: z.number(),
  refresh_in: z.number().positive().optional().catch(undefined),
  endpoints: z.object({ api: secureUrlSchema }).optional().catch(undefined),
});

/** Turns one credential into bearers, with one exchange at a time. */
export class TokenExchange {
  readonly #settings: GitHubSettings;
  readonly #credential: GitHubCredential;
  #pass?: Pass;
  #exchanging?: Promise<Pass>;

  constructor(settings: GitHubSettings, credential: GitHubCredential) {
    this.#settings = settings;
    this.#credential = credential;
  }

  /** Takes the credential and `bearer` out of a text, and whatever else looks like one of them. */
  redactor(bearer = this.#credential.token): Redact {
    return (text) =>
      text
        .replaceAll(bearer, "[redacted]")
        .replaceAll(this.#credential.token, "[redacted]")
        .replace(/\b(gh[opsur]_|github_pat_|tid=)[^\s"']{16,}/g, "[redacted]");
  }

  /** One caller's `signal` does not stop the exchange, which others may be waiting for. */
  async pass(signal?: AbortSignal): Promise<Pass> {
    if (this.#pass && this.#settings.clock.now() < this.#pass.refreshAt) return this.#pass;
    this.#exchanging ??= this.#refresh().finally(() => (this.#exchanging = undefined));
    return abortable(this.#exchanging, signal);
  }

  /** After a 401. It spares a newer pass, so that many refusals lead to one exchange. */
  drop(pass: Pass): void {
    if (this.#pass === pass) this.#pass = undefined;
  }

  async #refresh(): Promise<Pass> {
    try {
      return (this.#pass = await this.#exchange());
    } catch (error) {
      const [old, failure, now] = [this.#pass, failureOf(error), this.#settings.clock.now()];
      if (!old || now >= old.expiresAt || !isPassing(failure)) throw error;
      old.refreshAt = Math.min(old.expiresAt, now + (failure?.retryAfterMs ?? retryMs));
      return old;
    }
  }

  async #exchange(): Promise<Pass> {
    const { clock, urls: set } = this.#settings;
    const { kind, token, host } = this.#credential;
    const urls = urlsOf(this.#settings, host);
    const direct = {
      bearer: token,
      endpoint: urls.copilot,
      refreshAt: Infinity,
      expiresAt: Infinity,
    };
    if (kind === "bearer") return direct;

    const askedAt = clock.now();
    const headers = { authorization: `token ${token}` };
    const url = `${urls.rest}/copilot_internal/v2/token`;
    const reply = await askGitHub(this.#settings, url, { headers }).catch((error: unknown) => {
      throw hasCode(error, "link_down") ? failed({ kind: "transient" }, error.message) : error;
    });
    if (reply.status === 404) return direct;
    if (reply.status !== 200) throw refusal(reply, this.redactor(), clock.now());
    const issued = replySchema.safeParse(reply.json).data;
    if (!issued) throw failed({ kind: "transient" }, "The token exchange gave no token.");

    // A lifetime and not a time, since this machine's clock may be wrong.
    const lifetimeMs = issued.refresh_in
      ? (issued.refresh_in + 60) * 1000
      : issued.expires_at * 1000 - (serverTimeOf(reply.headers) ?? askedAt);
    const named = issued.endpoints?.api;
    return {
      bearer: issued.token,
      endpoint: set.copilot ?? (named && mayServe(named, host) ? named : urls.copilot),
      refreshAt: askedAt + Math.max(lifetimeMs - earlyMs, retryMs),
      expiresAt: askedAt + lifetimeMs,
    };
  }
}

/** A tenant's traffic stays away from the public service. */
function mayServe(endpoint: string, host: string): boolean {
  const isPublic = /(^|\.)github(copilot)?\.com\.?$/.test(new URL(endpoint).hostname);
  return host === "github.com" || !isPublic;
}
