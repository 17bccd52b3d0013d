import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FarhandError, messageOf } from "@farhand/core";
import type { z } from "zod";
import { readText, replaceFile } from "../disk/files.ts";
import { isSafeName } from "../disk/paths.ts";
import { damaged, overLimit } from "../errors.ts";
import { Objects } from "../git/objects.ts";
import type { GitLocation } from "../git/run.ts";
import { modes, readCommit, readTree } from "../git/trees.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { LastResult } from "../last-result.ts";
import { checkpointLimits, sizeText } from "../limits.ts";
import type { Pace } from "../pace.ts";
import {
  type History,
  idSchema,
  type Manifest,
  manifestSchema,
  type Tips,
  tipsOf,
} from "./manifest.ts";
import { type Permissions, permissionsSchema, standardPermissions } from "./permissions.ts";

/** The size of a tree once it is written out, and whether it may be. */
interface Extent {
  bytes: number;
  entries: number;
  pathBytes: number;
  depth: number;
  /** Its names and modes are fit to write to a disk. Trees in history need not be. */
  safe: boolean;
  submodules: boolean;
}

const knownModes = new Set<string>(Object.values(modes));

const config = `[core]
\trepositoryformatversion = 0
\tbare = false
\tbigFileThreshold = 16m
\tfilemode = ${process.platform !== "win32"}
`;

/** The private directory: a git repository of loose objects, and an empty file for each whole checkpoint. */
export class CheckpointStorage {
  readonly directory: string;
  readonly maxBytes: number;
  readonly objects: Objects;
  /** For git to work on the objects here, with neither the user's settings nor the system's. */
  readonly location: GitLocation;
  /** A random id, which is new each time that the directory is made. */
  readonly #birth: string;
  readonly #extents = new Map<string, Extent>();
  readonly #commits = new Map<string, { tree: string; parents: string[] }>();
  readonly #permissions = new LastResult<Permissions>();

  constructor(directory: string, maxBytes: number) {
    this.directory = directory;
    this.maxBytes = maxBytes;
    this.objects = new Objects(join(directory, "objects"));
    const env = { HOME: directory, XDG_CONFIG_HOME: directory, GIT_CONFIG_NOSYSTEM: "1" };
    this.location = {
      cwd: join(directory, "refs"),
      env: { ...env, GIT_DIR: directory, GIT_CONFIG_GLOBAL: join(directory, "none") },
    };
    if (!existsSync(join(directory, "birth"))) {
      for (const name of ["objects", "refs", "info", "checkpoints"]) {
        mkdirSync(join(directory, name), { recursive: true, mode: 0o700 });
      }
      replaceFile(join(directory, "HEAD"), "ref: refs/heads/none\n");
      replaceFile(join(directory, "config"), config);
      replaceFile(join(directory, "info", "attributes"), "* -filter\n");
      // The private directory may lie within the working directory.
      replaceFile(join(directory, ".gitignore"), "*\n");
      replaceFile(join(directory, "birth"), randomUUID());
    }
    this.#birth = readText(join(directory, "birth"));
  }

  /** True once the directory has been deleted. What this object remembers of it is then wrong. */
  get wasDeleted(): boolean {
    return readText(join(this.directory, "birth")) !== this.#birth;
  }

  get maxObjectBytes(): number {
    return Math.max(this.maxBytes, checkpointLimits.recordBytes);
  }

  /** For git to compare an index with the files in `root`, running no filter. */
  locationOver(root: string, index: string) {
    return { cwd: root, env: { ...this.location.env, GIT_WORK_TREE: root, GIT_INDEX_FILE: index } };
  }

  /** For git to read the objects of a user's repository without its config, so that it fetches none. */
  locationOfObjects({ commonDir }: UserRepository): GitLocation {
    const env = { ...this.location.env, GIT_OBJECT_DIRECTORY: join(commonDir, "objects") };
    return { ...this.location, env };
  }

  has(id: string): boolean {
    return idSchema.safeParse(id).success && existsSync(join(this.directory, "checkpoints", id));
  }

  ids(): string[] {
    return readdirSync(join(this.directory, "checkpoints")).filter((id) => this.has(id));
  }

  async manifest(id: string): Promise<Manifest> {
    if (this.has(id)) return this.#parse(id);
    throw new FarhandError("not_found", `There is no checkpoint ${id} here. Unpack it first.`);
  }

  async permissions({ permissions: id }: Manifest): Promise<Permissions> {
    if (!id) return standardPermissions;
    return this.#permissions.get(id, () =>
      this.#readJson(id, permissionsSchema, "list of permissions", checkpointLimits.pathBytes),
    );
  }

  /** Stores `value` as a blob, and returns its id. */
  writeJson(value: Manifest | Permissions): Promise<string> {
    return this.objects.write("blob", Buffer.from(JSON.stringify(value)));
  }

  /** Marks a checkpoint as held, having checked that it is whole, within limits and safe to restore. */
  async admit(id: string, pace: Pace): Promise<void> {
    if (this.has(id)) return;
    const manifest = await this.#parse(id);
    const { files, repositories } = manifest;
    await this.permissions(manifest);
    const indexes = repositories.flatMap(({ index }) => index);
    const unmodified = repositories.flatMap(({ filters }) => filters?.unmodified ?? []);
    for (const trees of [[files], indexes, unmodified]) await this.#checkWritable(trees, pace);
    const { bytes, submodules } = await this.#extent(files, 0, pace);
    // A restore may copy the filtered files once more, so they must be no larger than all the files.
    let unmodifiedBytes = 0;
    for (const tree of unmodified) {
      const extent = await this.#extent(tree, 0, pace);
      unmodifiedBytes += extent.bytes;
      if (extent.submodules || unmodifiedBytes > bytes)
        throw damaged("its filtered files are not among its files");
    }
    if (submodules) throw damaged("its files include a bare link to a commit");
    if (bytes > this.maxBytes)
      throw overLimit(
        `Checkpoint ${id} holds ${sizeText(bytes)} of files, and the limit here is ${sizeText(this.maxBytes)}. Raise the limit.`,
      );
    for (const { history } of repositories) {
      const commits = await this.commitsOf(history, pace);
      for (const { tree } of commits.values()) await this.#extent(tree, 0, pace);
      const named = [...history.shallow, ...history.refs.map(([, commit]) => commit)];
      if (!named.every((commit) => commits.has(commit)))
        throw damaged("it names a commit that it lacks");
    }
    writeFileSync(join(this.directory, "checkpoints", id), "");
  }

  async commit(id: string): Promise<{ tree: string; parents: string[] }> {
    const commit = this.#commits.get(id) ?? (await readCommit(this.objects, id));
    this.#commits.set(id, commit);
    return commit;
  }

  async commitsOf(history: Tips & Pick<History, "shallow">, pace: Pace) {
    const shallow = new Set(history.shallow);
    const found = new Map<string, { tree: string; parents: string[] }>();
    const wanted = new Set(tipsOf(history));
    for (const id of wanted) {
      if (pace.due) await pace.rest();
      if (wanted.size > checkpointLimits.commits) throw damaged("it has too many commits");
      const commit = await this.commit(id);
      found.set(id, commit);
      if (!shallow.has(id)) for (const parent of commit.parents) wanted.add(parent);
    }
    return found;
  }

  #parse(id: string): Promise<Manifest> {
    return this.#readJson(id, manifestSchema, "manifest", checkpointLimits.recordBytes);
  }

  async #readJson<T>(id: string, schema: z.ZodType<T>, what: string, maxBytes: number): Promise<T> {
    if (this.objects.sizeOf(id, "blob") > maxBytes) throw damaged(`its ${what} is too large`);
    const text = String(await this.objects.body(id, "blob"));
    try {
      return schema.parse(JSON.parse(text));
    } catch (error) {
      throw damaged(
        `its ${what} is not valid (${messageOf(error).replace(/\s+/g, " ").slice(0, 200)})`,
        error,
      );
    }
  }

  /** Checks trees that a restore would write out together. */
  async #checkWritable(trees: string[], pace: Pace): Promise<void> {
    let entriesLeft: number = checkpointLimits.entries;
    let pathBytesLeft = checkpointLimits.pathBytes;
    for (const tree of trees) {
      const { safe, entries, pathBytes } = await this.#extent(tree, 0, pace);
      if (!safe) throw damaged("it holds a path that is not safe to write");
      entriesLeft -= entries;
      pathBytesLeft -= pathBytes;
    }
    if (entriesLeft >= 0 && pathBytesLeft >= 0) return;
    throw overLimit(
      `A checkpoint holds at most ${checkpointLimits.entries} files and directories, with ${sizeText(checkpointLimits.pathBytes)} of paths. Add some to .gitignore.`,
    );
  }

  async #isLinkTarget(blob: string): Promise<boolean> {
    const size = this.objects.sizeOf(blob, "blob");
    return size > 0 && size < 4096 && !(await this.objects.body(blob, "blob")).includes(0);
  }

  async #extent(tree: string, level: number, pace: Pace): Promise<Extent> {
    const known = this.#extents.get(tree);
    if (level + (known?.depth ?? 0) > checkpointLimits.depth)
      throw overLimit(
        `A checkpoint's directories nest at most ${checkpointLimits.depth} deep. Add the deepest to .gitignore.`,
      );
    if (known) return known;
    const entries = await readTree(this.objects, tree);
    const extent = {
      bytes: 0,
      entries: entries.length,
      pathBytes: 0,
      depth: 0,
      submodules: false,
      safe: true,
    };
    if (new Set(entries.map(({ path }) => path)).size < entries.length) extent.safe = false;
    for (const { path, mode, id } of entries) {
      if (pace.due) await pace.rest();
      extent.safe &&= knownModes.has(mode) && isSafeName(path);
      extent.pathBytes += path.length;
      if (mode === modes.symlink) extent.safe &&= await this.#isLinkTarget(id);
      if (mode === modes.submodule) extent.submodules = true;
      else if (mode === modes.tree) {
        const inner = await this.#extent(id, level + 1, pace);
        extent.bytes += inner.bytes;
        extent.entries += inner.entries;
        extent.pathBytes += inner.pathBytes + inner.entries * (path.length + 1);
        extent.depth = Math.max(extent.depth, inner.depth + 1);
        extent.safe &&= inner.safe;
        extent.submodules ||= inner.submodules;
      } else extent.bytes += this.objects.sizeOf(id, "blob");
    }
    this.#extents.set(tree, extent);
    return extent;
  }
}
