import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { FarhandError } from "@farhand/core";
import type { Environment } from "@farhand/core/support";
import { confine, followLinks, isInsideRoots } from "./roots.ts";

/** What a machine's owner has said about the directories of its chats. */
export interface WorkdirRules {
  /** A relative `cwd` starts from the first. With none, any directory will do. */
  roots?: string[];
  /** `file` is where the GitHub login is kept. */
  auth?: { file?: string };
  /** Where Farhand keeps its own data on this machine. */
  dataDirectory?: string;
  env?: Environment;
}

/** A chat's directory on this machine, with what holds for work in it. */
export interface Workdir {
  /** Its real path. */
  cwd: string;
  /** Where the chat's file tools may go: the machine's roots, or else `cwd` alone. */
  roots: string[];
  /** Whether `cwd` holds the user's home, the login or Farhand's data. Nothing in it is then read without approval. */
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
  { roots, auth, dataDirectory, env }: WorkdirRules,
): Promise<Workdir> {
  // Checked first, so that a source cannot learn what exists outside the roots.
  const cwd = await locateWorkdir(requested, roots);
  const stats = await stat(cwd).catch(() => undefined);
  if (!stats?.isDirectory()) {
    const fault = stats ? "is not a directory" : "does not exist";
    const message = `The working directory ${cwd} ${fault} on the machine that runs the chat. Create it there, or choose another.`;
    throw new FarhandError("not_found", message);
  }
  const keys = [homedir(), auth?.file, dataDirectory].filter((path) => path !== undefined);
  const held = await Promise.all(keys.map((path) => isInsideRoots(resolve(path), [cwd])));
  return { cwd, roots: roots ?? [cwd], holdsKeys: held.includes(true), env };
}

/** As `resolveWorkdir`, but gives only the real path, which need not exist. */
export function locateWorkdir(requested: string | null, roots?: string[]): Promise<string> {
  const path = uncheckedPathOf(requested, roots);
  if (!roots) return followLinks(path).catch(() => path);
  return confine(path, roots).catch(() => {
    const message = `The directory ${path} is outside the worker's roots (${roots.join(", ")}). Choose one inside, or give the worker another root.`;
    throw new FarhandError("forbidden", message);
  });
}

/** The absolute path that a chat's `cwd` spells. It may have links, and may be outside the roots. */
export function uncheckedPathOf(requested: string | null, roots?: string[]): string {
  return resolve(roots?.[0] ?? ".", requested ?? ".");
}
