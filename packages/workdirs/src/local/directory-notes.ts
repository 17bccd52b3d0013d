import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { readdir, realpath, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { saveIdSchema, type Survey } from "@farhand/core/workdirs";
import { z } from "zod";

const noteSchema = z.object({
  /** Where the chat last worked on this machine. */
  cwd: z.string().optional(),
  /** The latest checkpoints that the directory with this identity has held. */
  seen: z.object({ identity: z.string(), ids: z.array(z.string()) }).optional(),
  /**
   * Set from a move's first write until the chat works in the directory, so that the same move, or
   * another try at it, can bring later files. `filled`: the directory was absent or empty.
   */
  arrival: z
    .object({ cwd: z.string(), id: z.string(), filled: z.boolean(), saves: z.array(saveIdSchema) })
    .optional(),
});
export type Note = z.infer<typeof noteSchema>;

const kept = { checkpoints: 32, ms: 365 * 24 * 60 * 60_000 };

/**
 * What this machine remembers of each chat's directory, over a restart. Without a note Farhand is
 * only more careful, so one that cannot be read or written is no error.
 */
export class DirectoryNotes {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  read(key: string): Note {
    try {
      return noteSchema.parse(JSON.parse(readFileSync(join(this.#directory, key), "utf8")));
    } catch {
      return {};
    }
  }

  update(key: string, change: (note: Note) => Note): void {
    const before = this.read(key);
    const text = JSON.stringify({ ...before, ...change(before) });
    if (text === JSON.stringify(before)) return;
    const draft = join(this.#directory, `.${key}.${process.pid}`);
    try {
      mkdirSync(this.#directory, { recursive: true });
      writeFileSync(draft, text);
      renameSync(draft, join(this.#directory, key));
    } catch {
      // A note that is lost only makes Farhand more careful.
    }
  }

  /** Notes that `cwd` is now as checkpoint `id` has it. */
  saw(key: string, cwd: string, id: string): void {
    const identity = identityOf(cwd);
    this.update(key, ({ seen }) => {
      const earlier =
        seen && seen.identity === identity ? seen.ids.filter((one) => one !== id) : [];
      const ids = [...earlier, id].slice(-kept.checkpoints);
      return { cwd, seen: identity === undefined ? undefined : { identity, ids } };
    });
  }

  /** Whether `cwd` is the very directory that held checkpoint `id`. */
  originOf(key: string, cwd: string, id: string): Survey["origin"] {
    const { seen, arrival } = this.read(key);
    const identity = identityOf(cwd);
    // A restore may have been cut off. A missing file was then never written, not undone by the user.
    if (arrival?.filled) return "unknown";
    if (identity === undefined || !seen?.ids.includes(id)) return "unknown";
    return identity === seen.identity ? "same" : "new";
  }

  /** Whether a chat other than `key` last worked in the directory whose real path is `path`. */
  async isShared(key: string, path: string): Promise<boolean> {
    const others = (await this.#keys()).filter((other) => other !== key);
    for (const cwd of new Set(others.flatMap((other) => this.read(other).cwd ?? []))) {
      if ((await realpath(cwd).catch(() => cwd)) === path) return true;
    }
    return false;
  }

  forget(key: string): Promise<void> {
    return rm(join(this.#directory, key), { force: true });
  }

  /** Drops the notes of chats that left, and were deleted elsewhere. */
  async sweep(now: number): Promise<void> {
    for (const key of await this.#keys()) {
      if (now - (await stat(join(this.#directory, key))).mtimeMs > kept.ms) await this.forget(key);
    }
  }

  #keys(): Promise<string[]> {
    return readdir(this.#directory).catch(() => []);
  }
}

/**
 * It changes when the directory or its repository is made anew, as by a fresh image or clone, and
 * not when files in it do. Undefined on a file system that does not say when a directory was made.
 */
function identityOf(cwd: string): string | undefined {
  try {
    const directory = statSync(cwd, { bigint: true });
    const repository = statSync(join(cwd, ".git"), { bigint: true, throwIfNoEntry: false });
    if (directory.birthtimeNs === 0n) return undefined;
    return [directory, repository].map((one) => one && `${one.ino}@${one.birthtimeNs}`).join();
  } catch {
    return undefined;
  }
}
