import { flatten, sameEntry } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

/** Whether the checkpoint `now` has no files though `id` has some, or has one back as it was in `since`. */
export async function hasLost(
  storage: CheckpointStorage,
  { id, since, now }: { id: string; since: string; now: string },
  pace: Pace,
): Promise<boolean> {
  const filesOf = async (checkpoint: string) =>
    flatten(storage.objects, (await storage.manifest(checkpoint)).files, pace);
  const [before, after, present] = [await filesOf(since), await filesOf(id), await filesOf(now)];
  if (present.size === 0) return after.size > 0;
  return [...before.keys(), ...after.keys()].some((path) => {
    const old = before.get(path);
    return sameEntry(present.get(path), old) && !sameEntry(after.get(path), old);
  });
}
