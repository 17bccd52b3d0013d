import { existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { FarhandError } from "@farhand/core";
import type { Environment } from "@farhand/core/support";
import { copyAround } from "./copy-paths.ts";
import { confine, followLinks, isWithin } from "./roots.ts";

/** What a machine's owner has said about the directories of its chats. */
export interface WorkdirRules {
  /**
   * A relative `cwd` starts from the first. If it is left out, any directory will do. If it is
   * empty, only a copy will.
   */
  roots?: string[];
  /** The real path of the directory that holds this machine's copies. */
  copiesDirectory?: string;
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
  /** The top of the copy that `cwd` is in, if it is in one. */
  copy?: string;
  /** Where the chat's file tools may go: its copy alone, or the machine's roots, or else `cwd` alone. */
  roots: string[];
  /** Whether `cwd` holds the user's home, the login, Farhand's data or its copies. Nothing in it is then read without approval. */
  holdsKeys?: boolean;
  /** What the machine's owner adds to a command's environment. */
  env?: Environment;
}

/** The directory that a chat's checkpoints cover, and in which it reads without approval. */
export function topOf({ cwd, copy }: Pick<Workdir, "cwd" | "copy">): string {
  return copy ?? cwd;
}

/**
 * Turns the `cwd` that a chat names into its directory. Throws `forbidden` if that is neither in a
 * copy nor in the roots, and `not_found` if there is no such directory.
 */
export async function resolveWorkdir(
  requested: string | null,
  rules: WorkdirRules,
): Promise<Workdir> {
  const { roots, env } = rules;
  const copy = copyOf(requested, rules);
  if (copy !== undefined) {
    if ((await realpath(copy).catch(() => undefined)) !== copy) {
      const message = `The copy ${copy} is no longer on the machine that runs the chat. The next turn of the chat that it was made for brings it back.`;
      throw new FarhandError("not_found", message);
    }
    // The chat may have removed the directory that it started in, or put a link there.
    const inner = await confine(uncheckedPathOf(requested, roots), [copy]).catch(() => copy);
    const cwd = (await stat(inner).catch(() => undefined))?.isDirectory() ? inner : copy;
    return { cwd, copy, roots: [copy], holdsKeys: false, env };
  }
  // Checked first, so that a source cannot learn what exists outside the roots.
  const cwd = await locateWorkdir(requested, roots);
  const stats = await stat(cwd).catch(() => undefined);
  if (!stats?.isDirectory()) {
    const fault = stats ? "is not a directory" : "does not exist";
    const message = `The working directory ${cwd} ${fault} on the machine that runs the chat. Create it there, or choose another.`;
    throw new FarhandError("not_found", message);
  }
  return { cwd, roots: roots ?? [cwd], holdsKeys: await holdsKeys(cwd, rules), env };
}

/** The top of the copy that a chat's `cwd` spells a path in. That copy need not exist. */
export function copyOf(
  requested: string | null,
  { roots, copiesDirectory }: WorkdirRules,
): string | undefined {
  return copiesDirectory === undefined
    ? undefined
    : copyAround(uncheckedPathOf(requested, roots), copiesDirectory);
}

/** The real path of a directory in the roots, which need not exist. Throws `forbidden` for any other. */
export async function locateWorkdir(requested: string | null, roots?: string[]): Promise<string> {
  const path = uncheckedPathOf(requested, roots);
  if (!roots) return followLinks(path).catch(() => path);
  return confine(path, roots).catch(() => {
    const message =
      roots.length === 0
        ? "The worker has no root, so a chat can work there only in a copy. Send a project with --project DIR, or start the worker with --root DIR."
        : `The directory ${path} is outside the worker's roots (${roots.join(", ")}). Choose one inside, or give the worker another root.`;
    throw new FarhandError("forbidden", message);
  });
}

/** The absolute path that a chat's `cwd` spells. It may have links, and may be outside the roots. */
export function uncheckedPathOf(requested: string | null, roots?: string[]): string {
  return resolve(roots?.[0] ?? ".", requested ?? ".");
}

async function holdsKeys(cwd: string, { auth, dataDirectory, copiesDirectory }: WorkdirRules) {
  const copies = copiesDirectory && existsSync(copiesDirectory) ? copiesDirectory : undefined;
  const keys = [homedir(), auth?.file, dataDirectory, copies].filter((path) => path !== undefined);
  const real = await Promise.all(keys.map((path) => followLinks(resolve(path)).catch(() => path)));
  return real.some((path) => isWithin(cwd, path));
}
