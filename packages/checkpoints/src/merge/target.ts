import { readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { DirectoryView } from "../disk/directory-view.ts";
import { contentOf, isDenied } from "../disk/files.ts";
import {
  ancestorsOf,
  below,
  foldedName,
  onDisk,
  parentOf,
  toBytes,
  toText,
  within,
} from "../disk/paths.ts";
import { overLimit } from "../errors.ts";
import type { GitLocation } from "../git/run.ts";
import { type Entry, modes } from "../git/trees.ts";
import { asLabel } from "../labels.ts";
import { sizeText } from "../limits.ts";
import type { Pace } from "../pace.ts";
import type { Area } from "../snapshot/listing.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

/** A larger file is not looked at as the other half of a rename. */
const renamedBytes = 16 * 1024 * 1024;

/** The directory that is merged into. It never looks behind a symlink. */
export class Target {
  readonly storage: CheckpointStorage;
  readonly root: string;
  readonly pace: Pace;
  readonly view: DirectoryView;
  /** Paths that lead to a file only because the file system takes them for its name. */
  readonly #aliases = new Set<string>();

  constructor(storage: CheckpointStorage, root: string, pace: Pace) {
    this.storage = storage;
    this.root = root;
    this.pace = pace;
    this.view = new DirectoryView(root);
  }

  /**
   * Of paths that differ only in case, as the two halves of a rename may, the directory from now on has
   * just the one that is spelled as on the disk. Otherwise that rename would look like a deletion.
   */
  tellApart(files: { path: string }[]): void {
    const names = new Map<string, Set<string>>();
    const isSpelledSo = (path: string): boolean => {
      if (path === "") return true;
      const parent = parentOf(path);
      if (!names.has(parent)) {
        const found = readdirSync(onDisk(this.root, parent));
        names.set(parent, new Set(found.map((name) => name.normalize())));
      }
      return (
        !!names.get(parent)?.has(toText(within(parent, path)).normalize()) && isSpelledSo(parent)
      );
    };
    for (const alike of Map.groupBy(files, ({ path }) => foldedName(path)).values()) {
      const here = alike.length > 1 ? alike.filter(({ path }) => this.hasFile(path)) : [];
      const aliases = here.filter(({ path }) => !isSpelledSo(path));
      if (aliases.length < here.length) for (const { path } of aliases) this.#aliases.add(path);
    }
  }

  /** Whether something other than a directory is at `path`. */
  hasFile(path: string): boolean {
    return !this.#aliases.has(path) && this.view.at(path)?.isDirectory() === false;
  }

  /** Whether a file or a symlink is where `path` needs a directory. */
  isCutOff(path: string): boolean {
    return ancestorsOf(path).some((parent) => this.hasFile(parent));
  }

  /** Copies a file or a symlink into the storage. On Windows, it is executable if `like` is. */
  async read(path: string, like?: Entry): Promise<Entry | undefined> {
    if (this.pace.due) await this.pace.rest();
    const stats = this.#aliases.has(path) ? undefined : this.view.at(path);
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return undefined;
    const { maxBytes, objects } = this.storage;
    if (stats.size > maxBytes)
      throw overLimit(
        `${asLabel(toText(path))} has ${sizeText(stats.size)}, and a merge changes no file over ${sizeText(maxBytes)}.`,
      );
    const content = await contentOf(onDisk(this.root, path), stats);
    if (!content) return undefined;
    const runs =
      process.platform === "win32" ? like?.mode === modes.executable : stats.mode & 0o100;
    const mode = stats.isSymbolicLink() ? modes.symlink : runs ? modes.executable : modes.file;
    return { path, mode, id: await objects.write("blob", content) };
  }

  /**
   * For a file that only this side has, whose bytes matter only if it was renamed. One that is large
   * or unreadable gets a made-up content, so a merge that would move it is refused.
   */
  async skim(path: string): Promise<Entry | undefined> {
    const madeUp = async () => {
      const id = await this.storage.objects.write("blob", Buffer.from(`\0${path}`, "latin1"));
      return { path, mode: modes.file, id };
    };
    const size = this.view.at(path)?.size ?? 0;
    if (size > Math.min(renamedBytes, this.storage.maxBytes)) return madeUp();
    return this.read(path).catch((error: unknown) => {
      if (isDenied(error)) return madeUp();
      throw error;
    });
  }

  /** Undefined for an area that is in no repository. */
  locationOf({ path, repository }: Area): GitLocation | undefined {
    return repository && { cwd: join(this.root, toText(path)), env: repository.env };
  }

  /** The directories in which git keeps its repositories. They need not be named `.git`. */
  gitDirectories(areas: Area[]): string[] {
    return areas
      .flatMap(({ repository }) => (repository ? [repository.gitDir, repository.commonDir] : []))
      .map((directory) => toBytes(relative(this.root, directory).replaceAll(sep, "/")));
  }
}

/** The paths in the indexes of `areas`, relative to the working directory. */
export function trackedIn(areas: Area[]): Entry[] {
  return areas.flatMap((area) =>
    area.index.map((entry) => ({ ...entry, path: below(area.path, entry.path) })),
  );
}
