import { hash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isGone, readText, replaceIfChanged, statOf, unless } from "../disk/files.ts";
import { overLimit } from "../errors.ts";
import { asLines, gitRecords } from "../git/run.ts";
import { byPath, type Entry, modes, TreeWriter } from "../git/trees.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { LastResult } from "../last-result.ts";
import { checkpointLimits, sizeText } from "../limits.ts";
import type { Pace } from "../pace.ts";
import { formsIn } from "../storage/filtered-forms.ts";
import { type History, type RepositoryState, tipsOf } from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { storeLargeFile } from "./large-file.ts";
import type { Area } from "./listing.ts";
import { withBoundary } from "./whole-history.ts";

// An unmodified working file is its own LFS object. A copy needs others too: to undo an edit, to
// switch branches, and to push a commit whose file has changed since.

interface LfsObject {
  oid: string;
  path: string;
  size: number;
}

/** Copies objects from the store of Git LFS in one of the user's repositories. */
export class LfsReader {
  readonly #storage: CheckpointStorage;
  /** Holds the blob's id for each object that has been read. */
  readonly #notePath: string;
  readonly #last = new LastResult<string | undefined>();

  constructor(storage: CheckpointStorage, notePath: string) {
    this.#storage = storage;
    this.#notePath = notePath;
  }

  /** The tree for `RepositoryState.lfs`. */
  async read(repository: UserRepository, area: Area, state: RepositoryState, pace: Pace) {
    const { history, index, filters } = state;
    if (!history.whole || !filters?.names.includes("lfs")) return undefined;
    return this.#last.get(JSON.stringify([history, index, filters]), async () => {
      const stored = await storedIn(repository, pace);
      for (const forms of (await formsIn(this.#storage, state, pace)).values())
        stored.delete(forms.stored);
      if (stored.size === 0) return undefined;
      const named = [...area.index.map(({ id }) => id), ...(await this.#smallIn(history, pace))];
      const wanted = new Set(named.flatMap((id) => stored.get(id) ?? []));
      const entries = await this.#copy(repository, [...wanted], pace);
      const open = entries.filter((entry) => !area.secrets?.has(entry)).sort(byPath);
      return open.length > 0 ? new TreeWriter(this.#storage.objects).write(open, pace) : undefined;
    });
  }

  /** The objects that could be pointers, at the tip of a branch or in a commit that no remote has. */
  async #smallIn(history: History, { signal }: Pace): Promise<string[]> {
    const storage = this.#storage;
    const refs = await storage.refsOf(history);
    const under = (prefix: string) =>
      refs.flatMap(([name, id]) => (name.startsWith(prefix) ? id : []));
    const tips = [...tipsOf(history), ...under("refs/heads/")];
    const unpushed = [...tips, ...under("refs/remotes/").map((id) => `^${id}`)];
    using location = withBoundary(storage, { commonDir: storage.directory }, history.shallow);
    const args = [
      "rev-list",
      "--objects",
      "--no-object-names",
      "--filter=blob:limit=1024",
      "--stdin",
    ];
    return [
      ...(await gitRecords(location, [...args, "--no-walk"], { input: tips, signal })),
      ...(await gitRecords(location, args, { input: unpushed, signal })),
    ];
  }

  async #copy({ cwd }: UserRepository, wanted: LfsObject[], pace: Pace): Promise<Entry[]> {
    const { objects, maxProjectBytes, maxObjectBytes } = this.#storage;
    const bytes = wanted.reduce((sum, { size }) => sum + size, 0);
    if (bytes > maxProjectBytes)
      throw overLimit(
        `The LFS files of the branches and unpushed commits in ${cwd} come to ${sizeText(bytes)}, and the limit is ${sizeText(maxProjectBytes)}. Push the commits, and run "git lfs prune".`,
      );
    // What a copy adds travels in a checkpoint's frame.
    const maxBytes = this.#storage.bases().length > 0 ? maxObjectBytes : checkpointLimits.fileBytes;
    const lines = readText(this.#notePath).matchAll(/^(\w{64}) (\w{40})$/gm);
    const known = new Map(Array.from(lines, ([, oid, id]) => [oid, id]));
    const entries: Entry[] = [];
    for (const { oid, path } of wanted) {
      const id = known.get(oid) ?? (await storeLargeFile(objects, path, maxBytes, pace));
      if (id) entries.push({ path: oid, mode: modes.file, id });
    }
    replaceIfChanged(this.#notePath, asLines(entries.map(({ path, id }) => `${path} ${id}`)));
    return entries;
  }
}

/** What the store has, by the id of the blob that points to it. */
async function storedIn({ commonDir }: UserRepository, pace: Pace) {
  const directory = join(commonDir, "lfs", "objects");
  const list = () => readdirSync(directory, { recursive: true, withFileTypes: true });
  const found = new Map<string, LfsObject>();
  for (const { parentPath, name: oid } of unless(isGone, list) ?? []) {
    if (pace.due) await pace.rest();
    const path = join(parentPath, oid);
    const stats = /^[0-9a-f]{64}$/.test(oid) ? statOf(path) : undefined;
    if (!stats?.isFile()) continue;
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${stats.size}\n`;
    found.set(hash("sha1", `blob ${pointer.length}\0${pointer}`), { oid, path, size: stats.size });
  }
  return found;
}
