import { createHash } from "node:crypto";
import { FarhandError } from "@farhand/core";
import { withResult } from "@farhand/core/support";
import type { CheckpointRequest } from "@farhand/core/workdirs";

/** What `whole` yields after the bytes that were `received`. Throws `conflict` if it does not begin with those. */
export async function* restOf<T>(
  whole: AsyncIterable<Uint8Array, T>,
  received: NonNullable<CheckpointRequest["received"]>,
): AsyncGenerator<Uint8Array, T | undefined> {
  const differs = () => new FarhandError("conflict", "The files have changed since the cut.");
  const hash = createHash("sha256");
  let left = received.size;
  const pieces = withResult(whole);
  for await (const bytes of pieces) {
    const known = bytes.subarray(0, left);
    if (known.length > 0) {
      hash.update(known);
      left -= known.length;
      if (left === 0 && hash.digest("hex") !== received.sha256) throw differs();
    }
    if (known.length < bytes.length) yield bytes.subarray(known.length);
  }
  if (left > 0) throw differs();
  return pieces.result;
}
