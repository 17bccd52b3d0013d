import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Environment } from "@farhand/core";
import { isInsideRoots } from "./roots.ts";

/** Where a chat's file tools may go. */
export interface Reach {
  cwd: string;
  /** Where large outputs are saved for the model to read. */
  spill: string;
  /** Other places that are the chat's own, and are read as freely as `spill`. */
  own?: string[];
  roots: string[];
  /** Whether `cwd` holds the user's home or the login. Nothing in it is then read without approval. */
  holdsKeys?: boolean;
  /** What the machine's owner adds to a command's environment. */
  env?: Environment;
}

export async function reachOf(
  cwd: string,
  spill: string,
  { roots = [cwd], auth, env }: { roots?: string[]; auth?: { file?: string }; env?: Environment },
): Promise<Reach> {
  const holds = (path?: string) => path !== undefined && isInsideRoots(resolve(path), [cwd]);
  const holdsKeys = (await holds(homedir())) || (await holds(auth?.file));
  return { cwd, spill, roots: [...roots, spill], holdsKeys, env };
}
