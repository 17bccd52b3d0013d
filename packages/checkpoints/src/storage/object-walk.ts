import { below } from "../disk/paths.ts";
import { modes, readTree } from "../git/trees.ts";
import type { Pace } from "../pace.ts";
import type { RepositoryState } from "./manifest.ts";
import type { CheckpointStorage } from "./storage.ts";

/** Collects the objects that checkpoints are made of, each once. */
export class ObjectWalk {
  readonly #storage: CheckpointStorage;
  readonly #pace: Pace;
  readonly #seen = new Set<string>();
  #fresh = new Map<string, string>();

  constructor(storage: CheckpointStorage, pace: Pace) {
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
      if (repository.filters) await this.#addTree(repository.filters.unmodified, "");
    }
  }

  async addRepository({ history, index }: RepositoryState): Promise<void> {
    for (const [id, { tree }] of await this.#storage.commitsOf(history, this.#pace)) {
      if (this.#add(id, "")) await this.#addTree(tree, "");
    }
    for (const tree of index) await this.#addTree(tree, "");
  }

  #add(id: string, path: string): boolean {
    if (this.#seen.has(id)) return false;
    this.#seen.add(id);
    this.#fresh.set(id, path);
    return true;
  }

  async #addTree(tree: string, directory: string): Promise<void> {
    if (!this.#add(tree, directory)) return;
    if (this.#pace.due) await this.#pace.rest();
    for (const { path, mode, id } of await readTree(this.#storage.objects, tree)) {
      const hint = below(directory, path).slice(-1000);
      if (mode === modes.tree) await this.#addTree(id, hint);
      else if (mode !== modes.submodule) this.#add(id, hint);
    }
  }
}
