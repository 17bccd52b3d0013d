import {
  accessSync,
  constants,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { FarhandError } from "@farhand/core";
import { DirectoryView } from "../disk/directory-view.ts";
import { contentOf, isDenied, statOf } from "../disk/files.ts";
import {
  ancestorsOf,
  below,
  foldedName,
  onDisk,
  parentOf,
  suitsWindows,
  toText,
} from "../disk/paths.ts";
import { refused } from "../errors.ts";
import { objectId } from "../git/objects.ts";
import { type Entry, modes, sameEntry } from "../git/trees.ts";
import { asLabel } from "../labels.ts";
import { largeBytes } from "../limits.ts";
import { kindOf } from "../storage/permissions.ts";
import type { RestoreJob } from "./job.ts";
import type { PermissionRestore } from "./permissions.ts";

interface FilePlan {
  /** The checkpoint that is restored. */
  id: string;
  from: Map<string, Entry>;
  to: Map<string, Entry>;
  /** These must exist even if they have no files. */
  directories: string[];
  permissions: PermissionRestore;
}

/** Whether the file system may take two names for the same. */
export const foldsNames = process.platform === "win32" || process.platform === "darwin";

/** Throws unless such a file system can hold each of `paths` as a file of its own. */
export function checkNames(paths: Iterable<string>): void {
  const folded = new Set<string>();
  for (const path of paths) {
    const key = foldedName(path);
    if (folded.has(key) || (process.platform === "win32" && !suitsWindows(path))) {
      throw new FarhandError(
        "unsupported",
        `This system cannot hold ${toText(path)} as a file of its own. Rename it, or restore on Linux.`,
      );
    }
    folded.add(key);
  }
}

/** Turns one set of files into another. It can start from any point between the two. */
export class FileRestore {
  /** The files that `apply` writes. */
  readonly writes: Entry[];
  /** The directory as it was before `apply`. */
  readonly before: DirectoryView;
  readonly #job: RestoreJob;
  readonly #plan: FilePlan;
  readonly #removals: Set<string>;
  /** Each after its parent. */
  readonly #directories = new Set<string>();
  readonly #temporary: string;
  /** The files to be replaced or removed, as they were when their bytes were compared. */
  readonly #checked = new Map<string, Stats>();
  /** Each `.git` in a directory whose place an undo needs for a file. */
  readonly #repositoriesInTheWay = new Set<string>();

  constructor(job: RestoreJob, plan: FilePlan) {
    this.#job = job;
    this.#plan = plan;
    this.before = new DirectoryView(job.root, (path) => statOf(this.#at(path)));
    this.#temporary = `.farhand-${plan.id}`;
    this.#removals = new Set(plan.from.keys()).difference(plan.to);
    this.writes = [...plan.to.values()].filter(
      (entry) => !sameEntry(entry, plan.from.get(entry.path)),
    );
    const need = (path: string) => {
      if (path === "" || this.#directories.has(path)) return;
      need(parentOf(path));
      this.#directories.add(path);
    };
    for (const { path } of this.writes) need(parentOf(path));
    for (const path of plan.directories) need(path);
  }

  /** Throws unless all that `apply` would replace or remove is part of one of the two sets. */
  async check(): Promise<void> {
    if (foldsNames) checkNames([...this.#plan.to.keys(), ...this.#directories]);
    const [path] = await this.#readably(this.#findInTheWay());
    const why = "is ignored or has just changed, and would be overwritten";
    if (path !== undefined) throw refused(this.#job.root, `${asLabel(toText(path))} ${why}`);
    this.#checkWritable();
    await this.#considerPermissions();
  }

  #checkWritable(): void {
    const created = [...this.#directories].filter((path) => !this.before.directory(path));
    const touched = [...this.#removals, ...this.writes.map(({ path }) => path), ...created];
    for (const directory of new Set(touched.map(parentOf))) {
      try {
        if (this.before.directory(directory)) accessSync(this.#at(directory), constants.W_OK);
      } catch (cause) {
        const why = `${asLabel(toText(directory)) || "it"} is not writable`;
        throw refused(this.#job.root, why, "Make it writable, or use another directory.", cause);
      }
    }
  }

  async #considerPermissions(): Promise<void> {
    const parents = new Set<string>();
    for (const entry of this.#plan.to.values()) {
      if (this.#job.pace.due) await this.#job.pace.rest();
      const { path } = entry;
      parents.add(parentOf(path));
      if (entry.mode !== modes.symlink && sameEntry(entry, this.#plan.from.get(path)))
        this.#plan.permissions.consider(path, kindOf(entry), () => this.before.at(path));
    }
    const directories = [...parents].flatMap((path) => [path, ...ancestorsOf(path)]);
    for (const path of new Set([...directories, ...this.#directories]))
      if (path) this.#plan.permissions.consider(path, "directory", () => this.before.at(path));
  }

  /**
   * The files outside `from` that `apply` may replace or remove: those that have the bytes of `to`
   * already, though perhaps another mode, and in an undo all the others too.
   */
  async unlisted(): Promise<string[]> {
    const others = this.#job.undo ? await this.#readably(this.#findInTheWay()) : [];
    return [...others, ...(await this.#readably(this.#findAlreadyThere()))];
  }

  /** Turns a file that `search` may not read into a refusal. */
  #readably(search: Promise<string[]>): Promise<string[]> {
    return search.catch((error: unknown) => {
      if (!isDenied(error)) throw error;
      const { path = "a file" } = error as NodeJS.ErrnoException;
      throw refused(this.#job.root, `${asLabel(path)} cannot be read, and would be overwritten`);
    });
  }

  async #findAlreadyThere(): Promise<string[]> {
    const found: string[] = [];
    for (const { path } of this.writes) {
      if (this.#job.pace.due) await this.#job.pace.rest();
      const stats = !this.#plan.from.has(path) && this.before.at(path);
      if (stats && (await this.#isKnown(path, stats))) found.push(path);
    }
    return found;
  }

  /** The files that `apply` would replace or remove, and that are part of neither set. */
  async #findInTheWay(): Promise<string[]> {
    const found: string[] = [];
    for (const path of this.#removals) {
      const stats = this.before.at(path);
      if (!stats || stats.isDirectory()) this.#removals.delete(path);
      else if (!(await this.#isKnown(path, stats))) found.push(path);
    }
    for (const path of this.#directories) {
      if (this.#plan.to.has(path))
        throw new FarhandError(
          "protocol",
          `The checkpoint has both a file and a repository at ${toText(path)}. Take a new one.`,
        );
      if (this.before.at(path)?.isDirectory() === false && !this.#removals.has(path))
        found.push(path);
    }
    const removed = new Map(Array.from(this.#removals, (path) => [foldedName(path), path]));
    /** Whether it is a file that is to be removed, under a name that differs only in case. */
    const isRemoved = (path: string, { ino }: Stats) =>
      this.#checked.get(removed.get(foldedName(path)) ?? "")?.ino === ino;
    for (const { path } of this.writes) {
      if (this.#job.pace.due) await this.#job.pace.rest();
      const stats = this.before.at(path);
      if (stats?.isDirectory()) this.#findRemaining(path, found);
      else if (stats && !(await this.#isKnown(path, stats)) && !isRemoved(path, stats))
        found.push(path);
    }
    return found;
  }

  /** Returns where it has put each `.git` that was in the way. */
  async apply(): Promise<string[]> {
    const setAside = [...this.#repositoriesInTheWay].map((path) => this.#setAside(path));
    for (const path of this.#removals) {
      if (this.#job.pace.due) await this.#job.pace.rest();
      if (!this.#statIfUnchanged(path)) continue;
      unlinkSync(this.#at(path));
      for (const parent of ancestorsOf(path)) {
        if (!parent || this.#directories.has(parent)) break;
        try {
          rmdirSync(this.#at(parent));
        } catch {
          break; // It still holds something.
        }
      }
    }
    // All directories come before any symlink, so no write can lead through one, whichever names
    // this file system takes for the same.
    for (const path of this.#directories) {
      if (this.#job.pace.due) await this.#job.pace.rest();
      if (statOf(this.#at(path))?.isDirectory()) {
        rmSync(this.#at(below(path, this.#temporary)), { force: true });
        continue;
      }
      const mode = this.#plan.permissions.ofDirectory(path);
      mkdirSync(this.#at(path), mode);
      this.#plan.permissions.undoUmask(this.#at(path), mode);
    }
    rmSync(this.#at(this.#temporary), { force: true });
    for (const entry of this.writes) {
      if (this.#job.pace.due) await this.#job.pace.rest();
      await this.#write(entry);
    }
    return setAside;
  }

  /** A checkpoint does not hold all of a repository, so none is ever deleted. */
  #setAside(dotGit: string): string {
    const directory = basename(mkdtempSync(`${this.#job.root}/.farhand-kept-`));
    writeFileSync(this.#at(`${directory}/.gitignore`), "*\n");
    renameSync(this.#at(dotGit), this.#at(`${directory}/.git`));
    return `${directory}/.git`;
  }

  /** What is at `path` now. Throws if that is a file that has been written since `check`. */
  #statIfUnchanged(path: string): Stats | undefined {
    const stats = statOf(this.#at(path));
    const checked = this.#checked.get(path);
    // Not by ctime, which changes when another name of the same file is removed.
    const keys = ["mtimeMs", "size", "ino"] as const;
    if (!stats || stats.isDirectory() || keys.every((key) => checked?.[key] === stats[key]))
      return stats;
    throw new FarhandError(
      "runtime_failed",
      `${asLabel(toText(path))} was written while ${this.#job.root} was being restored, so the restore has stopped half way. Put that file somewhere else, and restore again.`,
    );
  }

  async #write(entry: Entry): Promise<void> {
    const { path, mode, id } = entry;
    const { objects } = this.#job.storage;
    const temporary = this.#at(below(parentOf(path), this.#temporary));
    const { permissions } = this.#plan;
    const options = { flag: "wx", mode: permissions.ofFile(entry, statOf(this.#at(path))) };
    if (mode === modes.symlink) symlinkSync(await objects.body(id, "blob"), temporary);
    else if (objects.sizeOf(id) >= largeBytes)
      await writeFile(temporary, objects.stream(id), options);
    else writeFileSync(temporary, await objects.body(id, "blob"), options);
    if (mode !== modes.symlink) permissions.undoUmask(temporary, options.mode);
    try {
      if (this.#statIfUnchanged(path)?.isDirectory()) this.#removeEmpty(path);
      renameSync(temporary, this.#at(path));
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
  }

  #at(path: string): string | Buffer {
    return onDisk(this.#job.root, path);
  }

  async #isKnown(path: string, stats: Stats): Promise<boolean> {
    if (this.#job.pace.due) await this.#job.pace.rest();
    if (stats.size > this.#job.storage.maxTotalBytes || !(stats.isFile() || stats.isSymbolicLink()))
      return false;
    const content = await contentOf(this.#at(path), stats);
    const id = content && (await objectId("blob", content));
    this.#checked.set(path, stats);
    return !!id && (id === this.#plan.from.get(path)?.id || id === this.#plan.to.get(path)?.id);
  }

  #children(directory: string): string[] {
    return readdirSync(this.#at(directory), "latin1").map((name) => below(directory, name));
  }

  /** Adds to `found` the files under `directory` that are not to be removed. */
  #findRemaining(directory: string, found: string[]): void {
    for (const path of this.#children(directory)) {
      if (path.endsWith("/.git")) {
        if (this.#job.undo) this.#repositoriesInTheWay.add(path);
        else found.push(path);
      } else if (this.before.at(path)?.isDirectory()) this.#findRemaining(path, found);
      else if (!this.#removals.has(path)) found.push(path);
    }
  }

  #removeEmpty(directory: string): void {
    for (const path of this.#children(directory)) {
      if (statOf(this.#at(path))?.isDirectory()) this.#removeEmpty(path);
    }
    rmdirSync(this.#at(directory));
  }
}
