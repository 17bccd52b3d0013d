import { type ErrorCode, FarhandError } from "@farhand/core";
import { parseJson, shorten } from "@farhand/core/support";
import { z } from "zod";

export type FailureKind =
  | "auth_expired"
  | "permanent"
  | "quota"
  | "rate_limited"
  | "context_overflow"
  | "transient";

/** Why a request to Copilot failed. It is the `cause` of the `FarhandError`. */
export interface Failure {
  kind: FailureKind;
  status?: number;
  /** Copilot's own, such as `model_not_supported`. */
  code?: string;
  retryAfterMs?: number;
}

export type Redact = (text: string) => string;

const meanings: Record<FailureKind, [ErrorCode, string]> = {
  auth_expired: [
    "model_auth",
    "GitHub no longer takes the sign-in. Run `farhand login` again, unless `farhand login --status` says that it is a variable's.",
  ],
  permanent: ["model_failed", "Copilot refused the request."],
  quota: ["model_rate_limit", "The Copilot quota is used up. Wait for it, or pick another model."],
  rate_limited: ["model_rate_limit", "Copilot is limiting requests. Try again later."],
  context_overflow: ["limit_exceeded", "The request is too long for the model. Send less."],
  transient: ["model_failed", "The request to Copilot failed. Try again."],
};

const quotedLength = 2000;
/** Far more than is quoted, so that no credential is cut in two before it is redacted. */
export const errorBodyBytes = 64 * 1024;

const failures = new WeakMap<object, Failure>();

export function failed(failure: Failure, detail: string): FarhandError {
  const [code, meaning] = meanings[failure.kind];
  const error = new FarhandError(code, `${meaning} ${detail}`, { cause: failure });
  failures.set(error, failure);
  return error;
}

/** The class of an error from this package, also if the AI SDK has wrapped it. */
export function failureOf(error: unknown): Failure | undefined {
  if (!(error instanceof Error)) return undefined;
  return failures.get(error) ?? failureOf("lastError" in error ? error.lastError : error.cause);
}

export function isPassing(failure: Failure | undefined): boolean {
  return failure?.kind === "transient" || failure?.kind === "rate_limited";
}

export function quote(text: string, redact: Redact): string {
  return shorten(redact(text).trim(), quotedLength);
}

const text = z.string().optional().catch(undefined);
const errorSchema = z.object({
  message: text,
  type: text,
  code: z.union([z.string(), z.number()]).optional().catch(undefined),
});
const envelopeSchema = z.union([
  z.object({ error: errorSchema }).transform(({ error }) => error),
  z.object({ response: z.object({ error: errorSchema }) }).transform((e) => e.response.error),
  errorSchema,
]);

/** With no `status`, it is an error inside a stream. */
export function refusal(
  reply: { status?: number; headers?: Headers; text: string },
  redact: Redact,
  now: number,
): FarhandError {
  const { headers = new Headers() } = reply;
  const error = envelopeSchema.safeParse(parseJson(reply.text)).data;
  const numeric = /^[1-5]\d\d$/.test(String(error?.code));
  const status = numeric ? Number(error?.code) : reply.status;
  const named = numeric ? error?.type : (error?.code ?? error?.type);
  const code = named === undefined ? undefined : redact(String(named)).slice(0, 100);
  const message = error?.message ?? reply.text;
  const retryAfterMs = retryAfterOf(headers, now);
  const kind = kindOf(status, code ?? "", message, retryAfterMs !== undefined);
  const what = [status && `HTTP ${status}`, code].filter(Boolean).join(", ") || "In the stream";
  const wait = retryAfterMs ? ` (retry after ${Math.ceil(retryAfterMs / 1000)} s)` : "";
  return failed({ kind, status, code, retryAfterMs }, `${what}${wait}: ${quote(message, redact)}`);
}

const overflow =
  /context[_ ](length|window)|max_prompt_tokens|token count .* exceeds the limit of \d|prompt is too long/i;

function kindOf(
  status: number | undefined,
  code: string,
  message: string,
  toldToWait: boolean,
): FailureKind {
  if (status === 401) return "auth_expired";
  if (status === 402 || /quota/.test(code)) return "quota";
  if (status === 429 || /rate_limit/.test(code)) return "rate_limited";
  if (status === 403 && (toldToWait || /rate limit/i.test(message))) return "rate_limited";
  if (status === 413 || overflow.test(`${code} ${message.slice(0, quotedLength)}`))
    return "context_overflow";
  if (status === undefined)
    return /invalid|not_supported|filter|policy/.test(code) ? "permanent" : "transient";
  return status >= 500 || status === 408 || status === 499 ? "transient" : "permanent";
}

function retryAfterOf(headers: Headers, now: number): number | undefined {
  const serverNow = serverTimeOf(headers) ?? now;
  const after = headers.get("retry-after");
  const spent = headers.get("x-ratelimit-remaining") === "0";
  const reset = spent ? Number(headers.get("x-ratelimit-reset") ?? NaN) * 1000 : NaN;
  const ms = /^\d+(\.\d+)?$/.test(after ?? "")
    ? Number(after) * 1000
    : (after ? Date.parse(after) : reset) - serverNow;
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}

export function serverTimeOf(headers: Headers): number | undefined {
  return Date.parse(headers.get("date") ?? "") || undefined;
}
