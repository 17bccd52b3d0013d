import { join, relative, sep } from "node:path";
import { FarhandError } from "@farhand/core";
import { DirectoryView } from "../disk/directory-view.ts";
import { statIfAllowed } from "../disk/files.ts";
import { below, enclosing, isSafePath, onDisk, toBytes, toText, within } from "../disk/paths.ts";
import { overLimit } from "../errors.ts";
import { git, gitAgrees, type GitLocation, gitRecords, records } from "../git/run.ts";
import { type Entry, keyedByPath, modes } from "../git/trees.ts";
import { repositoryAround, repositoryAt, type UserRepository } from "../git/user-repository.ts";
import { checkpointLimits } from "../limits.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

export interface IndexEntry extends Entry {
  stage: number;
  /** "H" if git watches the file; "h" if it assumes it unchanged; "S" or "s" if a sparse checkout skips it. */
  tag: string;
}

/** The part of the working directory that one set of ignore rules governs. */
export interface Area {
  /** A byte path, to which the paths in `index` and `untracked` are relative. */
  path: string;
  repository: UserRepository | undefined;
  /** Where the working directory is in a repository that starts above it; otherwise "". */
  prefix: string;
  /** The same array for as long as the index says the same. */
  index: IndexEntry[];
  untracked: string[];
  /** The paths of `index` and `untracked`, relative to the working directory. Some may be gone. */
  paths: string[];
  /** The directories that git could not open, relative to the working directory. */
  unreadable: string[];
  /** What must not be stored of its files and commits. */
  secrets?: Secrets;
}

/** The secrets of one area. Their byte paths are relative to that. */
export interface Secrets {
  has: (file: Pick<Entry, "path" | "id">) => boolean;
  /** When the first was put there, in milliseconds. */
  since: number;
}

// Only `--killed` shows a nested repository that has taken the place of a tracked file.
const listArgs = ["ls-files", "-z", "-v", "--stage", "--others", "--killed", "--exclude-standard"];

const closedDirectory =
  /^warning: could not open directory '(.*)\/': (?:Permission denied|Operation not permitted)$/gm;

/** The repository that `root` belongs to, and where in it. None if that repository ignores it. */
export async function placeOf(root: string, signal?: AbortSignal) {
  const repository = repositoryAround(root);
  const prefix = repository ? relative(repository.cwd, root).replaceAll(sep, "/") : "";
  const isIgnored =
    repository &&
    prefix &&
    (await gitAgrees(repository, ["check-ignore", "-q", `./${prefix}`], signal));
  return isIgnored ? { repository: undefined, prefix: "" } : { repository, prefix };
}

/** Asks git which paths of a working directory are not ignored: one process a repository. */
export class Lister {
  readonly #storage: CheckpointStorage;
  readonly #root: string;
  readonly #indexes = new Map<string, { text: string; index: IndexEntry[]; paths: string[] }>();

  constructor(storage: CheckpointStorage, root: string) {
    this.#storage = storage;
    this.#root = root;
  }

  async list(signal?: AbortSignal): Promise<Area[]> {
    const { repository, prefix } = await placeOf(this.#root, signal);
    const areas = [await this.area("", repository, prefix, signal)];
    for (const area of areas) {
      for (const path of this.#nestedIn(area)) {
        if (statIfAllowed(onDisk(this.#root, `${path}/.git/HEAD`)) === null) {
          area.unreadable.push(path);
          continue;
        }
        const nested = repositoryAt(join(this.#root, toText(path)));
        if (toBytes(toText(path)) !== path) {
          throw new FarhandError(
            "unsupported",
            `The path of the nested repository ${toText(path)} is not UTF-8. Rename or ignore it.`,
          );
        }
        if (areas.length >= checkpointLimits.repositories)
          throw overLimit(
            `${this.#root} holds more than ${checkpointLimits.repositories} repositories. Add some to .gitignore.`,
          );
        areas.push(await this.area(path, nested, "", signal));
      }
    }
    return areas;
  }

  /** Those of `paths` that an ignore rule of this machine keeps out of `areas`. */
  async ignored(areas: Area[], paths: string[], signal?: AbortSignal): Promise<Set<string>> {
    const ignored = new Set<string>();
    const byPaths = keyedByPath(areas);
    for (const [area, group] of Map.groupBy(paths, (path) =>
      byPaths.get(enclosing(byPaths, path)),
    )) {
      if (!area) continue;
      const unlisted = [...new Set(group).difference(new Set(area.paths))];
      // With "./", git takes no name for a pathspec's magic.
      const input = unlisted.map((path) => `./${within(area.path, path)}`);
      const location = this.#locationOf(area.path, area.repository);
      const args = ["check-ignore", "-z", "--no-index", "--stdin"];
      for (const name of await gitRecords(location, args, { input, signal, mayDecline: true }))
        ignored.add(below(area.path, name.slice(2)));
    }
    return ignored;
  }

  #locationOf(path: string, repository: UserRepository | undefined): GitLocation {
    const cwd = join(this.#root, toText(path));
    return {
      cwd,
      env: repository?.env ?? { GIT_DIR: this.#storage.directory, GIT_WORK_TREE: cwd },
    };
  }

  /** The submodules and nested repositories of an area, which git does not enter. */
  #nestedIn({ path, index, untracked }: Area): string[] {
    const names = [
      ...index.filter(({ mode }) => mode === modes.submodule).map((entry) => entry.path),
      ...untracked.filter((name) => name.endsWith("/")).map((name) => name.slice(0, -1)),
    ];
    const view = new DirectoryView(this.#root);
    return [...new Set(names)]
      .map((name) => below(path, name))
      .filter((nested) => isSafePath(nested) && view.directory(nested))
      .sort();
  }

  /** One area alone, without those nested in it. */
  async area(
    path: string,
    repository: UserRepository | undefined,
    prefix: string,
    signal?: AbortSignal,
  ): Promise<Area> {
    const location = this.#locationOf(path, repository);
    let warnings = "";
    const output = await git(location, listArgs, {
      signal,
      onWarning: (text) => (warnings += text),
    });
    // Git goes on after such a warning, whose path starts at the top of the repository.
    const above = prefix && `${toBytes(prefix)}/`;
    const unreadable = Array.from(warnings.matchAll(closedDirectory), ([, name = ""]) => name)
      .filter((name) => name.startsWith(above))
      .map((name) => below(path, name.slice(above.length)))
      .filter(isSafePath);
    // The untracked paths come first.
    const untracked: string[] = [];
    let at = 0;
    while (output[at] === "?" || output[at] === "K") {
      const end = output.indexOf("\0", at);
      untracked.push(output.slice(at + 2, end));
      at = end + 1;
    }
    const text = output.slice(at);
    let tracked = this.#indexes.get(path);
    if (tracked?.text !== text) {
      const index = records(text, "\0").map(parseIndexEntry);
      tracked = { text, index, paths: index.map((entry) => below(path, entry.path)) };
      this.#indexes.set(path, tracked);
    }
    const paths = tracked.paths.concat(
      untracked.filter((name) => !name.endsWith("/")).map((name) => below(path, name)),
    );
    return { path, repository, prefix, index: tracked.index, untracked, paths, unreadable };
  }
}

function parseIndexEntry(record: string): IndexEntry {
  const tab = record.indexOf("\t");
  return {
    tag: record.charAt(0),
    mode: record.slice(2, 8),
    id: record.slice(9, tab - 2),
    stage: Number(record[tab - 1]),
    path: record.slice(tab + 1),
  };
}
