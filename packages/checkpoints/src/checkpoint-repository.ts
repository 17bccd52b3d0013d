import { mkdirSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { FarhandError } from "@farhand/core";
import { abortable, Serial } from "@farhand/core/support";
import type { Changes, LeftBehind, PackedCheckpoint } from "@farhand/core/workdirs";
import { adopt, shareBases } from "./capture/adopt.ts";
import { clearClutter } from "./capture/clutter.ts";
import { capture, type Captured, projectAt } from "./capture/capture.ts";
import { ignoredIn, type Uncommitted, uncommittedIn } from "./capture/outside-history.ts";
import type { PackCache } from "./capture/pack-cache.ts";
import { diff, type DiffOptions } from "./diff/diff.ts";
import { hasLost } from "./diff/lost-work.ts";
import { statOf } from "./disk/files.ts";
import { below, toText } from "./disk/paths.ts";
import { explained, explainedStream } from "./errors.ts";
import { differences, flatten } from "./git/trees.ts";
import { checkpointLimits } from "./limits.ts";
import { branch, type Branched, type BranchOptions } from "./merge/branch.ts";
import { merge, type MergeOptions, type MergeResult } from "./merge/merge.ts";
import { type NewWork, newWork } from "./merge/new-work.ts";
import { Pace } from "./pace.ts";
import { PermissionRestore } from "./restore/permissions.ts";
import type { Restored } from "./restore/plan.ts";
import { restore, type RestoreOptions } from "./restore/restore.ts";
import { seal } from "./restore/seal.ts";
import { takeOver } from "./restore/spare.ts";
import { Snapshotter } from "./snapshot/snapshotter.ts";
import type { Withheld } from "./snapshot/withheld.ts";
import { workOf } from "./storage/manifest.ts";
import { pack, unpack } from "./storage/packs.ts";
import { readFile, type ReadOptions } from "./storage/read-file.ts";
import { CheckpointStorage } from "./storage/storage.ts";

export interface CheckpointOptions {
  /**
   * The most that the files of one checkpoint may come to, beyond those of the capture that it builds
   * on. The default is 256 MiB.
   */
  maxBytes?: number;
  /** The most that a captured project's files may come to, and also its history. The default is 4 GiB. */
  maxProjectBytes?: number;
  /** Asked at each snapshot, with the real path of its directory. */
  withheld?: (root: string) => Withheld | undefined;
}

/**
 * Holds checkpoints of a working directory. Calls may overlap. Keep one instance for as long as
 * it is used: it remembers which files it has read.
 */
export class CheckpointRepository {
  readonly #directory: string;
  readonly #limits: Required<Omit<CheckpointOptions, "withheld">>;
  readonly #withheld: CheckpointOptions["withheld"];
  readonly #serial = new Serial();
  #storage?: CheckpointStorage;
  #snapshotter?: Snapshotter;

  /** `directory` is private to it, made on first use, and may be deleted between uses. */
  constructor(directory: string, options: CheckpointOptions = {}) {
    const { maxBytes = checkpointLimits.bytes, maxProjectBytes = checkpointLimits.projectBytes } =
      options;
    this.#limits = { maxBytes, maxProjectBytes };
    for (const [name, value] of Object.entries(this.#limits))
      if (!(value > 0))
        throw new FarhandError("invalid_input", `${name} must be above 0, not ${value}.`);
    this.#directory = resolve(directory);
    this.#withheld = options.withheld;
  }

  /** The same state gives the same id. Throws `limit_exceeded` before copying any file. */
  snapshot(cwd: string, signal?: AbortSignal): Promise<string> {
    return this.#oneAtATime(signal, async (pace) => (await this.#snapshotterOf(cwd).take(pace)).id);
  }

  /**
   * Takes the project that `cwd` is in, with all its history, and leaves its packs in `cache`. It
   * changes nothing there, and throws `limit_exceeded` before it has packed anything. A repository
   * that has nothing but captures may forget the earlier ones.
   */
  capture(cwd: string, cache: PackCache, signal?: AbortSignal): Promise<Captured> {
    return this.#oneAtATime(signal, async (pace) => {
      const place = await projectAt(cwd, signal);
      clearClutter(this.#open());
      return { ...(await capture(this.#snapshotterOf(place.root), cache, pace)), ...place };
    });
  }

  /**
   * Takes in a capture whose packs are all in `cache`. Later checkpoints here build on it, so whoever
   * unpacks them must have adopted it too.
   */
  adopt(base: PackedCheckpoint, cache: PackCache, signal?: AbortSignal): Promise<void> {
    return this.#oneAtATime(signal, (pace) => adopt(this.#open(), base, cache, pace));
  }

  /** Has the repository in `directory` adopt what this one has, with no cache. If that is nothing, it is not made. */
  shareBases(directory: string, signal?: AbortSignal): Promise<void> {
    return explained(async () => {
      const storage = this.#open();
      if (storage.bases().length === 0) return;
      const other = new CheckpointStorage(resolve(directory), this.#limits);
      await shareBases(storage, other, new Pace(signal));
    });
  }

  async has(id: string): Promise<boolean> {
    return explained(() => this.#open().has(id));
  }

  /**
   * What `ids` need beyond the adopted captures and `have`, of which those that are not here are
   * ignored. Deltas are made against the last of `have`. Outputs can be concatenated.
   */
  pack(ids: string[], have: string[], signal?: AbortSignal): AsyncIterable<Uint8Array> {
    return explainedStream(() => pack(this.#open(), ids, have, new Pace(signal)));
  }

  /** Takes any concatenation of packs, in order. If it throws, the checkpoints before the fault are kept. */
  async unpack(bytes: AsyncIterable<Uint8Array>, signal?: AbortSignal): Promise<void> {
    await explained(() => unpack(this.#open(), bytes, new Pace(signal)));
  }

  /** What the directory had that the checkpoint does not carry, by the word of whoever took it. */
  async leftBehind(id: string): Promise<LeftBehind> {
    const { leftBehind } = await explained(() => this.#open().manifest(id));
    return leftBehind ?? { items: [], more: 0 };
  }

  /**
   * Saves what it replaces as a checkpoint of its own. Throws `conflict`, having changed nothing,
   * if `cwd` holds other work.
   */
  restore(id: string, cwd: string, options: RestoreOptions = {}): Promise<Restored> {
    return this.#oneAtATime(options.signal, async (pace) => {
      const storage = this.#open();
      const permissions = await storage.permissions(await storage.manifest(id));
      const stats = statOf(cwd, true);
      if (stats?.isDirectory() === false)
        throw new FarhandError("conflict", `${cwd} is a file. Restore into a directory.`);
      if (!stats) {
        const job = { storage, root: cwd, undo: false, pace };
        const mode = new PermissionRestore(job, permissions).ofDirectory("");
        mkdirSync(dirname(resolve(cwd)), { recursive: true });
        mkdirSync(cwd, { recursive: true, mode });
      }
      return restore(this.#snapshotterOf(cwd), id, options, pace);
    });
  }

  /**
   * Makes a spare of `cwd`, which this repository has restored to `id`, and in which a set-up may have
   * run since. It takes up to a second longer than a look at each file.
   */
  sealSpare(id: string, cwd: string, signal?: AbortSignal): Promise<void> {
    return this.#oneAtATime(signal, (pace) => seal(this.#snapshotterOf(cwd), id, pace));
  }

  /**
   * Makes a copy of `id` from the spare in `cwd`, which `sealedBy` has sealed, by writing only what
   * differs. Throws `conflict` if the spare has been touched or does not fit. After any error, delete it.
   */
  takeOver(
    id: string,
    cwd: string,
    sealedBy: CheckpointRepository,
    signal?: AbortSignal,
  ): Promise<Restored> {
    return this.#oneAtATime(signal, (pace) =>
      takeOver(this.#snapshotterOf(cwd), id, sealedBy.#snapshotterOf(cwd), pace),
    );
  }

  /**
   * Merges what changed between two checkpoints into `cwd`, three ways, as uncommitted edits. With a
   * conflict it changes nothing. Throws `conflict` if it would overwrite an ignored file.
   */
  merge(from: string, to: string, cwd: string, options: MergeOptions = {}): Promise<MergeResult> {
    return this.#oneAtATime(options.signal, (pace) =>
      merge(this.#open(), { from, to }, this.#snapshotterOf(cwd).root, options, pace),
    );
  }

  /**
   * Makes a branch in the repository at `cwd`: the commits of `to`, and one more for the edits that
   * are uncommitted in `to` and were not in `from`. Throws `conflict` if the branch has other work.
   */
  branch(from: string, to: string, cwd: string, options: BranchOptions): Promise<Branched> {
    return this.#oneAtATime(options.signal, (pace) =>
      branch(this.#open(), { from, to }, this.#snapshotterOf(cwd).root, options, pace),
    );
  }

  /** The edits, commits and stashes of `id` that are in no adopted capture, and that merging `others` did not bring. */
  newWork(id: string, others: string[], signal?: AbortSignal): Promise<NewWork> {
    return this.#oneAtATime(signal, (pace) => newWork(this.#open(), id, others, pace));
  }

  /** Whether `cwd` has the files, index, branch and HEAD of `id`. Their ids may differ all the same. */
  matches(id: string, cwd: string, signal?: AbortSignal): Promise<boolean> {
    return this.#oneAtATime(signal, async (pace) => {
      const known = await this.#open().manifest(id);
      if (!statOf(cwd, true)) return false;
      return workOf((await this.#snapshotterOf(cwd).take(pace)).manifest) === workOf(known);
    });
  }

  /** Every path whose file is not the same in both, or is in only one. It starts no process. */
  changedPaths(from: string, to: string, signal?: AbortSignal): Promise<string[]> {
    return explained(async () => {
      const storage = this.#open();
      const [before, after] = [await storage.manifest(from), await storage.manifest(to)];
      const found = await differences(storage.objects, before.files, after.files, new Pace(signal));
      return found.map(({ path }) => toText(path));
    });
  }

  /** Every file of a checkpoint, with the git id of its content. */
  files(id: string, signal?: AbortSignal): Promise<{ path: string; id: string }[]> {
    return explained(async () => {
      const storage = this.#open();
      const all = await flatten(
        storage.objects,
        (await storage.manifest(id)).files,
        new Pace(signal),
      );
      return Array.from(all, ([path, entry]) => ({ path: toText(path), id: entry.id }));
    });
  }

  /** The files of a capture that are not as its commits have them. It starts no process. */
  uncommitted(id: string, signal?: AbortSignal): Promise<Uncommitted> {
    return explained(() => uncommittedIn(this.#open(), id, new Pace(signal)));
  }

  /** The files that a snapshot of `cwd` would take, and that git does not track. */
  untracked(cwd: string, signal?: AbortSignal): Promise<string[]> {
    return this.#oneAtATime(signal, async () =>
      (await this.#snapshotterOf(cwd).list(signal)).flatMap(({ path, untracked }) =>
        untracked.filter((name) => !name.endsWith("/")).map((name) => toText(below(path, name))),
      ),
    );
  }

  /**
   * The untracked files that git ignores in `top`, which is the top of a repository or in none, without
   * those of nested repositories. A whole directory may be one entry, with a final slash.
   */
  ignored(top: string, signal?: AbortSignal): Promise<string[]> {
    return explained(() => ignoredIn(this.#open(), top, signal));
  }

  /** Whether `cwd` lacks work that `id` has: it has no files, or one is back as it was in `since`. */
  hasLost(id: string, since: string, cwd: string, signal?: AbortSignal): Promise<boolean> {
    return this.#oneAtATime(signal, async (pace) => {
      if (!statOf(cwd, true)) return true;
      const now = (await this.#snapshotterOf(cwd).take(pace)).id;
      return hasLost(this.#open(), { id, since, now }, pace);
    });
  }

  /** Past the sizes in `checkpointLimits`, patches are left out, and `omitted` names their files. */
  async diff(from: string, to: string, options?: DiffOptions): Promise<Changes> {
    return explained(() => diff(this.#open(), from, to, options));
  }

  /** The bytes of a file, or the target of a symlink. `path` has forward slashes. */
  readFile(
    id: string,
    path: string,
    signal?: AbortSignal,
    options?: ReadOptions,
  ): AsyncIterable<Uint8Array> {
    return explainedStream(() => readFile(this.#open(), id, path, signal, options));
  }

  /** Runs one task at a time. An abort rejects at once if the task is waiting, and else once it has stopped. */
  async #oneAtATime<T>(
    signal: AbortSignal | undefined,
    task: (pace: Pace) => Promise<T>,
  ): Promise<T> {
    const begun = Promise.withResolvers<void>();
    const result = this.#serial.run(() => {
      begun.resolve();
      return explained(() => task(new Pace(signal)));
    });
    await abortable(begun.promise, signal);
    return result;
  }

  #open(): CheckpointStorage {
    if (!this.#storage || this.#storage.wasDeleted)
      this.#storage = new CheckpointStorage(this.#directory, this.#limits);
    return this.#storage;
  }

  #snapshotterOf(cwd: string): Snapshotter {
    if (!statOf(cwd, true)?.isDirectory())
      throw new FarhandError("not_found", `There is no directory ${cwd}. Create it first.`);
    const storage = this.#open();
    const root = realpathSync.native(cwd);
    if (this.#snapshotter?.storage !== storage || this.#snapshotter.root !== root)
      this.#snapshotter = new Snapshotter(storage, root, this.#withheld);
    return this.#snapshotter;
  }
}
