import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ancestorsOf, below, enclosing, toBytes, within } from "../disk/paths.ts";
import { writeIndex } from "../git/draft-index.ts";
import { gitRecords } from "../git/run.ts";
import { type Entry, isRegular, TreeReader } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { Manifest } from "./manifest.ts";
import type { CheckpointStorage } from "./storage.ts";

/** A checkpoint's own ignore rules. */
export interface IgnoreRules {
  /** The tree that has its `.gitignore` files. */
  files: string;
  /** The text of each repository's `info/exclude`, by the repository's byte path. */
  excludes: [path: string, text: string][];
}

export function rulesOf({ files, repositories }: Manifest): IgnoreRules {
  const excludes = new Map(
    repositories.map(({ path, history }) => [toBytes(path), history.exclude]),
  );
  return { files, excludes: [...excludes] };
}

/** The paths of those of `files` that a rule names, whether they are tracked or not. */
export async function namedBy(
  storage: CheckpointStorage,
  rules: IgnoreRules,
  files: Entry[],
  pace: Pace,
) {
  const trees = new TreeReader(storage.objects);
  const excludes = new Map(rules.excludes);
  const named = new Set<string>();
  for (const [area, group] of Map.groupBy(files, ({ path }) => enclosing(excludes, path))) {
    const inArea = group.map((file) => ({ ...file, path: within(area, file.path) }));
    const lists: Entry[] = [];
    for (const directory of new Set(inArea.flatMap(({ path }) => ancestorsOf(path)))) {
      if (pace.due) await pace.rest();
      const path = below(directory, ".gitignore");
      const entry = await trees.find(rules.files, below(area, path));
      if (entry && isRegular(entry)) lists.push({ ...entry, path });
    }
    for (const path of await matching(storage, inArea, lists, excludes.get(area) ?? "", pace))
      named.add(below(area, path));
  }
  return named;
}

/** Git reads a `.gitignore` that is marked as skipped from the index, so no file is written out. */
async function matching(
  storage: CheckpointStorage,
  files: Entry[],
  rules: Entry[],
  exclude: string,
  pace: Pace,
) {
  if (files.length === 0 || (rules.length === 0 && !/^[^#\n]/m.test(exclude))) return [];
  const index = join(storage.directory, `rules-${randomUUID()}`);
  const location = storage.locationOver(storage.location.cwd, index);
  try {
    writeFileSync(`${index}.exclude`, exclude);
    const entries = [
      ...files.map((file) => ({ ...file, stage: 0, skipped: false })),
      ...rules.map((file) => ({ ...file, stage: 0, skipped: true })),
    ];
    await writeIndex(location, entries, pace.signal);
    const sources = ["--exclude-per-directory=.gitignore", `--exclude-from=${index}.exclude`];
    const args = ["ls-files", "-z", "--cached", "--ignored", ...sources];
    const found = new Set(await gitRecords(location, args, { signal: pace.signal }));
    return files.map(({ path }) => path).filter((path) => found.has(path));
  } finally {
    for (const end of ["", ".lock", ".exclude"]) rmSync(index + end, { force: true });
  }
}
