import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { z } from "zod";
import { hiddenFrom } from "./absences.ts";
import { allFormsIn } from "./filters.ts";
import { shortName } from "./left-behind.ts";
import { checkpointLimits, sizeText } from "./limits.ts";
import { directoriesOf, gitWorkOf, idSchema, type Manifest } from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { below, look, toBytes, toText, within } from "./paths.ts";
import { FileRestore } from "./restore-files.ts";
import { PermissionRestore } from "./restore-permissions.ts";
import { RepositoryRestore } from "./restore-repository.ts";
import type { Snapshotter, Unlisted } from "./snapshot.ts";
import { type Entry, flatten, sameEntry } from "./trees.ts";
import { refuseUnguarded } from "./unguarded-files.ts";

/** What a restore saved before it changed a directory. */
export interface Replaced {
  /** A checkpoint of the directory as it was. Restore it with `undo` to get all of it back. */
  id: string;
  /** The files that were overwritten or removed. */
  paths: string[];
  /** Those of them that were removed. */
  removed: string[];
  /** The short name of the branch that the directory was on. */
  branch?: string;
  /** The commit that it was at. */
  head?: string;
}

export interface Restored {
  /** Absent if the directory was empty, or was as the checkpoint already. */
  replaced?: Replaced;
  /** Files that the checkpoint lacks and that are still there, since it only ignores them or could not read them. */
  kept: string[];
  /** Files that came as git stores them, though they have a filter here. A restore runs no filter. */
  unfiltered: string[];
}

/** Written before the first change and removed after the last. No `from` is an empty directory. */
export const journalSchema = z.object({
  from: idSchema.optional(),
  to: idSchema,
  undo: z.boolean().default(false),
});
export type Journal = z.infer<typeof journalSchema>;

interface Side {
  manifest: Manifest;
  files: Map<string, Entry>;
}

/** Takes a directory from one checkpoint to another: `check`, and then `apply`. */
export class RestorePlan {
  readonly journal: Journal;
  readonly #directory: Snapshotter;
  /** Without the files that are kept. */
  readonly #from: Side | undefined;
  readonly #to: Side;
  readonly #permissions: PermissionRestore;
  readonly #kept: string[];
  readonly #files: FileRestore;
  readonly #repositories: Map<string, RepositoryRestore>;
  #resumed = false;

  static async of(directory: Snapshotter, journal: Journal, pace: Pace): Promise<RestorePlan> {
    const { vault, root } = directory;
    const sideOf = async (id: string): Promise<Side> => {
      const manifest = await vault.manifest(id);
      return { manifest, files: await flatten(vault.objects, manifest.files, pace) };
    };
    const from = journal.from ? await sideOf(journal.from) : undefined;
    const to = await sideOf(journal.to);
    if (from && !journal.undo) {
      // Where the sender has a file only in its stored form, the working form that is here stays.
      for (const [path, { stored, working }] of await allFormsIn(vault, from.manifest, pace)) {
        const entry = to.files.get(path);
        if (entry?.id === stored) to.files.set(path, { ...entry, id: working });
      }
    }
    const lacking = [...(from?.files.values() ?? [])].filter(({ path }) => !to.files.has(path));
    // An ignored file stays even if the sender has deleted its own copy.
    const absences = to.manifest.absences?.filter(([, why]) => why !== "deleted");
    const hidden = await hiddenFrom(vault, { ...to.manifest, absences }, lacking, pace);
    for (const path of hidden.keys()) from?.files.delete(path);
    const permissions = new PermissionRestore(
      root,
      await vault.permissions(to.manifest),
      journal.undo,
    );
    return new RestorePlan(directory, journal, { from, to, kept: [...hidden.keys()], permissions });
  }

  private constructor(
    directory: Snapshotter,
    journal: Journal,
    {
      from,
      to,
      kept,
      permissions,
    }: { from?: Side; to: Side; kept: string[]; permissions: PermissionRestore },
  ) {
    const { vault, root } = directory;
    this.journal = journal;
    this.#directory = directory;
    this.#to = to;
    this.#kept = kept;
    this.#from = from;
    this.#permissions = permissions;
    this.#files = new FileRestore(vault, root, {
      id: journal.to,
      from: from?.files ?? new Map<string, Entry>(),
      to: to.files,
      directories: directoriesOf(to.manifest),
      undo: journal.undo,
      permissions,
    });
    this.#repositories = new Map(
      to.manifest.repositories.map((state) => {
        const before = from?.manifest.repositories.find(({ path }) => path === state.path);
        const at = join(root, state.path);
        return [toBytes(state.path), new RepositoryRestore(vault, at, before, state, journal.undo)];
      }),
    );
  }

  /** After `check`. Nothing if no file, permission, index or branch that is there will change. */
  get replaced(): Replaced | undefined {
    const id = this.journal.from;
    return id && this.#from
      ? describe(id, this.#from, this.#to, this.#permissions.changesAny)
      : undefined;
  }

  /** What this may replace and a snapshot does not hold. Only an undo may replace ignored files. */
  async unlisted(pace: Pace): Promise<Unlisted> {
    const repositories = new Map<string, string[]>();
    for (const [path, repository] of this.#repositories) {
      const branches = this.#files.hasDirectory(path) && (await repository.unlisted(pace));
      if (branches) repositories.set(path, branches);
    }
    return { paths: this.journal.undo ? await this.#files.inTheWay(pace) : [], repositories };
  }

  /** Throws `conflict` if `apply` would lose anything that the journal's checkpoints do not hold. */
  async check(resumed: boolean, pace: Pace): Promise<void> {
    this.#resumed = resumed;
    await this.#files.check(pace);
    this.#permissions.consider("", "directory", () => look(this.#directory.root), !this.#from);
    const { filters } = this.#to.manifest;
    if (filters && !this.journal.undo)
      await refuseUnguarded(
        this.#directory.root,
        filters,
        this.#files.written.map(({ path }) => path),
        pace,
      );
    let gitBytes = 0;
    for (const [path, repository] of this.#repositories) {
      gitBytes += await repository.gather(pace);
      if (gitBytes > checkpointLimits.unpackTimes * this.#directory.vault.maxObjectBytes) {
        throw new FarhandError(
          "limit_exceeded",
          `The repositories in this checkpoint come to over ${sizeText(gitBytes)}. If it is sound, raise the limit.`,
        );
      }
      if (this.#files.hasDirectory(path)) await repository.check(resumed, pace);
    }
  }

  async apply(pace: Pace): Promise<Restored> {
    await this.#permissions.close(pace);
    for (const repository of this.#repositories.values()) await repository.prepare(pace);
    const setAside = await this.#files.apply(pace);
    const unfiltered: string[] = [];
    for (const [path, repository] of this.#repositories) {
      const draft = {
        name: `.farhand-${this.journal.to}.git`,
        mode: this.#permissions.ofDirectory(below(path, ".git")),
      };
      await repository.apply(draft, this.#resumed, pace);
      const written = this.#files.written
        .filter((file) => file.path.startsWith(below(path, "")))
        .map((file) => ({ ...file, path: within(path, file.path) }));
      for (const name of await repository.unfiltered(written, pace))
        unfiltered.push(toText(below(path, name)));
    }
    await this.#permissions.open(pace);
    await this.#directory.noteRestored(this.#to.manifest, [...this.#to.files.keys()], pace);
    const { replaced } = this;
    const kept = [...this.#kept, ...setAside].sort().map(toText);
    return { ...(replaced && { replaced }), kept, unfiltered };
  }
}

function describe(
  id: string,
  from: Side,
  to: Side,
  changesPermissions: boolean,
): Replaced | undefined {
  const paths = [...from.files.values()]
    .filter((entry) => !sameEntry(entry, to.files.get(entry.path)))
    .map(({ path }) => path)
    .sort();
  const { repositories } = from.manifest;
  const wasEmpty = from.files.size === 0 && repositories.length === 0;
  const isSame =
    paths.length === 0 &&
    !changesPermissions &&
    from.files.size === to.files.size &&
    gitWorkOf(from.manifest) === gitWorkOf(to.manifest) &&
    !repositories.some(({ history }) => history.branches);
  if (wasEmpty || isSame) return undefined;
  const { branch, head } = repositories.find(({ path }) => path === "")?.history ?? {};
  return {
    id,
    paths: paths.map(toText),
    removed: paths.filter((path) => !to.files.has(path)).map(toText),
    ...(branch && { branch: shortName(branch) }),
    ...(head && { head }),
  };
}
