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
import { asLabel } from "./left-behind.ts";
import { largeBytes, objectId } from "./objects.ts";
import type { Pace } from "./pace.ts";
import {
  ancestorsOf,
  below,
  isDenied,
  look,
  onDisk,
  parentOf,
  suitsWindows,
  toText,
} from "./paths.ts";
import { kindOf } from "./permissions.ts";
import type { PermissionRestore } from "./restore-permissions.ts";
import { type Entry, modes, sameEntry } from "./trees.ts";
import type { Vault } from "./vault.ts";
import { contentOf } from "./working-files.ts";

export function occupied(root: string, why: string): FarhandError {
  return new FarhandError(
    "conflict",
    `Nothing was restored in ${root}: ${why}. Put that work somewhere else, or use an empty directory.`,
  );
}

/** Turns one set of files into another. It can start from any point between the two. */
export class FileRestore {
  readonly #vault: Vault;
  readonly #root: string;
  readonly #from: Map<string, Entry>;
  readonly #to: Map<string, Entry>;
  readonly #removals: Set<string>;
  readonly #writes: Entry[];
  /** Each after its parent. */
  readonly #directories = new Set<string>();
  readonly #temporary: string;
  readonly #undo: boolean;
  readonly #permissions: PermissionRestore;
  readonly #real = new Map([["", true]]);
  /** The files to be replaced or removed, as they were when their bytes were compared. */
  readonly #checked = new Map<string, Stats>();
  /** Each `.git` in a directory whose place an undo needs for a file. */
  readonly #repositoriesInTheWay = new Set<string>();

  /** `id` is the checkpoint's. `directories` must exist even if they have no files. */
  constructor(
    vault: Vault,
    root: string,
    plan: {
      id: string;
      from: Map<string, Entry>;
      to: Map<string, Entry>;
      directories: string[];
      undo: boolean;
      permissions: PermissionRestore;
    },
  ) {
    this.#vault = vault;
    this.#root = root;
    this.#from = plan.from;
    this.#to = plan.to;
    this.#undo = plan.undo;
    this.#permissions = plan.permissions;
    this.#temporary = `.farhand-${plan.id}`;
    this.#removals = new Set(plan.from.keys()).difference(plan.to);
    this.#writes = [...plan.to.values()].filter(
      (entry) => !sameEntry(entry, plan.from.get(entry.path)),
    );
    const need = (path: string) => {
      if (path === "" || this.#directories.has(path)) return;
      need(parentOf(path));
      this.#directories.add(path);
    };
    for (const { path } of this.#writes) need(parentOf(path));
    for (const path of plan.directories) need(path);
  }

  get written(): Entry[] {
    return this.#writes;
  }

  /** Throws unless all that `apply` would replace or remove is part of one of the two sets. */
  async check(pace: Pace): Promise<void> {
    this.#checkNames();
    const [path] = await this.inTheWay(pace);
    const why = "is ignored or has just changed, and would be overwritten";
    if (path !== undefined) throw occupied(this.#root, `${asLabel(toText(path))} ${why}`);
    this.#checkWritable();
    await this.#considerPermissions(pace);
  }

  #checkWritable(): void {
    const created = [...this.#directories].filter((path) => !this.hasDirectory(path));
    const touched = [...this.#removals, ...this.#writes.map(({ path }) => path), ...created];
    for (const directory of new Set(touched.map(parentOf))) {
      try {
        if (this.hasDirectory(directory)) accessSync(this.#at(directory), constants.W_OK);
      } catch (cause) {
        const message = `Nothing was restored in ${this.#root}: ${asLabel(toText(directory)) || "it"} is not writable. Make it writable, or use another directory.`;
        throw new FarhandError("conflict", message, { cause });
      }
    }
  }

  async #considerPermissions(pace: Pace): Promise<void> {
    const parents = new Set<string>();
    for (const entry of this.#to.values()) {
      if (pace.due) await pace.rest();
      const { path } = entry;
      parents.add(parentOf(path));
      if (entry.mode !== modes.symlink && sameEntry(entry, this.#from.get(path)))
        this.#permissions.consider(path, kindOf(entry), () => this.#look(path));
    }
    const directories = [...parents].flatMap((path) => [path, ...ancestorsOf(path)]);
    for (const path of new Set([...directories, ...this.#directories]))
      if (path) this.#permissions.consider(path, "directory", () => this.#look(path));
  }

  /** The files that `apply` would replace or remove, and that are part of neither set. */
  async inTheWay(pace: Pace): Promise<string[]> {
    try {
      return await this.#findInTheWay(pace);
    } catch (error) {
      if (!isDenied(error)) throw error;
      const { path = "a file" } = error as NodeJS.ErrnoException;
      throw occupied(this.#root, `${asLabel(path)} cannot be read, and would be overwritten`);
    }
  }

  async #findInTheWay(pace: Pace): Promise<string[]> {
    const found: string[] = [];
    for (const path of this.#removals) {
      const stats = this.#look(path);
      if (!stats || stats.isDirectory()) this.#removals.delete(path);
      else if (!(await this.#isKnown(path, stats, pace))) found.push(path);
    }
    for (const path of this.#directories) {
      if (this.#to.has(path))
        throw new FarhandError(
          "protocol",
          `The checkpoint has both a file and a repository at ${toText(path)}. Take a new one.`,
        );
      if (this.#look(path)?.isDirectory() === false && !this.#removals.has(path)) found.push(path);
    }
    for (const { path } of this.#writes) {
      if (pace.due) await pace.rest();
      const stats = this.#look(path);
      if (stats?.isDirectory()) this.#findRemaining(path, found);
      else if (stats && !(await this.#isKnown(path, stats, pace))) found.push(path);
    }
    return found;
  }

  /** Whether a directory is at `path` already, with no symlink on the way. */
  hasDirectory(path: string): boolean {
    if (!this.#real.has(path)) this.#real.set(path, !!this.#look(path)?.isDirectory());
    return this.#real.get(path) === true;
  }

  /** Returns where it has put each `.git` that was in the way. */
  async apply(pace: Pace): Promise<string[]> {
    const setAside = [...this.#repositoriesInTheWay].map((path) => this.#setAside(path));
    for (const path of this.#removals) {
      if (pace.due) await pace.rest();
      if (!this.#lookAgain(path)) continue;
      unlinkSync(this.#at(path));
      for (
        let parent = parentOf(path);
        parent && !this.#directories.has(parent);
        parent = parentOf(parent)
      ) {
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
      if (pace.due) await pace.rest();
      if (look(this.#at(path))?.isDirectory()) {
        rmSync(this.#at(below(path, this.#temporary)), { force: true });
        continue;
      }
      const mode = this.#permissions.ofDirectory(path);
      mkdirSync(this.#at(path), mode);
      this.#permissions.settle(this.#at(path), mode);
    }
    rmSync(this.#at(this.#temporary), { force: true });
    for (const entry of this.#writes) {
      if (pace.due) await pace.rest();
      await this.#write(entry);
    }
    return setAside;
  }

  /** A checkpoint does not hold all of a repository, so none is ever deleted. */
  #setAside(dotGit: string): string {
    const directory = basename(mkdtempSync(`${this.#root}/.farhand-kept-`));
    writeFileSync(this.#at(`${directory}/.gitignore`), "*\n");
    renameSync(this.#at(dotGit), this.#at(`${directory}/.git`));
    return `${directory}/.git`;
  }

  /** What is at `path` now. Throws if that is a file that has been written since `check`. */
  #lookAgain(path: string): Stats | undefined {
    const stats = look(this.#at(path));
    const checked = this.#checked.get(path);
    // Not by ctime, which changes when another name of the same file is removed.
    const keys = ["mtimeMs", "size", "ino"] as const;
    if (!stats || stats.isDirectory() || keys.every((key) => checked?.[key] === stats[key]))
      return stats;
    throw new FarhandError(
      "runtime_failed",
      `${asLabel(toText(path))} was written while ${this.#root} was being restored, so the restore has stopped half way. Put that file somewhere else, and restore again.`,
    );
  }

  async #write(entry: Entry): Promise<void> {
    const { path, mode, id } = entry;
    const content = await this.#vault.objects.body(id, "blob");
    const temporary = this.#at(below(parentOf(path), this.#temporary));
    const options = { flag: "wx", mode: this.#permissions.ofFile(entry, look(this.#at(path))) };
    if (mode === modes.symlink) symlinkSync(content, temporary);
    else if (content.length < largeBytes) writeFileSync(temporary, content, options);
    else await writeFile(temporary, content, options);
    if (mode !== modes.symlink) this.#permissions.settle(temporary, options.mode);
    try {
      if (this.#lookAgain(path)?.isDirectory()) this.#removeEmpty(path);
      renameSync(temporary, this.#at(path));
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
  }

  #checkNames(): void {
    if (process.platform !== "win32" && process.platform !== "darwin") return;
    const folded = new Set<string>();
    for (const path of [...this.#to.keys(), ...this.#directories]) {
      const key = toText(path).normalize().toLowerCase();
      if (folded.has(key) || (process.platform === "win32" && !suitsWindows(path))) {
        throw new FarhandError(
          "unsupported",
          `This system cannot hold ${toText(path)} as a file of its own. Rename it, or restore on Linux.`,
        );
      }
      folded.add(key);
    }
  }

  #at(path: string): string | Buffer {
    return onDisk(this.#root, path);
  }

  /** What was at `path` before `apply`, not counting what is behind a symlink. */
  #look(path: string): Stats | undefined {
    return this.hasDirectory(parentOf(path)) ? look(this.#at(path)) : undefined;
  }

  async #isKnown(path: string, stats: Stats, pace: Pace): Promise<boolean> {
    if (pace.due) await pace.rest();
    if (stats.size > this.#vault.maxBytes || !(stats.isFile() || stats.isSymbolicLink()))
      return false;
    const content = await contentOf(this.#at(path), stats);
    const id = content && (await objectId("blob", content));
    this.#checked.set(path, stats);
    return !!id && (id === this.#from.get(path)?.id || id === this.#to.get(path)?.id);
  }

  #children(directory: string): string[] {
    return readdirSync(this.#at(directory), "latin1").map((name) => below(directory, name));
  }

  /** Adds to `found` the files under `directory` that are not to be removed. */
  #findRemaining(directory: string, found: string[]): void {
    for (const path of this.#children(directory)) {
      if (path.endsWith("/.git")) {
        if (this.#undo) this.#repositoriesInTheWay.add(path);
        else found.push(path);
      } else if (this.#look(path)?.isDirectory()) this.#findRemaining(path, found);
      else if (!this.#removals.has(path)) found.push(path);
    }
  }

  #removeEmpty(directory: string): void {
    for (const path of this.#children(directory)) {
      if (look(this.#at(path))?.isDirectory()) this.#removeEmpty(path);
    }
    rmdirSync(this.#at(directory));
  }
}
