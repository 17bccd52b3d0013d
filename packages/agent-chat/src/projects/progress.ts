import type { Clock } from "@farhand/core";
import { megabytesOf } from "@farhand/core/support";
import type { Pack, PackReader } from "@farhand/core/workdirs";

/** A transfer that is over sooner than this shows nothing. */
const everyMs = 500;

/** Wraps `read`, to say "`doing`: 12 of 41 MB." now and then. A pack that is skipped counts as done. */
export function reportProgress(
  clock: Clock,
  packs: Pack[],
  read: PackReader,
  doing: string,
  onProgress?: (detail: string) => void,
): PackReader {
  if (!onProgress) return read;
  const sum = (sizes: number[]) => sizes.reduce((all, size) => all + size, 0);
  /** What is left of each pack. Packs are begun in order, and several may be under way. */
  const left = packs.map(({ size }) => size);
  const total = sum(left);
  let begun = 0;
  let shownAt = clock.now();
  return async function* (pack, from, signal) {
    const index = packs.findIndex(({ id }) => id === pack.id);
    left.fill(0, begun, index);
    begun = Math.max(begun, index + 1);
    let offset = from;
    for await (const bytes of read(pack, from, signal)) {
      yield bytes;
      offset += bytes.length;
      left[index] = pack.size - offset;
      if (clock.now() - shownAt < everyMs) continue;
      shownAt = clock.now();
      onProgress(`${doing}: ${megabytesOf(total - sum(left), total)}.`);
    }
  };
}
