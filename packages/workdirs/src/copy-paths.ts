import { accessSync, constants, existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";

// A copy lies at `COPIES/SLOT/NAME`, where NAME is its project's. Some directory on the way to COPIES has a
// name that ends with `marker`. So every source and worker on a machine knows the others' copies by their paths.

const marker = "farhand-copies";

/** Whether the way from `directory` down to `path` enters a directory of copies. */
export function entersCopies(directory: string, path: string): boolean {
  return relative(directory, path)
    .split(sep)
    .some((name) => name.endsWith(marker));
}

/** `path`, if it is marked as a directory of copies, and else a directory in it that is. */
export function asCopiesDirectory(path: string): string {
  const whole = resolve(path);
  return entersCopies(resolve(whole, sep), whole) ? whole : join(whole, marker);
}

/** Where the copies go that belong to a data directory: beside it, or in it if nothing can be made there. */
export function copiesBeside(dataDirectory: string): string {
  const data = resolve(dataDirectory);
  const beside = basename(data) === "farhand" ? `${data}-copies` : `${data}-${marker}`;
  const inside = join(data, marker);
  if (existsSync(beside)) return beside;
  if (existsSync(inside)) return inside;
  try {
    if (existsSync(dirname(data))) accessSync(dirname(data), constants.W_OK);
    return beside;
  } catch {
    return inside;
  }
}

/** The top of the copy that `path` is in, by their spelling alone. */
export function copyAround(path: string, copiesDirectory: string): string | undefined {
  if (!path.startsWith(join(copiesDirectory, sep))) return undefined;
  const [slot, name] = relative(copiesDirectory, path).split(sep);
  return slot && name ? join(copiesDirectory, slot, name) : undefined;
}
