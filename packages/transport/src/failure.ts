import { FarhandError, messageOf } from "@farhand/core";

/** Keeps our own errors as they are. Anything else, or nothing, becomes `link_down`. */
export function asLinkError(cause?: unknown, what = "The link dropped"): FarhandError {
  if (cause instanceof FarhandError) return cause;
  if (!cause) return new FarhandError("link_down", `${what}.`);
  // Dialling a name with several addresses fails with one error for each, and no message.
  const detail = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause).trim();
  return new FarhandError("link_down", `${what}: ${detail}`, { cause });
}
