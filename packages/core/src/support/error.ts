import { z } from "zod";
import { shorten } from "./text.ts";

const errorCodes = [
  /** The caller's input is wrong; the message names the part. */
  "invalid_input",
  "limit_exceeded",
  "not_found",
  "already_exists",
  /** Somebody else changed or holds the thing. */
  "conflict",
  "unauthorized",
  /** The owner of this machine does not allow it. */
  "forbidden",
  "unsupported",
  "closed",
  /** A peer broke the protocol. */
  "protocol",
  /** A peer or a store has a format version that this release does not speak. */
  "version_mismatch",
  /** A join code or a pairing was refused. */
  "pairing_refused",
  /** The connection failed or dropped; another attempt may work. */
  "link_down",
  "worker_offline",
  /** A later owner or placement has shut this one out. */
  "fenced",
  /** The chat client no longer knows the running turn. */
  "session_lost",
  /** The worker was told to stop, and the turn outlasted the time that it was given. */
  "drained",
  "resume_failed",
  "runtime_failed",
  /** The store cannot be reached or is full; another attempt may work. */
  "store_unavailable",
  /** A variable or a key that the agent needs is not known to the source. */
  "secret_missing",
  "not_signed_in",
  "model_auth",
  "model_rate_limit",
  "model_failed",
  /** The model's answer does not fit the schema that it was given. */
  "invalid_output",
  "internal",
] as const;

export type ErrorCode = (typeof errorCodes)[number];

/** Tells apart failures that share a code, and have different cures. */
const errorReasons = [
  "unknown_host",
  "no_answer",
  "untrusted_certificate",
  /** The proxy's address is bad, or the proxy did not let the connection through. */
  "proxy",
  /** The hub is up, and the source is not connected to it. */
  "no_source",
  /** The source dials this worker, and could not connect. */
  "worker_not_listening",
  /** Another process has the lock. */
  "locked",
  "damaged",
  /** The chat's copy has work that its project lacks. */
  "unapplied",
  /** The project has likely secrets that would be stored. The message is the warning, to be accepted. */
  "secrets",
  "database_down",
  "wrong_secret",
  /** The chat's trust profile does not allow the place. */
  "misplaced",
  /** The worker takes only chats that work in a copy. */
  "no_root",
  "acp_agent",
  /** COPILOT_OFFLINE is set. */
  "offline_mode",
  "no_credential",
  /** GitHub refused the stored login, or the token in a variable. */
  "refused_login",
  "refused_variable",
  /** The endpoint has no such model, or no such path. */
  "not_served",
] as const;

export type ErrorReason = (typeof errorReasons)[number];

/** One mistake in something that a person wrote. */
export interface Fault {
  /** The keys and indexes that lead to the field. */
  path: PropertyKey[];
  /** What is wrong, in sentences. It never quotes a value, which may be a secret. */
  message: string;
  /** The field's name is at fault, not its value. */
  inKey?: boolean;
}

/** The one error class. Branch on `code`; `message` says what happened and what to do next. */
export class FarhandError extends Error {
  override readonly name = "FarhandError";
  readonly code: ErrorCode;
  declare readonly reason?: ErrorReason;
  /** The fields at fault, when a definition, a profile or a list of servers is refused. */
  declare readonly faults?: readonly Fault[];

  constructor(
    code: ErrorCode,
    message: string,
    options?: ErrorOptions & { faults?: Fault[]; reason?: ErrorReason },
  ) {
    super(message, options);
    this.code = code;
    if (options?.reason) this.reason = options.reason;
    if (options?.faults) this.faults = options.faults;
  }
}

/** An error as it is stored and sent. A code from a later release reads as `internal`, and a reason as none. */
export const errorInfoSchema = z.object({
  code: z.enum(errorCodes).catch("internal"),
  message: z.string(),
  reason: z.enum(errorReasons).optional().catch(undefined),
});
export type ErrorInfo = z.infer<typeof errorInfoSchema>;

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is FarhandError {
  return error instanceof FarhandError && codes.includes(error.code);
}

/** For `promise.catch`: an error with one of these codes gives undefined, and any other is thrown. */
export function ignoring(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toErrorInfo(error: unknown, fallback: ErrorCode = "internal"): ErrorInfo {
  if (!(error instanceof FarhandError)) return { code: fallback, message: messageOf(error) };
  const { code, message, reason } = error;
  return { code, message, ...(reason && { reason }) };
}

export function fromErrorInfo({ code, message, reason }: ErrorInfo): FarhandError {
  return new FarhandError(code, message, { reason });
}

/** For one of Node's error codes, from a connection that could not be opened. */
export function networkReason(code = ""): ErrorReason | undefined {
  if (code === "ENOTFOUND" || code === "EAI_AGAIN") return "unknown_host";
  return /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code)
    ? "untrusted_certificate"
    : undefined;
}

/** Parses `value`, or throws an error that names `what` was wrong and each field at fault. */
export function parseOrThrow<T>(
  schema: z.ZodType<T>,
  value: unknown,
  what: string,
  code: ErrorCode = "invalid_input",
): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new FarhandError(code, describeIssues(what, result.error), { cause: result.error });
}

/** Describes the first few issues, each cut short, since they quote keys of any number and length. */
export function describeIssues(what: string, { issues }: z.ZodError): string {
  const faults = issues.slice(0, 5).map(({ path, message }) => {
    const field = shorten(z.core.toDotPath(path), 200);
    return `${field && `${field}: `}${shorten(message, 500)}`;
  });
  return `${what} is not valid. ${faults.join("; ")}`;
}
