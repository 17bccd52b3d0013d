import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { z } from "zod";
import { readText, replaceFile } from "../disk/files.ts";
import { damaged, overLimit, tooManyEntries } from "../errors.ts";
import { Objects } from "../git/objects.ts";
import type { PackFile } from "../git/pack-file.ts";
import type { GitLocation } from "../git/run.ts";
import { readCommit } from "../git/trees.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { LastResult } from "../last-result.ts";
import { checkpointLimits, sizeText } from "../limits.ts";
import type { Pace } from "../pace.ts";
import { Extents } from "./extents.ts";
import { walkHistory } from "./history-walk.ts";
import { readManifest, readPermissions } from "./json-blobs.ts";
import { type History, idSchema, type Manifest, type Tips } from "./manifest.ts";
import { type Permissions, standardPermissions } from "./permissions.ts";
import { type NamedId, readRefLists } from "./ref-lists.ts";

/** A capture that has been adopted: its checkpoint, the ids of its packs, and the size of its files. */
const baseSchema = z.object({ id: idSchema, packs: z.array(z.string()), bytes: z.number() });
export type Base = z.infer<typeof baseSchema>;

const config = `[core]
\trepositoryformatversion = 0
\tbare = false
\tbigFileThreshold = 16m
\tfilemode = ${process.platform !== "win32"}
`;

/** The private directory: a git repository with no refs, and an empty file for each whole checkpoint. */
export class CheckpointStorage {
  readonly directory: string;
  readonly maxBytes: number;
  readonly maxProjectBytes: number;
  readonly objects: Objects;
  readonly extents: Extents;
  /** For git to work on the objects here, with neither the user's settings nor the system's. */
  readonly location: GitLocation;
  /** A random id, which is new each time that the directory is made. */
  readonly #birth: string;
  readonly #commits = new Map<string, { tree: string; parents: string[] }>();
  readonly #permissions = new LastResult<Permissions>();
  readonly #refs = new LastResult<NamedId[]>();
  #bases = { text: "", all: [] as Base[] };

  constructor(directory: string, limits: { maxBytes: number; maxProjectBytes: number }) {
    this.directory = directory;
    this.maxBytes = limits.maxBytes;
    this.maxProjectBytes = limits.maxProjectBytes;
    this.objects = new Objects(join(directory, "objects"), this.maxObjectBytes);
    const env = { HOME: directory, XDG_CONFIG_HOME: directory, GIT_CONFIG_NOSYSTEM: "1" };
    this.location = {
      cwd: join(directory, "refs"),
      env: { ...env, GIT_DIR: directory, GIT_CONFIG_GLOBAL: join(directory, "none") },
    };
    this.extents = new Extents(this.objects, this.location, join(directory, "extents"));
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

  /** The most that the files of a checkpoint may come to, with those of the capture that it builds on. */
  get maxTotalBytes(): number {
    return this.maxBytes + Math.max(0, ...this.bases().map(({ bytes }) => bytes));
  }

  /** The captures that checkpoints here build on, the oldest first. */
  bases(): Base[] {
    const text = readText(join(this.directory, "bases"));
    if (text !== this.#bases.text) {
      this.#bases = { text, all: text ? z.array(baseSchema).parse(JSON.parse(text)) : [] };
      this.objects.findPacks();
    }
    return this.#bases.all;
  }

  addBase(base: Base): void {
    replaceFile(join(this.directory, "bases"), JSON.stringify([...this.bases(), base]));
  }

  /** The packs that hold a whole history. Throws if one is not here. */
  packsOf({ whole }: Pick<History, "whole">): PackFile[] {
    const ids = whole?.packs ?? [];
    if (this.objects.packs(ids).length < ids.length) this.objects.findPacks();
    const packs = this.objects.packs(ids);
    if (packs.length < ids.length) throw damaged("it builds on a capture that was not adopted");
    return packs;
  }

  /** A history's refs, without the current branch and the symbolic ones. */
  async refsOf({ refs, whole }: Pick<History, "refs" | "whole">): Promise<NamedId[]> {
    if (!whole) return refs;
    return this.#refs.get(String(whole.refs), () => readRefLists(this.objects, whole.refs));
  }

  /** For git to compare an index with the files in `root`, running no filter. */
  locationOver(root: string, index: string) {
    return { cwd: root, env: { ...this.location.env, GIT_WORK_TREE: root, GIT_INDEX_FILE: index } };
  }

  /** For git to read the objects of a user's repository without its config, so that it fetches none. */
  locationOfObjects({ commonDir }: Pick<UserRepository, "commonDir">): GitLocation {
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
    if (this.has(id)) return readManifest(this.objects, id);
    throw new FarhandError("not_found", `There is no checkpoint ${id} here. Unpack it first.`);
  }

  async permissions({ permissions: id }: Manifest): Promise<Permissions> {
    if (!id) return standardPermissions;
    return this.#permissions.get(id, () => readPermissions(this.objects, id));
  }

  /** Stores `value` as a blob, and returns its id. */
  writeJson(value: Manifest | Permissions): Promise<string> {
    return this.objects.write("blob", Buffer.from(JSON.stringify(value)));
  }

  /** Marks a checkpoint as held, having checked that it is whole, within limits and safe to restore. */
  async admit(id: string, pace: Pace, maxTotalBytes = this.maxTotalBytes): Promise<void> {
    if (this.has(id)) return;
    const manifest = await readManifest(this.objects, id);
    const { files, repositories } = manifest;
    await this.permissions(manifest);
    const indexes = repositories.flatMap(({ index }) => index);
    const unmodified = repositories.flatMap(({ filters }) => filters?.unmodified ?? []);
    const lfs = repositories.flatMap((state) => state.lfs ?? []);
    for (const trees of [[files], indexes, unmodified, lfs]) await this.#checkWritable(trees, pace);
    const { bytes, submodules } = await this.extents.of(files, pace);
    // A restore may copy the filtered files once more, so they must be no larger than all the files.
    let unmodifiedBytes = 0;
    for (const tree of unmodified) {
      const extent = await this.extents.of(tree, pace);
      unmodifiedBytes += extent.bytes;
      if (extent.submodules || unmodifiedBytes > bytes)
        throw damaged("its filtered files are not among its files");
    }
    if (submodules) throw damaged("its files include a bare link to a commit");
    if (bytes > maxTotalBytes)
      throw overLimit(
        `Checkpoint ${id} holds ${sizeText(bytes)} of files, and the limit here is ${sizeText(maxTotalBytes)}. Raise the limit.`,
      );
    let lfsBytes = 0;
    for (const tree of lfs) lfsBytes += (await this.extents.of(tree, pace)).bytes;
    if (lfsBytes > this.maxProjectBytes)
      throw overLimit(
        `Checkpoint ${id} holds ${sizeText(lfsBytes)} of LFS files, and the limit here is ${sizeText(this.maxProjectBytes)}. Raise the limit.`,
      );
    for (const { history } of repositories) {
      const { commits, trees } = await walkHistory(this, history, pace);
      for (const tree of trees) await this.extents.of(tree, pace);
      const packs = this.packsOf(history);
      const named = [...history.shallow, ...history.refs.map(([, commit]) => commit)];
      if (!named.every((commit) => commits.has(commit) || packs.some((pack) => pack.has(commit))))
        throw damaged("it names a commit that it lacks");
    }
    writeFileSync(join(this.directory, "checkpoints", id), "");
  }

  async commit(id: string): Promise<{ tree: string; parents: string[] }> {
    const commit = this.#commits.get(id) ?? (await readCommit(this.objects, id));
    this.#commits.set(id, commit);
    return commit;
  }

  /** Of a whole history, only those that are not in its packs. */
  async commitsOf(history: Tips & Pick<History, "shallow" | "whole">, pace: Pace) {
    return (await walkHistory(this, history, pace)).commits;
  }

  /** Checks trees that a restore would write out together. */
  async #checkWritable(trees: string[], pace: Pace): Promise<void> {
    let entriesLeft: number = checkpointLimits.entries;
    let pathBytesLeft = checkpointLimits.pathBytes;
    for (const tree of trees) {
      const { safe, entries, pathBytes } = await this.extents.of(tree, pace);
      if (!safe) throw damaged("it holds a path that is not safe to write");
      entriesLeft -= entries;
      pathBytesLeft -= pathBytes;
    }
    if (entriesLeft < 0 || pathBytesLeft < 0) throw tooManyEntries();
  }
}
