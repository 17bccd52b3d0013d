import { mkdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, relative, sep } from "node:path";
import { home } from "./home.ts";

/**
 * A root that nobody has chosen, and why it is that one. An agent reads within its root without asking,
 * so a directory that holds the user's keys is never the default.
 */
export async function defaultRoot(): Promise<{ roots: string[]; remark: string }> {
  const here = await realpath(".");
  const guarded = await Promise.all(
    [homedir(), home].map((path) => realpath(path).catch(() => path)),
  );
  if (!guarded.some((path) => holds(here, path)))
    return { roots: [here], remark: "--root DIR names another" };
  const root = join(home, "work");
  await mkdir(root, { recursive: true, mode: 0o700 });
  return {
    roots: [root],
    remark: `not ${here}, which holds your keys; --root DIR names a project`,
  };
}

function holds(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
