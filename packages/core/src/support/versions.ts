import { z } from "zod";
import { describeIssues, type ErrorCode, FarhandError } from "./error.ts";

/** Of all that a source and a worker say to each other: the link, and the chat protocol on it. */
export const protocolVersion = 1;

/** For the end of an error about something that a peer sent and this release does not know. */
export function upgradeHint(sender: string, reader: string): string {
  return `If the ${sender} is of a later release, upgrade Farhand on the ${reader}.`;
}

/** Gathering every fault of a large message takes a second. This is how zod's own `validate` stops. */
const firstFaultOnly: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/**
 * As `parseOrThrow`, but stops at the first value of a wrong type, and adds `hint` if the fault is a
 * field, a kind or a choice that is not known.
 */
export function parseFromPeer<T>(
  schema: z.ZodType<T>,
  value: unknown,
  what: string,
  { hint, code = "invalid_input" }: { hint: string; code?: ErrorCode },
): T {
  const { success, data, error: cause } = schema.safeParse(value, firstFaultOnly);
  if (success) return data;
  const message = describeIssues(what, cause);
  const hinted = `${message.replace(/(?<![.?])$/, ".")} ${hint}`;
  throw new FarhandError(code, cause.issues.some(isUnknown) ? hinted : message, { cause });
}

function isUnknown({ code }: z.core.$ZodIssue): boolean {
  return code === "unrecognized_keys" || code === "invalid_union" || code === "invalid_value";
}

/** As `checkFormat`, for the JSON of a file with a `version`. What has none is left to its schema. */
export function checkFileFormat(path: string, json: unknown, readable: number): void {
  const { version = readable } = z.object({ version: z.int() }).safeParse(json).data ?? {};
  checkFormat(`The file ${path}`, version, readable);
}

/** Throws `version_mismatch` unless the format of `what` is `readable`, or an earlier one. */
export function checkFormat(what: string, found: number, readable: number): void {
  if (found >= 1 && found <= readable) return;
  throw new FarhandError(
    "version_mismatch",
    `${what} has format ${found}, and this release reads format ${readable}. Upgrade Farhand to open it.`,
  );
}
