import type { Stats } from "node:fs";
import { statIfAllowed } from "./files.ts";
import { onDisk, parentOf } from "./paths.ts";

/**
 * What is at the byte paths under a root, not counting anything behind a symlink. It looks at each
 * directory once, so make a new one when the files may have changed.
 */
export class DirectoryView {
  readonly #stat: (path: string) => Stats | undefined | null;
  readonly #directories = new Map<string, Stats | undefined>();

  /** By default, a path that is closed to this user counts as absent. */
  constructor(root: string, stat = (path: string) => statIfAllowed(onDisk(root, path))) {
    this.#stat = stat;
  }

  at(path: string): Stats | undefined {
    return path === "" || this.directory(parentOf(path))
      ? (this.#stat(path) ?? undefined)
      : undefined;
  }

  /** As `at`, but undefined for anything other than a directory. */
  directory(path: string): Stats | undefined {
    if (!this.#directories.has(path)) {
      const stats = this.at(path);
      this.#directories.set(path, stats?.isDirectory() ? stats : undefined);
    }
    return this.#directories.get(path);
  }
}
