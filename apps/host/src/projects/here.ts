import { existsSync, realpathSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { ChatSummary } from "@farhand/core";

/** Which project a directory of this machine is in, and which chats are that project's. */

export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** The top of the git repository around `directory`. One that is the user's home is no project. */
export function repositoryAround(directory: string): string | undefined {
  const home = realPath(homedir());
  for (let path = realPath(directory); path !== home; path = dirname(path)) {
    if (existsSync(join(path, ".git"))) return path;
    if (path === dirname(path)) break;
  }
  return undefined;
}

/** The top of the repository around `directory`, or else that directory. */
export function projectAround(directory: string): string {
  return repositoryAround(directory) ?? realPath(directory);
}

/**
 * The project on this machine that a chat works in, or has a copy of. A worker may be on this machine
 * too, so its directory counts if there is a repository at that path here.
 */
export function projectOfChat(chat: ChatSummary, isSourceHere: boolean): string | undefined {
  const { project, cwd, worker, pool } = chat;
  if (project) return project.host === hostname() ? project.path : undefined;
  if (cwd === null) return undefined;
  if (isSourceHere && worker === null && pool === null) return projectAround(cwd);
  return isAbsolute(cwd) && existsSync(cwd) ? repositoryAround(cwd) : undefined;
}
