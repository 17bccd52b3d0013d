import { parentOf, toText } from "../disk/paths.ts";
import { overLimit } from "../errors.ts";
import { checkpointLimits, sizeText } from "../limits.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

interface Sized {
  path: string;
  size: number;
}

/** Throws if the files of `root`, in order, are over a limit. Returns that for one file which is new to the storage. */
export function checkSizes(
  storage: CheckpointStorage,
  root: string,
  files: Sized[],
  isCapture: boolean,
): number {
  checkTotal(root, files, isCapture ? storage.maxProjectBytes : storage.maxTotalBytes);
  if (!isCapture) return storage.maxObjectBytes;
  const { fileBytes } = checkpointLimits;
  const giant = files.find(({ size }) => size > fileBytes);
  if (!giant) return fileBytes;
  throw overLimit(
    `${toText(giant.path)} in ${root} is ${sizeText(giant.size)}, and a capture takes no file over ${sizeText(fileBytes)}. Add it to .gitignore.`,
  );
}

function checkTotal(root: string, files: Sized[], maxBytes: number): void {
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  const tooLarge = bytes > maxBytes;
  if (!tooLarge && files.length <= checkpointLimits.entries) return;
  const amount = (value: number) => (tooLarge ? sizeText(value) : `${value} files`);
  const weigh = (group: typeof files) =>
    tooLarge ? group.reduce((sum, { size }) => sum + size, 0) : group.length;
  const largest = [...Map.groupBy(files, ({ path }) => path.split("/", 1)[0]).values()]
    .map((group) => ({ path: commonPath(group.map(({ path }) => path)), weight: weigh(group) }))
    .concat(
      tooLarge
        ? files
            .filter(({ size }) => size > bytes / 10)
            .map(({ path, size }) => ({ path, weight: size }))
        : [],
    )
    .sort((a, b) => b.weight - a.weight)
    .map(({ path, weight }) => `${toText(path)} (${amount(weight)})`);
  throw overLimit(
    `${root} holds ${amount(weigh(files))}, and a checkpoint takes at most ${amount(tooLarge ? maxBytes : checkpointLimits.entries)}. ` +
      `The largest paths are ${[...new Set(largest)].slice(0, 5).join(", ")}. Add what need not travel to .gitignore.`,
  );
}

/** The deepest path that is, or holds, all of `sorted`. */
function commonPath(sorted: string[]): string {
  let path = sorted[0] ?? "";
  while (path && !`${sorted.at(-1)}/`.startsWith(`${path}/`)) path = parentOf(path);
  return path;
}
