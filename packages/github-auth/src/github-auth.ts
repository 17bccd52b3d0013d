import { FarhandError } from "@farhand/core";
import { type GitHubCredential, githubTokenSchema, type SignInStatus } from "@farhand/core/backend";
import { abortable, ignoring, parseOrThrow, Serial } from "@farhand/core/support";
import { z } from "zod";
import { type DeviceLogin, type Granted, renew, startDeviceLogin } from "./device-flow.ts";
import {
  accountSchema,
  findImport,
  findSignInOf,
  type Found,
  type Machine,
  type Program,
  programs,
} from "./local-sign-ins.ts";
import { readLogin, removeLogin, writeLogin } from "./login-file.ts";
import { askGitHub } from "./request.ts";
import {
  type GitHubOptions,
  type GitHubSettings,
  parseHost,
  readSettings,
  urlsOf,
} from "./settings.ts";

export interface GitHubAuthOptions extends GitHubOptions {
  /** Where a login is stored. Without it, only the environment and imports are used. */
  file?: string;
  /** Whose paths to import from. Default: this machine's. */
  platform?: NodeJS.Platform;
}

interface SignIn {
  credential: GitHubCredential;
  status: SignInStatus;
}

/** What to tell somebody who has no client id. */
export const registrationHelp =
  'To sign in as Farhand, register an OAuth app under Settings > Developer settings on GitHub, tick "Enable Device Flow", and set GITHUB_COPILOT_CLIENT_ID to its client id.';

const variables = { GITHUB_COPILOT_TOKEN: "bearer", GITHUB_COPILOT_OAUTH_TOKEN: "oauth" } as const;
/** Over an hour, which is the least that the Copilot runtime takes. */
const renewEarlyMs = 2 * 60 * 60_000;
const borrowMs = 60_000;

/** A machine's GitHub sign-in. It reads its file for each use, so a login elsewhere takes effect at once. */
export class GitHubAuth {
  readonly file: string | undefined;
  readonly #options: GitHubAuthOptions;
  readonly #changes = new Serial();
  #settings?: GitHubSettings;
  #borrowed?: { key: string; until: number; found: Found };

  constructor(options: GitHubAuthOptions = {}) {
    this.file = options.file;
    this.#options = options;
  }

  /** Read at first use, so that a bad setting fails only what needs GitHub. */
  get settings(): GitHubSettings {
    return (this.#settings ??= readSettings(this.#options));
  }

  /** The first of: a bearer or a token in the environment, the stored login, an import. */
  async credential(signal?: AbortSignal): Promise<GitHubCredential | undefined> {
    return (await abortable(this.#find(), signal))?.credential;
  }

  /** Of the credential in use. Only with `verify` is GitHub asked whose it is. */
  async status(
    options: { verify?: boolean; signal?: AbortSignal } = {},
  ): Promise<SignInStatus | undefined> {
    const found = await abortable(this.#find(), options.signal);
    if (!found || !options.verify) return found?.status;
    return { ...found.status, ...(await this.#identify(found.credential, options.signal)) };
  }

  /** Starts the device flow. Its last poll stores the login. It needs `settings.clientId`. */
  async start(
    options: { host?: string; signal?: AbortSignal } = {},
  ): Promise<DeviceLogin<SignInStatus>> {
    const { clientId } = this.settings;
    if (!clientId)
      throw new FarhandError("unsupported", `No OAuth client id is set. ${registrationHelp}`);
    const from = this.#file();
    const host = this.#hostToSignIn(options.host);
    const keep = async (granted: Granted): Promise<SignInStatus> => {
      const who = await this.#identify({ kind: "oauth", token: granted.token, host });
      await this.#changes.run(() => writeLogin(from, { host, account: who.account, ...granted }));
      return { host, origin: "login", from, ...who };
    };
    return startDeviceLogin(this.settings, { host, clientId }, keep, options.signal);
  }

  /** Stores a login that is the sign-in of `copilot`, or else of `gh`. Their tokens are not copied. */
  async adopt(options: { host?: string; signal?: AbortSignal } = {}): Promise<SignInStatus> {
    const { signal } = options;
    const file = this.#file();
    const host = this.#hostToSignIn(options.host);
    for (const program of programs) {
      const found = await abortable(findSignInOf(program, this.#machine, host), signal);
      if (!found) continue;
      const who = await this.#identify({ kind: "oauth", token: found.token, host }, signal);
      if (who.valid === false) continue;
      const account = who.account ?? found.account;
      await this.#changes.run(() => writeLogin(file, { host, account, program }));
      this.#borrowed = undefined;
      return { host, origin: program, from: found.from, ...who, account };
    }
    const message = `Neither copilot nor gh has a sign-in for ${host} that Farhand can read. Run \`gh auth login --hostname ${host}\` first. ${registrationHelp}`;
    throw new FarhandError("not_signed_in", message);
  }

  /** Deletes the stored login, and says whether there was one. `status` then says what is left. */
  logout(): Promise<boolean> {
    return this.#changes.run(() => removeLogin(this.#file()));
  }

  get #machine(): Machine {
    return { env: this.settings.env, platform: this.#options.platform ?? process.platform };
  }

  #file(): string {
    if (this.file) return this.file;
    throw new FarhandError("invalid_input", "Give GitHubAuth a `file` to keep the login in.");
  }

  #hostToSignIn(given: string | undefined): string {
    const set = this.settings.host;
    const host = given === undefined ? (set ?? "github.com") : parseHost(given);
    if (set === undefined || set === host) return host;
    const message = `This machine is set to use ${set}, so a login for ${host} would be ignored. Change GITHUB_COPILOT_HOST first.`;
    throw new FarhandError("invalid_input", message);
  }

  async #find(): Promise<SignIn | undefined> {
    const { env, host: set } = this.settings;
    for (const [from, kind] of Object.entries(variables)) {
      const value = env[from]?.trim();
      if (!value) continue;
      const token = parseOrThrow(githubTokenSchema, value, from);
      const host = set ?? "github.com";
      return { credential: { kind, token, host }, status: { host, origin: "environment", from } };
    }

    const { file } = this;
    const login = file ? await readLogin(file) : undefined;
    const host = set ?? login?.host ?? "github.com";
    const signIn = (origin: SignInStatus["origin"], { token, ...rest }: Found): SignIn => ({
      credential: { kind: "oauth", token, host },
      status: { host, origin, ...rest },
    });
    if (file && login?.host === host) {
      // A login that has lapsed does not give way to an import, which may be another account's.
      if ("program" in login) {
        const found = await this.#borrow(login.program, host);
        return found && signIn(login.program, { account: login.account, ...found });
      }
      const token = this.#isDue(login) ? await this.#renew(file) : login.token;
      if (token === undefined) return undefined;
      return signIn("login", { token, account: login.account, from: file });
    }
    if (env.GITHUB_COPILOT_NO_LOCAL_IMPORT) return undefined;
    const found = await findImport(this.#machine, host);
    return found && signIn("import", found);
  }

  #borrow(program: Program, host: string): Promise<Found | undefined> {
    return this.#changes.run(async () => {
      const now = this.settings.clock.now();
      const key = `${program} ${host}`;
      if (this.#borrowed?.key === key && now < this.#borrowed.until) return this.#borrowed.found;
      const found = await findSignInOf(program, this.#machine, host);
      this.#borrowed = found && { key, until: now + borrowMs, found };
      return found;
    });
  }

  #isDue({ renewal }: Granted): boolean {
    return renewal !== undefined && this.settings.clock.now() > renewal.expiresAt - renewEarlyMs;
  }

  #renew(file: string): Promise<string | undefined> {
    const read = async () => {
      const login = await readLogin(file);
      return login && "token" in login ? login : undefined;
    };
    return this.#changes.run(async () => {
      const login = await read();
      if (!login?.renewal || !this.#isDue(login)) return login?.token;
      const { host, renewal } = login;
      const app = { host, clientId: renewal.clientId };
      const granted = await renew(this.settings, app, renewal.token).catch((error: unknown) => {
        if (this.settings.clock.now() >= renewal.expiresAt) throw error;
      });
      // Another process may have renewed it, or signed out, meanwhile.
      const current = await read();
      if (!granted || current?.token !== login.token) return current?.token;
      await writeLogin(file, { host, account: login.account, ...granted });
      return granted.token;
    });
  }

  async #identify(
    { kind, token, host }: GitHubCredential,
    signal?: AbortSignal,
  ): Promise<Pick<SignInStatus, "account" | "valid">> {
    if (kind === "bearer") return {};
    const url = `${urlsOf(this.settings, host).rest}/user`;
    const headers = { authorization: `token ${token}` };
    const reply = await askGitHub(this.settings, url, { headers, signal }).catch(
      ignoring("link_down"),
    );
    if (reply?.status === 401) return { valid: false };
    const account = z.object({ login: accountSchema }).safeParse(reply?.json).data?.login;
    return account === undefined ? {} : { account, valid: true };
  }
}
