import { hash } from "node:crypto";
import { join } from "node:path";
import { FarhandError, type LeftBehind } from "@farhand/core";
import { z } from "zod";
import { AbsenceLog } from "./absences.ts";
import { FilterReader, formsIn } from "./filters.ts";
import { bounded } from "./left-behind.ts";
import { checkpointLimits } from "./limits.ts";
import { type Area, Lister } from "./listing.ts";
import type { Manifest, RepositoryState } from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { below, look, onDisk, replaceFile, textOf, toBytes, toText } from "./paths.ts";
import { permissionsOf, type WorkingFile } from "./permissions.ts";
import { RepositoryReader } from "./repository-reader.ts";
import { byPath, modes, TreeWriter } from "./trees.ts";
import { repositoryAt, type UserRepository } from "./user-repository.ts";
import type { Vault } from "./vault.ts";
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

/** The paths that a restore brought. Once `sifted`, only those that this machine would ignore. */
const broughtSchema = z.object({ sifted: z.boolean(), paths: z.array(z.string()) });

/** Takes the snapshots of one working directory, one at a time. */
export class Snapshotter {
  readonly vault: Vault;
  readonly root: string;
  readonly #lister: Lister;
  readonly #files: WorkingFiles;
  readonly #trees: TreeWriter;
  readonly #absences: AbsenceLog;
  readonly #filterReaders = new Map<string, FilterReader>();
  readonly #readers = new Map<string, RepositoryReader>();

  constructor(vault: Vault, root: string) {
    this.vault = vault;
    this.root = root;
    this.#lister = new Lister(vault, root);
    this.#files = new WorkingFiles(vault, root);
    this.#trees = new TreeWriter(vault.objects);
    this.#absences = new AbsenceLog(vault, root, this.notePath("last"));
  }

  /** A file in the vault for a note about this working directory. */
  notePath(kind: string): string {
    return join(this.vault.directory, `${kind}-${hash("sha1", this.root)}`);
  }

  /** Later snapshots keep the files that a restore brought, even if the ignore rules here differ from their origin's. */
  async noteRestored(manifest: Manifest, paths: string[], pace: Pace): Promise<void> {
    const listed = new Set((await this.#lister.list(pace.signal)).flatMap((area) => area.paths));
    const unlisted = new Set(manifest.unlisted);
    this.#noteBrought(paths.filter((path) => !listed.has(path) && !unlisted.has(path)));
    this.#absences.startFrom(manifest);
    for (const state of manifest.repositories) {
      if (state.filters)
        this.#filtersAt(toBytes(state.path)).remember(
          (await formsIn(this.vault, state, pace)).values(),
        );
    }
  }

  async take(pace: Pace): Promise<Snapshot> {
    const listing = this.#lister.list(pace.signal);
    const stored = await this.#files.store(
      listing.then((areas) => this.#pathsIn(areas)),
      pace,
    );
    const areas = await listing;
    const files = process.platform === "win32" ? withIndexModes(stored.files, areas) : stored.files;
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
      const reader = this.#readers.get(path) ?? new RepositoryReader(this.vault);
      this.#readers.set(path, reader);
      let why: "partial" | "subdirectory" | undefined;
      if (prefix) {
        why = "subdirectory";
        const commits = [...((await reader.survey(repository, pace.signal))?.commits ?? [])];
        // The last ones are those that a remote has, and so another clone.
        manifest.within = {
          prefix,
          commits: [...new Set([...commits.slice(0, 20), ...commits.slice(-20)])],
        };
      } else {
        const state = await this.#stateOf(reader, repository, area, files, pace);
        if (state) manifest.repositories.push(state);
        else why = "partial";
      }
      if (why && !path) manifest.filters = await this.#filtersAt(path).setUp(repository, pace);
      for (const item of reader.leftBehind(repository, why))
        left.push({ ...item, repository: toText(path) });
    }
    const directories = this.#withRepositories(stored.directories, areas);
    manifest.permissions = await this.#storePermissions(files, directories);
    const closed = areas.flatMap((area) => area.unreadable.map((path) => `${path}/`));
    const unreadable = this.#checked([...stored.unreadable.union(new Set(closed))].sort());
    for (const path of unreadable)
      left.push({ kind: "unreadable", name: toText(path), repository: "" });
    const ignoredHere = (paths: string[]) => this.#lister.ignored(areas, paths, pace.signal);
    const absences = await this.#absences.update(manifest, files, unreadable, ignoredHere, pace);
    if (absences.length > 0) manifest.absences = absences;
    manifest.leftBehind = bounded(left);
    return { id: await this.#admit(manifest, pace), manifest, areas, files, directories };
  }

  /** A checkpoint of `snapshot` together with `unlisted`. Later snapshots are not affected. */
  async widen(snapshot: Snapshot, unlisted: Unlisted, pace: Pace): Promise<string> {
    if (unlisted.paths.length === 0 && unlisted.repositories.size === 0) return snapshot.id;
    const states = new Map(snapshot.manifest.repositories.map((state) => [state.path, state]));
    const paths = new Set(unlisted.paths);
    for (const [path, branches] of unlisted.repositories) {
      const repository = repositoryAt(join(this.root, toText(path)));
      if (!repository) continue;
      const area = await this.#lister.area(path, repository, "", pace.signal);
      const reader = new RepositoryReader(this.vault, branches);
      const state = await this.#stateOf(reader, repository, area, snapshot.files, pace);
      if (state) states.set(state.path, state);
      for (const each of area.paths) paths.add(each);
    }
    const missing = paths.difference(new Set(snapshot.files.map(({ path }) => path)));
    const added = await new WorkingFiles(this.vault, this.root).store(
      Promise.resolve([...missing]),
      pace,
    );
    const files = [...snapshot.files, ...added.files].sort(byPath);
    const manifest: Manifest = {
      ...snapshot.manifest,
      files: await this.#trees.write(files, pace),
      repositories: [...states.values()],
      permissions: await this.#storePermissions(
        files,
        new Map([...snapshot.directories, ...added.directories]),
      ),
      unlisted: added.files.length > 0 ? added.files.map(({ path }) => path) : undefined,
    };
    return this.#admit(manifest, pace);
  }

  async #stateOf(
    reader: RepositoryReader,
    repository: UserRepository,
    area: Area,
    files: WorkingFile[],
    pace: Pace,
  ): Promise<RepositoryState | undefined> {
    const [state, intended, filters] = await Promise.all([
      reader.store(repository, area.index, pace),
      reader.intended(repository, area, files, pace),
      this.#filtersAt(area.path).read(repository, area, files, pace),
    ]);
    return state && { path: toText(area.path), ...state, intended, filters };
  }

  #filtersAt(path: string): FilterReader {
    const reader =
      this.#filterReaders.get(path) ??
      new FilterReader(this.vault, this.notePath(`forms-${hash("sha1", path)}`));
    this.#filterReaders.set(path, reader);
    return reader;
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
        const stats = look(at, true);
        if (stats) directories.set(name, stats.mode & 0o777);
      }
    }
    return directories;
  }

  async #storePermissions(files: WorkingFile[], directories: Map<string, number>) {
    const permissions = permissionsOf(files, directories, this.vault.directory);
    return (
      permissions && this.vault.objects.write("blob", Buffer.from(JSON.stringify(permissions)))
    );
  }

  async #admit(manifest: Manifest, pace: Pace): Promise<string> {
    const id = await this.vault.objects.write("blob", Buffer.from(JSON.stringify(manifest)));
    await this.vault.admit(id, pace);
    return id;
  }

  /** A checkpoint must name them all, or a restore would take the rest for deleted. */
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
    const listed = ([] as string[]).concat(...areas.map(({ paths }) => paths));
    const note = textOf(this.notePath("brought"));
    if (!note) return listed;
    const { sifted, paths } = broughtSchema.parse(JSON.parse(note));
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
