import { createHash } from "node:crypto";
import type { AnyCall } from "./route.ts";

/**
 * The id for what a request creates, if it has a key. The thing itself is then the record that the
 * request was served, on every source and after any restart.
 */
export function idempotentId({ request, caller, body }: AnyCall): string | undefined {
  const key = request.headers.get("idempotency-key");
  return key ? shortHash([caller.name, key, body]) : undefined;
}

export function shortHash(parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 20);
}
