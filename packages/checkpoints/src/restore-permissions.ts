import { chmodSync, type Stats } from "node:fs";
import type { Pace } from "./pace.ts";
import { isDenied, look, onDisk } from "./paths.ts";
import { type Kind, kindOf, type Permissions } from "./permissions.ts";
import { type Entry, modes } from "./trees.ts";

/**
 * The permissions that a restore gives. Nothing becomes more open than the checkpoint has it, than
 * this machine's umask allows, or than it is here already. An undo gives exactly the checkpoint's.
 */
export class PermissionRestore {
  readonly #root: string;
  readonly #recorded: Permissions;
  readonly #except: Map<string, number>;
  readonly #exact: boolean;
  /** For what is there already and stays. */
  readonly #changes = new Map<string, number>();

  constructor(root: string, recorded: Permissions, exact: boolean) {
    this.#root = root;
    this.#recorded = recorded;
    this.#except = new Map(recorded.except);
    this.#exact = exact;
  }

  get changesAny(): boolean {
    return this.#changes.size > 0;
  }

  /** To create the file with, in place of `old`. */
  ofFile(entry: Entry, old?: Stats): number {
    const recorded = this.#of(entry.path, kindOf(entry));
    const isExecutable = entry.mode === modes.executable;
    const owner = (isExecutable ? 0o500 : 0o400) | (process.platform === "win32" ? 0o200 : 0);
    if (this.#exact) return isExecutable ? recorded | owner : (recorded | owner) & ~0o100;
    // Whoever could read the old one may run the new one.
    const allowed = old?.isFile() ? old.mode | 0o700 | ((old.mode & 0o044) >> 2) : 0o777;
    return (recorded | owner) & allowed & (isExecutable ? 0o777 : 0o666);
  }

  /** To create the directory with. Its owner can always write to it, as a later restore must. */
  ofDirectory(path: string): number {
    return this.#of(path, "directory") | 0o700;
  }

  /** Undoes the umask, for an undo, on something that was just created with `permissions`. */
  settle(at: string | Buffer, permissions: number): void {
    if (this.#exact) change(at, permissions);
  }

  /** Notes whether a file or a directory that stays needs other permissions. */
  consider(path: string, kind: Kind, lookAt: () => Stats | undefined, isBeingFilled = false): void {
    if (process.platform === "win32") return;
    const recorded = this.#of(path, kind);
    const byUmask = (kind === "file" ? 0o666 : 0o777) & ~this.#recorded.umask;
    // What is closed only by the sender's umask says nothing of what the user wants here.
    if (!this.#exact && !isBeingFilled && (byUmask & ~recorded) === 0) return;
    const stats = lookAt();
    if (!(kind === "directory" ? stats?.isDirectory() : stats?.isFile()) || !stats) return;
    const now = stats.mode & 0o777;
    const fixed = kind === "directory" ? 0o700 : 0o500;
    const wanted = (now & fixed) | (recorded & ~fixed & (this.#exact ? 0o777 : now));
    if (wanted !== now) this.#changes.set(path, wanted);
  }

  /** Comes before any file is written. */
  async close(pace: Pace): Promise<void> {
    await this.#apply((wanted, now) => wanted & now, pace);
  }

  /** Comes after the last. */
  async open(pace: Pace): Promise<void> {
    if (this.#exact) await this.#apply((wanted) => wanted, pace);
  }

  async #apply(choose: (wanted: number, now: number) => number, pace: Pace): Promise<void> {
    for (const [path, wanted] of this.#changes) {
      if (pace.due) await pace.rest();
      const at = onDisk(this.#root, path);
      const stats = look(at);
      if (stats && !stats.isSymbolicLink()) change(at, choose(wanted, stats.mode));
    }
  }

  #of(path: string, kind: Kind): number {
    return this.#except.get(path) ?? this.#recorded.usual[kind];
  }
}

/** Keeps a directory's setgid and sticky bits. */
function change(at: string | Buffer, permissions: number): void {
  const stats = look(at);
  try {
    chmodSync(at, permissions | (stats?.isDirectory() ? stats.mode & 0o3000 : 0));
  } catch (error) {
    // It is another user's, and theirs to decide.
    if (!isDenied(error)) throw error;
  }
}
