import { FarhandError } from "@farhand/core";
import { z } from "zod";
import { fingerprintSchema } from "../pairing/keys.ts";

/** What a caller wants of a hub. It goes in the upgrade's `Authorization` header. */
export const purposes = {
  /** A source's own connection, on which it is told of calls. */
  register: () => "Farhand register",
  /** A worker's call: to that source, or to any of its fleet. */
  call: (ticket: string, source = "") => `Farhand call ${ticket} ${source}`.trim(),
  answer: (call: string) => `Farhand answer ${call}`,
};

export const hubRefusalSchema = z.enum(["not_admitted", "no_source", "over_limit", "no_call"]);
export type HubRefusal = z.infer<typeof hubRefusalSchema>;

/** Tells a hub's refusal from the same status sent by a proxy. */
export const refusalHeader = "farhand-refusal";

export const refusalStatuses: Record<HubRefusal, number> = {
  not_admitted: 401,
  no_call: 404,
  over_limit: 429,
  no_source: 503,
};

/** As for a source's refusals, only the reason crosses the wire. */
export function hubRefusalError(refusal: HubRefusal, url: string): FarhandError {
  const messages: Record<HubRefusal, string> = {
    not_admitted: `does not admit this machine. A source needs the hub's token in FARHAND_HUB_TOKEN, and a worker a join code from a source that has it.`,
    no_source: `is up, but the source is not connected to it. Run "farhand serve --hub ${url}". If that is running, it has another store or has forgotten its workers: pair this one again.`,
    over_limit: "is at one of its limits. Its log says which.",
    no_call: "no longer has the call. If several hubs share this address, give each its own.",
  };
  const code = refusal === "not_admitted" ? "unauthorized" : "link_down";
  const reason = refusal === "no_source" ? refusal : undefined;
  return new FarhandError(code, `The hub at ${url} ${messages[refusal]}`, {
    cause: refusal,
    reason,
  });
}

export function isHubRefusal(error: unknown, refusal: HubRefusal): boolean {
  return error instanceof FarhandError && error.cause === refusal;
}

// A source's own connection carries lines like the preamble's, in this order.

export const challengeSchema = z.object({ challenge: fingerprintSchema });
export const outcomeSchema = z.object({ refused: hubRefusalSchema.optional() });
/** From the hub: a worker is calling. From the source: it has proved its key, or was `missed`. */
export const callSchema = z.object({ call: fingerprintSchema, missed: z.boolean().optional() });
