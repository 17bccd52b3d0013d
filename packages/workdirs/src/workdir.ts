import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Environment, FarhandError } from "@farhand/core";
import { isInsideRoots } from "./roots.ts";

/** What a machine's owner has said about the directories of its chats. */
export interface WorkdirRules {
  /** A relative `cwd` starts from the first. With none, any directory will do. */
  roots?: string[];
  /** `file` is where the GitHub login is kept. */
  auth?: { file?: string };
  env?: Environment;
}

/** A chat's directory on this machine, with what holds for work in it. */
export interface Workdir {
  /** Its real path. */
  cwd: string;
  /** Where the chat's file tools may go: the machine's roots, or else `cwd` alone. */
  roots: string[];
  /** Whether `cwd` holds the user's home or the login. Nothing in it is then read without approval. */
  holdsKeys?: boolean;
  /** What the machine's owner adds to a command's environment. */
  env?: Environment;
}

/**
 * Turns the `cwd` that a chat names into its directory. Throws `forbidden` if that is outside the
 * roots, and `not_found` if there is no such directory.
 */
export async function resolveWorkdir(
  requested: string | null,
  { roots, auth, env }: WorkdirRules,
): Promise<Workdir> {
  // Checked first, so that a source cannot learn what exists outside the roots.
  const path = await confineDirectory(requested, roots);
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isDirectory()) {
    const fault = stats ? "is not a directory" : "does not exist";
    const message = `The working directory ${path} ${fault} on the machine that runs the chat. Create it there, or choose another.`;
    throw new FarhandError("not_found", message);
  }
  const cwd = await realpath(path);
  const holds = (keys?: string) => keys !== undefined && isInsideRoots(resolve(keys), [cwd]);
  const holdsKeys = (await holds(homedir())) || (await holds(auth?.file));
  return { cwd, roots: roots ?? [cwd], holdsKeys, env };
}

/** The absolute path of a directory that a chat may have. It need not exist. */
export async function confineDirectory(
  requested: string | null,
  roots: string[] | undefined,
): Promise<string> {
  const path = resolve(roots?.[0] ?? ".", requested ?? ".");
  if (!roots || (await isInsideRoots(path, roots))) return path;
  const message = `The directory ${path} is outside the worker's roots (${roots.join(", ")}). Choose one inside, or give the worker another root.`;
  throw new FarhandError("forbidden", message);
}
