import { below } from "../disk/paths.ts";
import type { PackFile } from "../git/pack-file.ts";
import { modes, readTree } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import { walkHistory } from "./history-walk.ts";
import type { RepositoryState } from "./manifest.ts";
import type { CheckpointStorage } from "./storage.ts";

/** Collects the objects that checkpoints are made of, each once. */
export class ObjectWalk {
  readonly #storage: CheckpointStorage;
  readonly #pace: Pace;
  readonly #packs: PackFile[];
  readonly #seen = new Set<string>();
  #fresh = new Map<string, string>();

  /** What is in `packs` is left out, with all that it leads to. */
  constructor(storage: CheckpointStorage, pace: Pace, packs: PackFile[] = []) {
    this.#packs = packs;
    this.#storage = storage;
    this.#pace = pace;
  }

  /** The objects added since the last call, each with a path at which it was found. */
  take(): Map<string, string> {
    const fresh = this.#fresh;
    this.#fresh = new Map();
    return fresh;
  }

  async addCheckpoint(id: string): Promise<void> {
    // Go on even if the manifest has been seen, since that may have been as the content of a file.
    this.#add(id, "");
    const { files, permissions, repositories } = await this.#storage.manifest(id);
    await this.#addTree(files, "");
    if (permissions) this.#add(permissions, "");
    for (const repository of repositories) {
      await this.addRepository(repository);
      for (const list of repository.history.whole?.refs ?? []) this.#add(list, "");
      if (repository.lfs) await this.#addTree(repository.lfs, "");
      if (repository.filters) await this.#addTree(repository.filters.unmodified, "");
    }
  }

  /** What is in the packs of its history is left out too. */
  async addRepository({ history, index }: RepositoryState): Promise<void> {
    const packs = [...new Set([...this.#packs, ...this.#storage.packsOf(history)])];
    const { commits, others, trees } = await walkHistory(this.#storage, history, this.#pace);
    for (const id of [...commits.keys(), ...others]) this.#add(id, "", packs);
    for (const tree of [...trees, ...index]) await this.#addTree(tree, "", packs);
  }

  #add(id: string, path: string, packs = this.#packs): boolean {
    if (this.#seen.has(id) || packs.some((pack) => pack.has(id))) return false;
    this.#seen.add(id);
    this.#fresh.set(id, path);
    return true;
  }

  async #addTree(tree: string, directory: string, packs = this.#packs): Promise<void> {
    if (!this.#add(tree, directory, packs)) return;
    if (this.#pace.due) await this.#pace.rest();
    for (const { path, mode, id } of await readTree(this.#storage.objects, tree)) {
      const hint = below(directory, path).slice(-1000);
      if (mode === modes.tree) await this.#addTree(id, hint, packs);
      else if (mode !== modes.submodule) this.#add(id, hint, packs);
    }
  }
}
