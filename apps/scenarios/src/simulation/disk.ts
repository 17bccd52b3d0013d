import { hash } from "node:crypto";
import { FarhandError } from "@farhand/core";

/** A directory is the names of its files. Each edit makes one file, and nothing removes any. */
type Files = Set<string>;

export const root = "/work";

/** Whether the user made the file, in the project. Any other is named after the call that made it. */
export const isOfProject = (file: string) => file.startsWith("project/");

/** What a machine keeps over a restart. */
export class Disk {
  readonly directories = new Map<string, Files>();
  readonly checkpoints = new Map<string, string[]>();
  /** The chat that last worked in each directory, or was last put there. */
  readonly users = new Map<string, string>();
  /** Each chat with each directory that it has had here. */
  readonly visits = new Set<string>();
  /** As much of each pack as has arrived. */
  readonly packs = new Map<string, Buffer>();
  /** By chat. `stored` is the last checkpoint that the store is known to have, and is unset until the copy is whole. */
  readonly copies = new Map<string, { stored?: string; promisedUntil: number }>();
  /** The files that have arrived in packs. */
  readonly #adopted = new Set<string>();
  /** Whether it takes seconds to pack a checkpoint. */
  isSlow = false;

  files(cwd: string | null): Files {
    const files = this.directories.get(cwd ?? root) ?? new Set();
    this.directories.set(cwd ?? root, files);
    return files;
  }

  visit(key: string, cwd: string): void {
    this.users.set(cwd, key);
    this.visits.add(`${key} ${cwd}`);
  }

  snapshot(cwd: string | null): string {
    const files = [...this.files(cwd)].sort();
    const id = hash("sha1", files.join());
    this.checkpoints.set(id, files);
    return id;
  }

  adopt(id: string, files: string[]): void {
    this.checkpoints.set(id, files);
    for (const file of files) this.#adopted.add(file);
  }

  /** A checkpoint travels as a line of JSON. The project's files are only named there, so they need its packs. */
  async filesOf(id: string, readLog: () => AsyncIterable<Uint8Array>): Promise<string[]> {
    if (!this.checkpoints.has(id)) {
      const lines = String(Buffer.concat(await Array.fromAsync(readLog()))).match(/.+/g) ?? [];
      for (const line of lines) this.checkpoints.set(...(JSON.parse(line) as [string, string[]]));
    }
    const files = this.checkpoints.get(id);
    if (!files) throw new FarhandError("not_found", `The checkpoint log lacks ${id}.`);
    if (files.some((file) => isOfProject(file) && !this.#adopted.has(file)))
      throw new FarhandError("not_found", `Checkpoint ${id} builds on packs that are not here.`);
    return files;
  }
}

export function notModelled(): never {
  throw new Error("The simulation has no model of this.");
}
