import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../disk/files.ts";
import { below, toBytes, toText } from "../disk/paths.ts";
import { gitRecords } from "../git/run.ts";
import { differences, TreeReader } from "../git/trees.ts";
import { repositoryAt } from "../git/user-repository.ts";
import type { Pace } from "../pace.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

// The files of a project that its history lacks. Paths have forward slashes.

/** How the files of a checkpoint differ from those of each repository's HEAD. */
export interface Uncommitted {
  added: string[];
  edited: string[];
  /** The submodules and other nested repositories. */
  nested: string[];
}

export async function uncommittedIn(
  storage: CheckpointStorage,
  id: string,
  pace: Pace,
): Promise<Uncommitted> {
  const { files, repositories } = await storage.manifest(id);
  const heads = new Map<string, string | undefined>([["", undefined]]);
  for (const { path, history } of repositories) heads.set(toBytes(path), history.head);
  const nested = [...heads.keys()].filter(Boolean);
  const found: Uncommitted = { added: [], edited: [], nested: nested.map(toText) };
  const trees = new TreeReader(storage.objects);
  for (const [area, head] of heads) {
    const now = area ? (await trees.find(files, area))?.id : files;
    if (now === undefined) continue;
    const committed = head && (await storage.commit(head)).tree;
    const inner = nested.filter((path) => path.length > area.length);
    for (const change of await differences(storage.objects, committed, now, pace)) {
      const path = below(area, change.path);
      if (change.after && !inner.some((top) => path.startsWith(`${top}/`)))
        found[change.before ? "edited" : "added"].push(toText(path));
    }
  }
  return found;
}

export async function ignoredIn(storage: CheckpointStorage, root: string, signal?: AbortSignal) {
  const env = repositoryAt(root)?.env ?? { GIT_DIR: storage.directory, GIT_WORK_TREE: root };
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  return (await gitRecords({ cwd: root, env }, args, { signal })).map(toText);
}

/** Has the repositories in `root` ignore `paths` by their `info/exclude`, which no commit or checkout changes. */
export function exclude(root: string, paths: string[]): void {
  for (const path of paths) {
    const names = path.split("/");
    for (let depth = names.length - 1; depth >= 0; depth--) {
      const repository = repositoryAt(join(root, ...names.slice(0, depth)));
      if (!repository) continue;
      const literal = names
        .slice(depth)
        .join("/")
        .replace(/[*?[\\ ]/g, "\\$&");
      const rule = `\n/${literal.replace(/[\r\n]/g, "?")}\n`;
      const info = join(repository.commonDir, "info");
      mkdirSync(info, { recursive: true });
      if (!readText(join(info, "exclude")).includes(rule))
        appendFileSync(join(info, "exclude"), rule);
      break;
    }
  }
}
