import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, relative, sep } from "node:path";
import { home } from "./home.ts";

/**
 * A root that nobody has chosen, and why it is that one. An agent reads within its root without asking,
 * so in a directory that holds the user's keys there is none, and the worker serves copies only.
 */
export async function defaultRoot(): Promise<{ roots: string[]; remark: string }> {
  const here = await realpath(".");
  const guarded = await Promise.all(
    [homedir(), home].map((path) => realpath(path).catch(() => path)),
  );
  if (!guarded.some((path) => holds(here, path)))
    return { roots: [here], remark: "the current directory; --root DIR names another" };
  return { roots: [], remark: `not ${here}, which holds your keys; --root DIR names a project` };
}

/** Completes "working in …". */
export function describeRoots(roots: string[]): string {
  return roots.join(", ") || "copies only";
}

function holds(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
