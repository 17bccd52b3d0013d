import type { ErrorCode } from "@farhand/core";
import { cutReplies } from "@farhand/core/backend";
import { farhand } from "../installation.ts";

const outages: ErrorCode[] = [
  "link_down",
  "worker_offline",
  "store_unavailable",
  "runtime_failed",
  "model_auth",
  "model_failed",
];

/** For an error that says what could not be reached, but may not say why. */
export function doctorHint(error: unknown): string | undefined {
  const { code, message } = (error ?? {}) as { code?: ErrorCode; message?: string };
  return code && outages.includes(code) && message !== cutReplies.refused
    ? `\`${farhand} doctor\`, with the same --agent, --worker, --store or --server, finds the broken hop.`
    : undefined;
}
