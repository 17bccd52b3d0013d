import { RecentMap, Serial } from "@farhand/core/support";
import type { Pack, PackReader } from "@farhand/core/workdirs";
import type { Link } from "@farhand/transport";

// A worker asks for the packs that it lacks, which costs a round trip. So the small ones that it
// probably lacks go with the request for a copy. A wrong guess costs only their bytes, or that trip.

/**
 * The most that goes with one request. `known`: the link has carried a request for this project, so
 * a pack that was not in it is new. Otherwise the worker may have any pack from an earlier link.
 */
const mostBytes = { known: 256 * 1024, unknown: 16 * 1024 };

const links = new WeakMap<Link, { named: RecentMap<string, true>; reads: Serial }>();

interface Pushed {
  pushed: Pack[];
  /** Their bytes, one after another. */
  data: Uint8Array;
}

/** Of a request's `packs`, those to send with it. Each goes at most once on a link. */
export function packsToPush(
  link: Link,
  packs: Pack[],
  readPack: PackReader,
  signal: AbortSignal,
): Promise<Pushed> {
  const state = links.get(link) ?? { named: new RecentMap(10_000), reads: new Serial() };
  links.set(link, state);
  const { named, reads } = state;
  const fresh = packs.filter(({ id }) => !named.get(id));
  const isKnown = fresh.length < packs.length;
  for (const { id } of packs) named.set(id, true);

  let room = isKnown ? mostBytes.known : mostBytes.unknown;
  const pushed: Pack[] = [];
  // The last pack has the latest edits.
  for (const pack of isKnown ? fresh.toReversed() : fresh.slice(-1)) {
    if (pack.size > room) continue;
    room -= pack.size;
    pushed.push(pack);
  }
  // One at a time, so that a request does not overtake the one that brings its packs.
  return reads.run(async () => {
    const read = pushed.map((pack) => Array.fromAsync(readPack(pack, 0, signal)));
    return { pushed, data: Buffer.concat((await Promise.all(read)).flat()) };
  });
}

/** On the worker: reads a pack from the request if it came with that, and else from `readPack`. */
export function withPushed({ pushed, data }: Pushed, readPack: PackReader): PackReader {
  let end = 0;
  const byId = new Map(pushed.map(({ id, size }) => [id, data.subarray(end, (end += size))]));
  return (pack, from, signal) => {
    const bytes = byId.get(pack.id);
    return bytes ? ReadableStream.from([bytes.subarray(from)]) : readPack(pack, from, signal);
  };
}
