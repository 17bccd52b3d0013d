import { FarhandError } from "@farhand/core";
import { z } from "zod";
import { bounds } from "../bounds.ts";

const knownSchema = z.enum([
  "code_used",
  "code_expired",
  "code_unknown",
  "pool_revoked",
  "pool_full",
  "name_taken",
  "key_in_use",
  "source_in_use",
  "unpaired",
  "wrong_worker",
  "unknown",
]);
/** A reason from a later release reads as `unknown`. */
export const refusalSchema = z.string().pipe(knownSchema.catch("unknown"));
export type Refusal = z.infer<typeof refusalSchema>;

/** Only the reason crosses the wire. The words are ours, so a stranger cannot choose them. */
export function refusalError(refusal: Refusal, name: string, pool?: string): FarhandError {
  const pair = `run "farhand pair ${name}" on the source`;
  const rejoin = pool ? `start it with the current code of the pool "${pool}"` : pair;
  const messages: Record<Refusal, string> = {
    code_used: `The join code for "${name}" was already used by another worker. Pair this one under another name, or unpair "${name}" and pair it again.`,
    code_expired: `The join code for "${name}" has expired. For a new one, ${pair}.`,
    code_unknown: `The source does not know this join code for "${name}": it was replaced, withdrawn or made by another source. For a new one, ${pair}.`,
    pool_revoked: `The source does not know this pool code: it was revoked, replaced or made by another source. For a new one, run "farhand pair POOL --pool" on the source.`,
    pool_full: `The pool has ${bounds.poolMembers} members, which is its limit. Unpair some, or join another pool.`,
    name_taken: `Another worker is already paired as "${name}". Choose another name with --name, or unpair "${name}" on the source.`,
    key_in_use: `Two workers have the key of "${name}", as happens when a data directory is copied. The one that was online first stays, and the other is refused. Stop the first, or have the other join under another name.`,
    source_in_use: `Two sources with the same id dial the worker "${name}", as happens when one runs on a copy of the other's store. The one that was linked first stays, and the other is refused. Stop one of them.`,
    unpaired: `The worker "${name}" is no longer paired with the source. To join again, ${rejoin}.`,
    wrong_worker: `A source dialled this address for a worker other than "${name}". Check the address that it was paired with.`,
    unknown: `The source refused "${name}" for a reason that this release does not know. Its log says which. Upgrade Farhand on the worker.`,
  };
  return new FarhandError("pairing_refused", messages[refusal]);
}
