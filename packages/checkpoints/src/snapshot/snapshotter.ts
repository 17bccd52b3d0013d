import { hash } from "node:crypto";
import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import type { LeftBehind } from "@farhand/core/workdirs";
import { z } from "zod";
import { readJson, replaceFile, statOf } from "../disk/files.ts";
import { below, onDisk, toBytes, toText } from "../disk/paths.ts";
import { byPath, keyedByPath, modes, TreeWriter } from "../git/trees.ts";
import { repositoryAt, type UserRepository } from "../git/user-repository.ts";
import { checkpointLimits } from "../limits.ts";
import type { Pace } from "../pace.ts";
import { formsIn } from "../storage/filtered-forms.ts";
import type { Manifest } from "../storage/manifest.ts";
import { permissionsOf, type WorkingFile } from "../storage/permissions.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { absencesOf, noteAbsences } from "./absences.ts";
import { FilterReader } from "./filter-reader.ts";
import { indexedIds } from "./indexed-ids.ts";
import { bounded } from "./left-behind.ts";
import { LfsReader } from "./lfs-reader.ts";
import { type Area, Lister } from "./listing.ts";
import { RepositoryReader } from "./repository-reader.ts";
import type { CarriedHistory } from "./whole-history.ts";
import { type Withheld, withhold, withoutSecrets } from "./withheld.ts";
import { WorkingFiles } from "./working-files.ts";

export interface Snapshot {
  id: string;
  manifest: Manifest;
  areas: Area[];
  files: WorkingFile[];
  directories: Map<string, number>;
}

/** What a snapshot leaves out, and a restore must save because it is about to replace it. */
export interface Unlisted {
  /** Ignored files. */
  paths: string[];
  /** Branches other than the current one, by the path of their repository, which may be an ignored one. */
  repositories: Map<string, string[]>;
}

/** The restored paths that git does not list here. The first release may have noted all, with `sifted` false. */
const broughtSchema = z.object({ sifted: z.boolean(), paths: z.array(z.string()) });

/** Puts all the history of each repository in the storage, and returns it by the path of its area. */
export type HistoryPacker = (areas: Area[]) => Promise<Map<string, CarriedHistory>>;

/** Takes the snapshots of one working directory, one at a time. */
export class Snapshotter {
  readonly storage: CheckpointStorage;
  readonly root: string;
  readonly #lister: Lister;
  readonly #files: WorkingFiles;
  readonly #trees: TreeWriter;
  readonly #readers = new Map<string, RepositoryReader>();
  readonly #withheld?: (root: string) => Withheld | undefined;

  constructor(
    storage: CheckpointStorage,
    root: string,
    withheld?: (root: string) => Withheld | undefined,
  ) {
    this.#withheld = withheld;
    this.storage = storage;
    this.root = root;
    this.#lister = new Lister(storage, root);
    this.#files = new WorkingFiles(storage, root, this.notePath("files"));
    this.#trees = new TreeWriter(storage.objects);
  }

  /** A file in the storage for a note about this working directory. */
  notePath(kind: string): string {
    return join(this.storage.directory, `${kind}-${hash("sha1", this.root)}`);
  }

  /** Later snapshots keep the files that a restore brought, even if the ignore rules here differ from their origin's. */
  async noteRestored(manifest: Manifest, paths: string[], pace: Pace): Promise<void> {
    const areas = paths.length > 0 ? await this.#lister.list(pace.signal) : [];
    const listed = new Set(areas.flatMap((area) => area.paths));
    const unlisted = new Set(manifest.unlisted);
    this.#noteBrought(paths.filter((path) => !listed.has(path) && !unlisted.has(path)));
    noteAbsences(this, manifest);
    for (const state of manifest.repositories) {
      const forms = await formsIn(this.storage, state, pace);
      if (state.filters) this.#readerAt(toBytes(state.path)).filters.remember(forms.values());
    }
  }

  /** What a snapshot would now take. */
  async list(signal?: AbortSignal): Promise<Area[]> {
    const areas = await this.#lister.list(signal);
    // Afterwards, since a secret is noted before it is written.
    const withheld = this.#withheld?.(this.root);
    return withheld ? areas.map((area) => withhold(area, withheld)) : areas;
  }

  /** With `packHistories` it takes a capture. */
  async take(pace: Pace, packHistories?: HistoryPacker): Promise<Snapshot> {
    const { storage } = this;
    const isCapture = !!packHistories;
    const isPacked = isCapture || storage.bases().length > 0;
    const listing = this.list(pace.signal);
    const paths = listing.then((areas) => this.#pathsIn(areas));
    let histories: Map<string, CarriedHistory> | undefined;
    const prepare = async () => void (histories = await packHistories?.(await listing));
    const ids = async () => indexedIds(storage.objects, await listing, pace.signal);
    const index = isPacked ? { ids, trees: this.#trees } : undefined;
    const stored = await this.#files.store(paths, pace, { isCapture, prepare, index });
    const areas = await listing;
    const open = withoutSecrets(stored.files, areas);
    const files = process.platform === "win32" ? withIndexModes(open, areas) : open;
    const manifest: Manifest = {
      files: await this.#trees.write(files, pace),
      repositories: [],
      directories: [],
    };
    const left: LeftBehind["items"] = [];
    for (const area of areas) {
      const { path, repository, prefix } = area;
      if (path && !repository) manifest.directories.push(toText(path));
      if (!repository) continue;
      const reader = this.#readerAt(path);
      const { state, commits, leftovers } = await reader.read(
        repository,
        area,
        files,
        pace,
        histories?.get(path),
      );
      if (state) manifest.repositories.push(state);
      // The last commits are those that a remote has, and so another clone.
      const ends = new Set([...commits.slice(0, 20), ...commits.slice(-20)]);
      if (prefix) manifest.within = { prefix, commits: [...ends] };
      if (!state && !path) manifest.filters = await reader.filters.allNames(repository, pace);
      for (const item of leftovers) left.push({ ...item, repository: toText(path) });
    }
    const directories = this.#withRepositories(stored.directories, areas);
    manifest.permissions = await this.#storePermissions(files, directories);
    const closed = areas.flatMap((area) => area.unreadable.map((path) => `${path}/`));
    const unreadable = this.#checked([...stored.unreadable.union(new Set(closed))].sort());
    for (const path of unreadable)
      left.push({ kind: "unreadable", name: toText(path), repository: "" });
    const ignoredHere = (some: string[]) => this.#lister.ignored(areas, some, pace.signal);
    const absences = await absencesOf(this, { manifest, files, unreadable, ignoredHere }, pace);
    if (absences.length > 0) manifest.absences = absences;
    manifest.leftBehind = bounded(left);
    if (isPacked) manifest.packed = true;
    const id = await this.#admit(manifest, pace, isCapture ? storage.maxProjectBytes : undefined);
    return { id, manifest, areas, files, directories };
  }

  /** All that the repository of the area at `path` has. Undefined if it uses SHA-256. */
  viewOf(path: string, repository: UserRepository, signal?: AbortSignal) {
    return this.#readerAt(path).view(repository, signal);
  }

  /** A checkpoint of `snapshot` together with `unlisted`. Later snapshots are not affected. */
  async withUnlisted(snapshot: Snapshot, unlisted: Unlisted, pace: Pace): Promise<string> {
    if (unlisted.paths.length === 0 && unlisted.repositories.size === 0) return snapshot.id;
    const states = keyedByPath(snapshot.manifest.repositories);
    const paths = new Set(unlisted.paths);
    for (const [path, branches] of unlisted.repositories) {
      const repository = repositoryAt(join(this.root, toText(path)));
      if (!repository) continue;
      const area = await this.#lister.area(path, repository, "", pace.signal);
      const reader = this.#newReader(path, branches);
      const { state } = await reader.read(repository, area, snapshot.files, pace);
      if (state) states.set(state.path, state);
      for (const each of area.paths) paths.add(each);
    }
    const missing = paths.difference(new Set(snapshot.files.map(({ path }) => path)));
    const added = await new WorkingFiles(this.storage, this.root).store([...missing], pace);
    const directories = new Map([...snapshot.directories, ...added.directories]);
    const files = [...snapshot.files, ...added.files].sort(byPath);
    const manifest: Manifest = {
      ...snapshot.manifest,
      files: await this.#trees.write(files, pace),
      repositories: [...states.values()],
      permissions: await this.#storePermissions(files, directories),
      unlisted: added.files.length > 0 ? added.files.map(({ path }) => path) : undefined,
    };
    return this.#admit(manifest, pace);
  }

  #readerAt(path: string): RepositoryReader {
    const reader = this.#readers.get(path) ?? this.#newReader(path);
    this.#readers.set(path, reader);
    return reader;
  }

  #newReader(path: string, branches?: string[]): RepositoryReader {
    const filters = new FilterReader(this.storage, this.notePath(`forms-${hash("sha1", path)}`));
    const lfs = new LfsReader(this.storage, this.notePath(`lfs-${hash("sha1", path)}`));
    return new RepositoryReader(this.storage, { filters, lfs }, branches);
  }

  /** Adds the directory of each repository, which may have no files, and its `.git`. */
  #withRepositories(directories: Map<string, number>, areas: Area[]): Map<string, number> {
    for (const { path, repository, prefix } of areas) {
      if (!repository || prefix) continue;
      const places = [
        [path, onDisk(this.root, path)],
        [below(path, ".git"), repository.commonDir],
      ] as const;
      for (const [name, at] of places) {
        const stats = statOf(at, true);
        if (stats) directories.set(name, stats.mode & 0o777);
      }
    }
    return directories;
  }

  async #storePermissions(files: WorkingFile[], directories: Map<string, number>) {
    const permissions = permissionsOf(files, directories, this.storage.directory);
    return permissions && this.storage.writeJson(permissions);
  }

  async #admit(manifest: Manifest, pace: Pace, maxTotalBytes?: number): Promise<string> {
    const id = await this.storage.writeJson(manifest);
    await this.storage.admit(id, pace, maxTotalBytes);
    return id;
  }

  /** Throws if there are too many unreadable paths. A checkpoint must name them all, or a restore would take the rest for deleted. */
  #checked(unreadable: string[]): string[] {
    if (unreadable.length <= checkpointLimits.absences) return unreadable;
    throw new FarhandError(
      "forbidden",
      `A checkpoint cannot read ${toText(unreadable[0] ?? "")} and ${unreadable.length - 1} other paths in ${this.root}. Make them readable, or add them to .gitignore.`,
    );
  }

  #noteBrought(paths: string[]): void {
    replaceFile(this.notePath("brought"), JSON.stringify({ sifted: true, paths }));
  }

  #pathsIn(areas: Area[]): string[] {
    const listed = ([] as string[]).concat(...areas.map((area) => area.paths));
    const { sifted = true, paths = [] } = readJson(this.notePath("brought"), broughtSchema) ?? {};
    if (sifted) return listed.concat(paths);
    const ignored = [...new Set(paths).difference(new Set(listed))];
    this.#noteBrought(ignored);
    return listed.concat(ignored);
  }
}

/** Windows has no executable bit: git keeps it in the index. */
function withIndexModes(files: WorkingFile[], areas: Area[]): WorkingFile[] {
  const executable = new Set(
    areas.flatMap(({ index, paths }) =>
      paths.filter((_, at) => index[at]?.mode === modes.executable),
    ),
  );
  return files.map((file) =>
    file.mode === modes.file && executable.has(file.path)
      ? { ...file, mode: modes.executable }
      : file,
  );
}
