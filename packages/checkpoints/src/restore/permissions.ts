import { chmodSync, type Stats } from "node:fs";
import { isDenied, statOf, unless } from "../disk/files.ts";
import { onDisk } from "../disk/paths.ts";
import { type Entry, modes } from "../git/trees.ts";
import { type Kind, kindOf, type Permissions } from "../storage/permissions.ts";
import type { RestoreJob } from "./job.ts";

/**
 * The permissions that a restore gives. Nothing becomes more open than the checkpoint has it, than
 * this machine's umask allows, or than it is here already. An undo gives exactly the checkpoint's.
 */
export class PermissionRestore {
  readonly #job: RestoreJob;
  readonly #recorded: Permissions;
  readonly #except: Map<string, number>;
  /** The new permissions of what is there already and stays, by path. */
  readonly #changes = new Map<string, number>();

  constructor(job: RestoreJob, recorded: Permissions) {
    this.#job = job;
    this.#recorded = recorded;
    this.#except = new Map(recorded.except);
  }

  get changesAny(): boolean {
    return this.#changes.size > 0;
  }

  /** The permissions for a new file, which takes the place of `old`. */
  ofFile(entry: Entry, old?: Stats): number {
    const recorded = this.#of(entry.path, kindOf(entry));
    const isExecutable = entry.mode === modes.executable;
    const owner = (isExecutable ? 0o500 : 0o400) | (process.platform === "win32" ? 0o200 : 0);
    if (this.#job.undo) return isExecutable ? recorded | owner : (recorded | owner) & ~0o100;
    // Whoever could read the old one may run the new one.
    const allowed = old?.isFile() ? old.mode | 0o700 | ((old.mode & 0o044) >> 2) : 0o777;
    return (recorded | owner) & allowed & (isExecutable ? 0o777 : 0o666);
  }

  /** The permissions for a new directory. Its owner can always write to it, as a later restore must. */
  ofDirectory(path: string): number {
    return this.#of(path, "directory") | 0o700;
  }

  /** If this is an undo, gives exactly `permissions` to something that was just created with them. */
  undoUmask(at: string | Buffer, permissions: number): void {
    if (this.#job.undo) change(at, permissions);
  }

  /** Notes whether a file or a directory that stays needs other permissions. */
  consider(path: string, kind: Kind, stat: () => Stats | undefined, isBeingFilled = false): void {
    if (process.platform === "win32") return;
    const recorded = this.#of(path, kind);
    const byUmask = (kind === "file" ? 0o666 : 0o777) & ~this.#recorded.umask;
    // What is closed only by the sender's umask says nothing of what the user wants here.
    if (!this.#job.undo && !isBeingFilled && (byUmask & ~recorded) === 0) return;
    const stats = stat();
    if (!(kind === "directory" ? stats?.isDirectory() : stats?.isFile()) || !stats) return;
    const now = stats.mode & 0o777;
    const fixed = kind === "directory" ? 0o700 : 0o500;
    const wanted = (now & fixed) | (recorded & ~fixed & (this.#job.undo ? 0o777 : now));
    if (wanted !== now) this.#changes.set(path, wanted);
  }

  /** Takes permissions away from what stays. Call it before any file is written. */
  async tighten(): Promise<void> {
    await this.#apply((wanted, now) => wanted & now);
  }

  /** Gives permissions back, if this is an undo. Call it after the last file is written. */
  async loosen(): Promise<void> {
    if (this.#job.undo) await this.#apply((wanted) => wanted);
  }

  async #apply(choose: (wanted: number, now: number) => number): Promise<void> {
    const { root, pace } = this.#job;
    for (const [path, wanted] of this.#changes) {
      if (pace.due) await pace.rest();
      const at = onDisk(root, path);
      const stats = statOf(at);
      if (stats && !stats.isSymbolicLink()) change(at, choose(wanted, stats.mode));
    }
  }

  #of(path: string, kind: Kind): number {
    return this.#except.get(path) ?? this.#recorded.usual[kind];
  }
}

/** Keeps a directory's setgid and sticky bits. */
function change(at: string | Buffer, permissions: number): void {
  const stats = statOf(at);
  const kept = stats?.isDirectory() ? stats.mode & 0o3000 : 0;
  // If the file is another user's, its permissions stay.
  unless(isDenied, () => chmodSync(at, permissions | kept));
}
