import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, normalize, resolve, sep } from "node:path";
import { entersCopies } from "./copy-paths.ts";
import { errno, hasErrno, ignoreMissing } from "./errno.ts";

const maxLinks = 40;

/**
 * Whether `path` leads into one of `roots` once symbolic links are followed. It need not exist.
 * A path that is relative or cannot be resolved is not inside.
 */
export function isInsideRoots(path: string, roots: readonly string[]): Promise<boolean> {
  return confine(path, roots).then(
    () => true,
    () => false,
  );
}

/** Whether `path` is `directory` or lies below it, by their spelling alone. */
export function isWithin(directory: string, path: string): boolean {
  return path === directory || path.startsWith(join(directory, sep));
}

/**
 * Where `path` leads, with no link left in it. Throws `EACCES` unless that is inside `roots`. A
 * directory of copies is no part of a root that lies above it.
 */
export async function confine(path: string, roots: readonly string[]): Promise<string> {
  if (!isAbsolute(path)) throw errno("EINVAL", path, "expected an absolute path");
  // A root that cannot be resolved admits nothing, and does not spoil the others.
  const settled = await Promise.allSettled(roots.map((root) => followLinks(resolve(root))));
  const realRoots = settled.flatMap((root) => (root.status === "fulfilled" ? [root.value] : []));

  const admit = async (spelling: string) => {
    const real = await followLinks(spelling);
    if (realRoots.some((root) => isWithin(root, real) && !entersCopies(root, real))) return real;
    throw errno("EACCES", path, `outside the allowed roots (${roots.join(", ") || "none"})`);
  };
  // To the kernel, `link/..` is the parent of the link's target. A program that tidies its paths
  // first gets the parent of the link. Neither may lead out.
  if (normalize(path) !== path) await admit(normalize(path));
  return admit(path);
}

/** As `confine`, for an operation on the last part of `path` itself, even if that is a link. */
export async function confineEntry(path: string, roots: readonly string[]): Promise<string> {
  const name = basename(path);
  if (name === "" || name === "." || name === "..") throw errno("EINVAL", path);
  return join(await confine(dirname(path), roots), name);
}

/** `realpath`, extended to paths that do not exist yet and to links that dangle. */
export async function followLinks(path: string, budget = { links: maxLinks }): Promise<string> {
  const real = await realpath(path).catch(ignoreMissing);
  if (real !== undefined) return real;
  if (dirname(path) === path) return path;

  const last = join(await followLinks(dirname(path), budget), basename(path));
  const target = await readlink(last).catch((error: unknown) => {
    return hasErrno(error, "EINVAL") ? undefined : ignoreMissing(error);
  });
  if (target === undefined) return last;
  if (budget.links-- === 0) throw errno("ELOOP", path);
  // Not `join`, which would cancel a `..` in the target against a link before it.
  return followLinks(isAbsolute(target) ? target : dirname(last) + sep + target, budget);
}
