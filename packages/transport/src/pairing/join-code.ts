import { createHash } from "node:crypto";
import { FarhandError } from "@farhand/core";
import { z } from "zod";
import { ticketSchema } from "../hub/hub-credentials.ts";
import { codeKeyBytes } from "./keys.ts";
import { addressSchema, hubsSchema, nameSchema } from "./names.ts";

const joinCodeSchema = z.object({
  /** The worker's name, or the pool's. */
  name: nameSchema,
  pool: z.literal(true).optional(),
  /** Where the worker dials. With neither this nor `hubs`, it listens and the source dials. */
  url: addressSchema.optional(),
  hubs: hubsSchema.optional(),
  /** Admits the worker to `hubs`. */
  ticket: ticketSchema.optional(),
  /** The temporary key: a secret. */
  key: z.string(),
});
export type JoinCode = z.infer<typeof joinCodeSchema>;

const codeVersion = 1;
const checksumBytes = 4;
const poolMark = "*";

export function formatJoinCode({ name, pool, url, hubs = [], ticket, key }: JoinCode): string {
  const text = [pool ? poolMark + name : name, url, ticket, ...hubs].filter(Boolean).join(" ");
  const body = Buffer.concat([Buffer.from(key, "base64url"), Buffer.from(text)]);
  const checksum = createHash("sha256").update(body).digest().subarray(0, checksumBytes);
  return `fh${codeVersion}_${Buffer.concat([body, checksum]).toString("base64url")}`;
}

/**
 * Ignores white space, which a terminal adds when it wraps a line, and surrounding quotes. Throws
 * `invalid_input` or `version_mismatch`, and never repeats the code in an error.
 */
export function parseJoinCode(code: string): JoinCode {
  const word = code.replaceAll(/[\s"'`‘’“”]/g, "");
  const [, version, encoded = ""] = /^fh([1-9]\d?)_(.*)$/.exec(word) ?? [];
  if (!version) {
    throw new FarhandError(
      "invalid_input",
      `That is not a join code. One starts with "fh${codeVersion}_"; "farhand pair" prints it.`,
    );
  }
  if (Number(version) !== codeVersion) {
    throw new FarhandError(
      "version_mismatch",
      "This join code comes from a later release of Farhand. Upgrade the worker.",
    );
  }

  const body = Buffer.from(encoded, "base64url").subarray(0, -checksumBytes);
  const key = body.subarray(0, codeKeyBytes).toString("base64url");
  const [first = "", second, ...hubs] = body.subarray(codeKeyBytes).toString().split(" ");
  const pool = first.startsWith(poolMark);
  const name = first.slice(pool ? poolMark.length : 0);
  const route = hubs.length > 0 ? { hubs, ticket: second } : second ? { url: second } : {};
  const parsed: JoinCode = { name, key, ...(pool && { pool }), ...route };
  // Formatting it again checks the checksum, and whatever base64 decoding lets pass.
  if (formatJoinCode(parsed) !== word || !joinCodeSchema.safeParse(parsed).success) {
    throw new FarhandError(
      "invalid_input",
      "The join code is mistyped or cut off. Copy the whole of it again.",
    );
  }
  return parsed;
}
