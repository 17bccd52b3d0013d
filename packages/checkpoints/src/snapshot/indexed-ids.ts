import type { Stats } from "node:fs";
import { join } from "node:path";
import { enclosing, within } from "../disk/paths.ts";
import { IndexFile } from "../git/index-file.ts";
import type { Objects } from "../git/objects.ts";
import { gitRecords } from "../git/run.ts";
import type { Area } from "./listing.ts";

/** The id of a file's bytes, unless git has changed their line endings. That shows in their size. */
export type KnownId = (path: string, stats: Stats) => string | undefined;

/** The files that git may store as other bytes of the same length. */
const converted = ":(exclude,attr:!filter !ident !working-tree-encoding)";

/** Takes ids from git's indexes, for the files that are untouched and that no attribute converts. */
export async function indexedIds(
  objects: Objects,
  areas: Area[],
  signal?: AbortSignal,
): Promise<KnownId> {
  const indexes = new Map<string, { index: IndexFile; except: Set<string> } | undefined>();
  for (const { path, repository, prefix } of areas) {
    const index = repository && !prefix && IndexFile.read(join(repository.gitDir, "index"));
    const args = ["ls-files", "-z", "--", converted];
    const except = index ? new Set(await gitRecords(repository, args, { signal })) : undefined;
    indexes.set(path, index && except ? { index, except } : undefined);
  }
  return (path, stats) => {
    const area = indexes.size > 1 ? enclosing(indexes, path) : "";
    const found = indexes.get(area);
    const name = within(area, path);
    const id = found?.except.has(name) ? undefined : found?.index.idIfUntouched(name, stats);
    return id && objects.has(id) ? id : undefined;
  };
}
