import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeIndex } from "./draft-index.ts";
import { git, records } from "./git.ts";
import type { Manifest, RepositoryState } from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { ancestorsOf, below, toBytes } from "./paths.ts";
import { type Entry, modes, TreeReader } from "./trees.ts";
import type { Vault } from "./vault.ts";

/**
 * Which of `files` the checkpoint would not hold even if they were in its directory: those that
 * are not tracked, and that its `.gitignore` files or an `info/exclude` name.
 */
export async function ignoredBy(
  vault: Vault,
  manifest: Pick<Manifest, "files" | "repositories">,
  files: Entry[],
  pace: Pace,
): Promise<Set<string>> {
  const trees = new TreeReader(vault.objects);
  const repositories = new Map(manifest.repositories.map((state) => [toBytes(state.path), state]));
  const areaOf = ({ path }: Entry) => ancestorsOf(path).find((at) => repositories.has(at)) ?? "";
  const ignored = new Set<string>();
  for (const [area, group] of Map.groupBy(files, areaOf)) {
    const state = repositories.get(area);
    const untracked: Entry[] = [];
    for (const file of group) {
      if (pace.due) await pace.rest();
      const path = area ? file.path.slice(area.length + 1) : file.path;
      if (!(await isTracked(trees, state, path))) untracked.push({ ...file, path });
    }
    const rules: Entry[] = [];
    for (const directory of new Set(untracked.flatMap(({ path }) => ancestorsOf(path)))) {
      const path = below(directory, ".gitignore");
      const entry = await trees.find(manifest.files, below(area, path));
      if (entry?.mode === modes.file || entry?.mode === modes.executable)
        rules.push({ ...entry, path });
    }
    for (const path of await matching(vault, untracked, rules, state?.history.exclude ?? "", pace))
      ignored.add(below(area, path));
  }
  return ignored;
}

async function isTracked(trees: TreeReader, state: RepositoryState | undefined, path: string) {
  for (const tree of state?.index ?? []) {
    const entry = await trees.find(tree, path);
    if (entry && entry.mode !== modes.tree) return true;
  }
  return false;
}

/** Git reads a `.gitignore` that is marked as skipped from the index, so no file is written out. */
async function matching(vault: Vault, files: Entry[], rules: Entry[], exclude: string, pace: Pace) {
  if (files.length === 0 || (rules.length === 0 && !/^[^#\n]/m.test(exclude))) return [];
  const index = join(vault.directory, `rules-${randomUUID()}`);
  const site = vault.siteOver(vault.site.cwd, index);
  try {
    writeFileSync(`${index}.exclude`, exclude);
    const entries = [
      ...files.map((file) => ({ ...file, stage: 0, skipped: false })),
      ...rules.map((file) => ({ ...file, stage: 0, skipped: true })),
    ];
    await writeIndex(site, entries, pace.signal);
    const sources = ["--exclude-per-directory=.gitignore", `--exclude-from=${index}.exclude`];
    const args = ["ls-files", "-z", "--cached", "--ignored", ...sources];
    const found = new Set(records(await git(site, args, { signal: pace.signal }), "\0"));
    return files.map(({ path }) => path).filter((path) => found.has(path));
  } finally {
    for (const end of ["", ".lock", ".exclude"]) rmSync(index + end, { force: true });
  }
}
