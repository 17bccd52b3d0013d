import { join } from "node:path";
import { type Clock, FarhandError, type Logger, silentLogger } from "@farhand/core";
import { type GitHubCredential, githubCredentialSchema } from "@farhand/core/backend";
import { parseJson, parseOrThrow, RecentMap, withTimeout } from "@farhand/core/support";
import { GitHubAuth, type GitHubSettings, readText, unreachable } from "@farhand/github-auth";
import { Catalogue } from "./catalogue.ts";
import { digest } from "./digest.ts";
import { errorBodyBytes, failed, type Redact, refusal } from "./failure.ts";
import { type Quota, quotasIn } from "./quota.ts";
import { TokenExchange } from "./token-exchange.ts";
import { Verdicts } from "./verdicts.ts";

export interface AccountOptions {
  /** The sign-in, with the endpoints, headers, `fetch` and clock. Default: no stored login. */
  auth?: GitHubAuth;
  /** Where verdicts on models are stored. Without it, they last as long as the process. */
  directory?: string;
  /** How long Copilot may take over the head or the next event of an answer. Default 4 minutes. */
  stallMs?: number;
  logger?: Logger;
}

export interface Answer {
  response: Response;
  redact: Redact;
}

const listingMs = 30_000;
const listingBytes = 8 * 1024 * 1024;

/** All that is known of Copilot for one credential. */
export class Account {
  readonly catalogue: Catalogue;
  readonly verdicts: Verdicts;
  readonly stallMs: number;
  readonly clock: Clock;
  /** As of the latest answer that said. */
  quotas: Quota[] = [];
  readonly #settings: GitHubSettings;
  readonly #exchange: TokenExchange;

  constructor(settings: GitHubSettings, credential: GitHubCredential, options: AccountOptions) {
    const { directory, stallMs = 4 * 60_000, logger = silentLogger } = options;
    this.#settings = settings;
    this.#exchange = new TokenExchange(settings, credential);
    this.clock = settings.clock;
    this.stallMs = stallMs;
    this.catalogue = new Catalogue(() => this.#list(), this.clock);
    const place = directory && join(directory, "verdicts", keyOf(credential));
    this.verdicts = new Verdicts(place, this.clock, logger);
  }

  /**
   * Signs a request and sends it, once more after a 401. It resolves only to a success.
   * `onSend` is not called if there is no bearer to send it with.
   */
  async send(
    path: string,
    init: { headers?: Headers; body?: string; signal?: AbortSignal },
    onSend?: () => void,
  ): Promise<Answer> {
    const { fetch, headers: identity } = this.#settings;
    for (let retried = false; ; retried = true) {
      const pass = await this.#exchange.pass(init.signal);
      const redact = this.#exchange.redactor(pass.bearer);
      const url = pass.endpoint + path;
      const headers = new Headers(init.headers);
      headers.set("x-request-id", crypto.randomUUID());
      headers.set("x-github-api-version", "2025-05-01");
      for (const [name, value] of Object.entries(identity)) headers.set(name, value);
      headers.set("authorization", `Bearer ${pass.bearer}`);

      onSend?.();
      const outcome = await this.#within(this.stallMs, init.signal, url, async (signal) => {
        const method = init.body === undefined ? "GET" : "POST";
        const response = await fetch(url, { ...init, method, headers, redirect: "manual", signal });
        return { response, text: response.ok ? "" : await readText(response, errorBodyBytes) };
      });
      const { response, text } = outcome;
      const quotas = quotasIn(response.headers);
      if (quotas.length > 0) this.quotas = quotas;
      if (response.ok) return { response, redact };
      const { status } = response;
      if (status === 401) this.#exchange.drop(pass);
      // A credential that is its own bearer would only be refused again.
      if (status !== 401 || retried || pass.expiresAt === Infinity)
        throw refusal({ status, headers: response.headers, text }, redact, this.clock.now());
    }
  }

  async #list(): Promise<unknown> {
    const { endpoint } = await this.#exchange.pass();
    return this.#within(listingMs, undefined, endpoint, async (signal) => {
      const { response } = await this.send("/models", { signal });
      return parseJson(await readText(response, listingBytes));
    });
  }

  /** Silence and a failure of the network become transient failures. */
  #within<T>(
    ms: number,
    signal: AbortSignal | undefined,
    url: string,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const reason = () => new Error(`no reply in ${ms / 1000} s`);
    return withTimeout(this.clock, ms, work, { signal, reason }).catch((error: unknown) => {
      signal?.throwIfAborted();
      if (error instanceof FarhandError) throw error;
      throw failed({ kind: "transient" }, this.#exchange.redactor()(unreachable(url, error)));
    });
  }
}

function keyOf({ kind, host, token }: GitHubCredential): string {
  return digest(`${kind} ${host} ${token}`);
}

/** One `Account` for each credential in use. */
export class Accounts {
  readonly #options: AccountOptions;
  readonly #auth: GitHubAuth;
  readonly #accounts = new RecentMap<string, Account>(64);

  constructor(options: AccountOptions) {
    this.#options = options;
    this.#auth = options.auth ?? new GitHubAuth();
  }

  /** With no credential given, that of this machine's sign-in as it is now. */
  async of(given: GitHubCredential | undefined, signal?: AbortSignal): Promise<Account> {
    const credential = given
      ? parseOrThrow(githubCredentialSchema, given, "The GitHub credential")
      : await this.#auth.credential(signal);
    if (!credential) {
      const message =
        "The machine that calls Copilot is not signed in to GitHub. Run `farhand login` there, or set GITHUB_COPILOT_OAUTH_TOKEN.";
      throw new FarhandError("not_signed_in", message, { reason: "no_credential" });
    }
    const key = keyOf(credential);
    const account =
      this.#accounts.get(key) ?? new Account(this.#auth.settings, credential, this.#options);
    this.#accounts.set(key, account);
    return account;
  }
}
