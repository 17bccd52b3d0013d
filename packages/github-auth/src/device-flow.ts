import { FarhandError } from "@farhand/core";
import { githubTokenSchema } from "@farhand/core/backend";
import { ignoring, parseOrThrow, Serial, sleep } from "@farhand/core/support";
import { z } from "zod";
import { askGitHub } from "./request.ts";
import { type GitHubSettings, secureUrlSchema, urlsOf } from "./settings.ts";

export interface App {
  host: string;
  clientId: string;
}

/** A GitHub App's token expires, and comes with the means to renew it. */
export interface Granted {
  token: string;
  renewal?: { clientId: string; token: string; expiresAt: number };
}

export type DevicePoll<T> =
  | { state: "pending"; retryInMs: number }
  | { state: "expired" | "denied" }
  | { state: "done"; status: T };

const seconds = z.number().positive().max(86_400);

const codesSchema = z.object({
  device_code: z.string().min(1),
  user_code: z.string().regex(/^[\w-]{1,32}$/),
  verification_uri: secureUrlSchema,
  interval: seconds.default(5),
  expires_in: seconds.default(900),
});

const refusalSchema = z.object({
  error: z.string().regex(/^[\w ]{1,64}$/),
  interval: seconds.optional(),
});

const grantSchema = z.object({
  access_token: githubTokenSchema,
  refresh_token: githubTokenSchema.optional(),
  expires_in: z.number().positive().optional(),
});

/** A sign-in that waits for a person to enter `userCode` at `verificationUri`. */
export interface DeviceLogin<T> {
  readonly userCode: string;
  readonly verificationUri: string;
  /** In milliseconds since 1970. */
  readonly expiresAt: number;
  /** Safe to call at any rate: it asks GitHub only as often as GitHub allows. An outcome is final. */
  poll(signal?: AbortSignal): Promise<DevicePoll<T>>;
  /** Polls to the end. Throws `not_signed_in` if the code expires or the person says no. */
  wait(signal?: AbortSignal): Promise<T>;
}

export async function startDeviceLogin<T>(
  settings: GitHubSettings,
  app: App,
  keep: (granted: Granted) => Promise<T>,
  signal?: AbortSignal,
): Promise<DeviceLogin<T>> {
  const { json, refusal } = await post(
    settings,
    app,
    "device/code",
    { scope: "read:user" },
    signal,
  );
  if (refusal) throw refused(refusal.error);
  const codes = parseOrThrow(codesSchema, json, "GitHub's device code", "protocol");
  const { clock } = settings;
  const grant_type = "urn:ietf:params:oauth:grant-type:device_code";
  const form = { device_code: codes.device_code, grant_type };
  const expiresAt = clock.now() + codes.expires_in * 1000;
  const polls = new Serial();
  let intervalMs = codes.interval * 1000;
  let dueAt = clock.now() + intervalMs;
  let granted: Granted | undefined;
  let outcome: DevicePoll<T> | undefined;

  async function ask(signal?: AbortSignal): Promise<DevicePoll<T> | undefined> {
    // GitHub gives the token once, so it is held until it has been saved.
    if (granted) return { state: "done", status: await keep(granted) };
    if (clock.now() >= expiresAt) return { state: "expired" };
    if (clock.now() < dueAt) return undefined;
    const asking = post(settings, app, "oauth/access_token", form, signal);
    const reply = await asking.catch(ignoring("link_down"));
    const { error, interval = 0 } = reply?.refusal ?? {};
    if (error === "slow_down") intervalMs = Math.max(intervalMs + 5000, interval * 1000);
    dueAt = clock.now() + intervalMs;
    if (!reply || error === "slow_down" || error === "authorization_pending") return undefined;
    if (error === "expired_token") return { state: "expired" };
    if (error === "access_denied") return { state: "denied" };
    if (error !== undefined) throw refused(error);
    granted = grantedBy(reply.json, app, clock.now());
    return ask(signal);
  }

  const poll = (signal?: AbortSignal) =>
    polls.run(async (): Promise<DevicePoll<T>> => {
      outcome ??= await ask(signal);
      return outcome ?? { state: "pending", retryInMs: Math.max(1, dueAt - clock.now()) };
    });

  async function wait(signal?: AbortSignal): Promise<T> {
    let step: DevicePoll<T>;
    while ((step = await poll(signal)).state === "pending")
      await sleep(clock, step.retryInMs, signal);
    if (step.state === "done") return step.status;
    const what = step.state === "denied" ? "was denied on GitHub" : "code has expired";
    throw new FarhandError("not_signed_in", `The sign-in ${what}. Start it again.`);
  }
  const { user_code: userCode, verification_uri: verificationUri } = codes;
  return { userCode, verificationUri, expiresAt, poll, wait };
}

/** Undefined if GitHub will not. */
export async function renew(
  settings: GitHubSettings,
  app: App,
  refresh_token: string,
): Promise<Granted | undefined> {
  const form = { grant_type: "refresh_token", refresh_token };
  const { json, refusal } = await post(settings, app, "oauth/access_token", form);
  return refusal ? undefined : grantedBy(json, app, settings.clock.now());
}

async function post(
  settings: GitHubSettings,
  { host, clientId }: App,
  path: string,
  fields: Record<string, string>,
  signal?: AbortSignal,
) {
  const url = `${urlsOf(settings, host).login}/login/${path}`;
  const form = { client_id: clientId, ...fields };
  const { status, json } = await askGitHub(settings, url, { form, signal });
  if (status >= 500 || status === 429)
    throw new FarhandError("link_down", `${host} answered with HTTP ${status}. Try again later.`);
  const refusal = refusalSchema.safeParse(json).data;
  if (!refusal && status !== 200) throw refused(`HTTP ${status}`);
  return { json, refusal };
}

function grantedBy(json: unknown, { clientId }: App, now: number): Granted {
  const grant = parseOrThrow(grantSchema, json, "GitHub's reply to the sign-in", "protocol");
  const { access_token: token, refresh_token, expires_in } = grant;
  if (!refresh_token || !expires_in) return { token };
  return { token, renewal: { clientId, token: refresh_token, expiresAt: now + expires_in * 1000 } };
}

function refused(reason: string): FarhandError {
  const message = `GitHub refused the sign-in (${reason}). Check the client id, and that its app has the device flow enabled.`;
  return new FarhandError("unauthorized", message);
}
