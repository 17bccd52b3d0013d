import { type Clock, FarhandError, hasCode } from "@farhand/core";
import { backoffMs, megabytesOf, sleep } from "@farhand/core/support";
import type { Pack, PackReader } from "@farhand/core/workdirs";
import type { OperationMethods } from "./operation-methods.ts";

export interface TransferOptions {
  /** Told in a sentence how far the transfer has come. */
  onProgress?: (detail: string) => void;
  signal?: AbortSignal;
}

/**
 * The most that one request carries. A proxy may refuse a large request, or keep nothing of one
 * that is cut, so the size is halved after each that brought nothing.
 */
const requestBytes = { first: 16 * 2 ** 20, least: 64 * 2 ** 10 };
/** How many requests in a row may bring nothing. With the pauses, that is about half a minute. */
const fruitlessTries = 16;
const passing = ["link_down", "closed", "store_unavailable", "conflict"] as const;

/** Sends what the store lacks of `packs`, and after a cut goes on from what has arrived. */
export async function uploadPacks(
  client: Pick<OperationMethods, "heldPacks" | "appendPack">,
  packs: Pack[],
  readPack: PackReader,
  { clock, onProgress, signal = new AbortController().signal }: TransferOptions & { clock: Clock },
): Promise<void> {
  const before = await client.heldPacks(packs, signal);
  const total = packs.reduce((sum, { size }, index) => sum + size - (before[index] ?? 0), 0);
  let [done, length] = [0, requestBytes.first];

  for (const [index, pack] of packs.entries()) {
    const start = before[index] ?? 0;
    /** A failure to read the pack would otherwise pass for a cut. */
    let unreadable: { error: unknown } | undefined;
    async function* piece(from: number) {
      const end = Math.min(from + length, pack.size);
      let at = from;
      try {
        for await (const bytes of readPack(pack, from, signal)) {
          yield bytes.subarray(0, end - at);
          at = Math.min(at + bytes.length, end);
          const sent = done + at - start;
          if (total >= 1e5) onProgress?.(`Uploading the project: ${megabytesOf(sent, total)}.`);
          if (at === end) return;
        }
      } catch (error) {
        // The request may also throw into this generator, to end it.
        if (hasCode(error, "not_found", "internal")) unreadable = { error };
        throw error;
      }
    }

    for (let held = start, failures = 0; held < pack.size;) {
      const from = held;
      let failure: unknown;
      try {
        held = await client.appendPack(pack.id, piece(from), { size: pack.size, from }, signal);
      } catch (error) {
        if (unreadable) throw unreadable.error;
        const mayBeSize = hasCode(error, "protocol") && length > requestBytes.least;
        if (!mayBeSize && !hasCode(error, ...passing)) throw error;
        failure = error;
        await sleep(clock, backoffMs(failures, 100, 3000), signal);
        [held = from] = await client.heldPacks([pack], signal).catch(() => []);
      }
      failures = held > from ? 0 : failures + 1;
      if (failures > 0) length = Math.max(length / 2, requestBytes.least);
      if (failures >= fruitlessTries) throw failure ?? cutShort(pack);
    }
    done += pack.size - start;
  }
}

function cutShort({ id }: Pack): FarhandError {
  return new FarhandError("internal", `Pack ${id} is shorter than its capture says.`);
}
