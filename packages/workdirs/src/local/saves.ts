import { randomBytes } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import {
  mkdir,
  mkdtempDisposable,
  open,
  readdir,
  readFile,
  rename,
  rm,
  stat,
} from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import { CheckpointRepository, type PendingMerge, type Replaced } from "@farhand/checkpoints";
import { FarhandError, messageOf, type Save } from "@farhand/core";
import { fileList, saveIdSchema } from "@farhand/core/workdirs";
import { z } from "zod";
import { hasErrno } from "../errno.ts";

const recordSchema = z.object({
  cwd: z.string(),
  at: z.number(),
  /** Checkpoints of the directory: as it was, and as Farhand went on to make it. */
  before: z.string(),
  after: z.string(),
  /** How much of the pack file counts. */
  bytes: z.int(),
  removed: z.array(z.string()),
  overwritten: z.array(z.string()),
  /** Set for a merge, whose checkpoints have only the files that it touched. */
  added: z.array(z.string()).optional(),
});
type SaveRecord = z.infer<typeof recordSchema>;

/** A write that is about to be made to a directory of the user's. */
interface Write {
  /** It has both checkpoints. */
  repository: CheckpointRepository;
  cwd: string;
  replaced: Replaced;
  after: string;
}

const listed = 200;

/**
 * The directories of the user's that Farhand wrote to, as they were before. Each save is two files,
 * `ID.json` and `ID.pack`, that need no chat and no other save. One that a project's chat made also
 * has the directory `ID.bases`, with the captures that it builds on. Only `discard` removes one.
 */
export class Saves {
  readonly directory: string;
  readonly #maxBytes: number | undefined;

  constructor(directory: string, maxBytes?: number) {
    this.directory = directory;
    this.#maxBytes = maxBytes;
  }

  /**
   * Resolves with the save's id once it is on the disk. `earlier` is the save of the same move's
   * last write. It is extended if this write replaces nothing that was changed in between.
   */
  async keep({ repository, cwd, replaced, after }: Write, earlier?: string): Promise<string> {
    let old = earlier === undefined ? undefined : await this.#read(earlier).catch(() => undefined);
    if (old) {
      const changedSince = async (id: string) =>
        new Set(await repository.changedPaths(id, replaced.id));
      const unsaved = (await changedSince(old.after)).intersection(await changedSince(old.before));
      if (!unsaved.isDisjointFrom(new Set(replaced.paths))) old = undefined;
    }
    const id = (old && earlier) ?? newId();
    const before = old?.before ?? replaced.id;
    const gone = new Set(replaced.removed);
    const removed = new Set([...(old?.removed ?? []), ...gone]);
    const overwritten = new Set([...(old?.overwritten ?? []), ...replaced.paths]);
    const pack = old ? repository.pack([after], [old.after]) : repository.pack([before, after], []);
    const files = { removed: [...removed], overwritten: [...overwritten.difference(removed)] };
    return this.#write(id, { cwd, before, after, ...files }, pack, { old, repository });
  }

  /** As `keep`, for the files that a merge is about to touch. */
  keepMerge(cwd: string, { before, after, pack, added, changed, removed }: PendingMerge) {
    return this.#write(newId(), { cwd, before, after, removed, overwritten: changed, added }, pack);
  }

  /** With `old`, the pack is added to that record's. It builds on what `repository` has adopted. */
  async #write(
    id: string,
    record: Omit<SaveRecord, "at" | "bytes">,
    pack: AsyncIterable<Uint8Array>,
    { old, repository }: { old?: SaveRecord; repository?: CheckpointRepository } = {},
  ): Promise<string> {
    try {
      await mkdir(this.directory, { recursive: true, mode: 0o700 });
      await repository?.shareBases(this.#file(id, "bases"));
      await syncAll(this.#file(id, "bases"));
      const bytes = await writeDurably(this.#file(id, "pack"), pack, old?.bytes);
      const whole: SaveRecord = { ...record, at: old?.at ?? Date.now(), bytes };
      await replaceDurably(this.#file(id, "json"), JSON.stringify(whole));
      return id;
    } catch (cause) {
      if (!old) await this.#remove(id).catch(() => {});
      const message = `Nothing was written to ${record.cwd}, since what it holds could not be saved in ${this.directory} first: ${messageOf(cause)}`;
      throw new FarhandError("runtime_failed", message, { cause });
    }
  }

  async get(id: string): Promise<Save> {
    const { cwd, at, bytes, removed, overwritten } = await this.#read(id);
    return { id, cwd, at, bytes, removed: fileList(removed), overwritten: fileList(overwritten) };
  }

  async list(): Promise<Save[]> {
    const names = await readdir(this.directory).catch(() => []);
    const ids = names.filter((name) => name.endsWith(".json")).map((name) => parse(name).name);
    const saves = (await Array.fromAsync(ids, (id) => this.get(id).catch(() => []))).flat();
    return saves.sort((a, b) => b.at - a.at).slice(0, listed);
  }

  /** The directory of a save that a merge made. Undefined for any other save. */
  async mergedIn(id: string): Promise<string | undefined> {
    const { cwd, added } = await this.#read(id);
    return added && cwd;
  }

  /** Unpacks a save into a repository that lasts until the result is disposed of. */
  async open(id: string, signal: AbortSignal) {
    const { cwd, before, after, bytes, added = [], overwritten, removed } = await this.#read(id);
    await using undo = new AsyncDisposableStack();
    const scratch = undo.use(await mkdtempDisposable(this.#file(id, "open-")));
    const repository = new CheckpointRepository(scratch.path, { maxBytes: this.#maxBytes });
    const bases = this.#file(id, "bases");
    if (existsSync(bases)) await new CheckpointRepository(bases).shareBases(scratch.path, signal);
    await repository.unpack(createReadStream(this.#file(id, "pack"), { end: bytes - 1 }), signal);
    const edits = { added, changed: overwritten, removed };
    return Object.assign(undo.move(), { repository, cwd, before, after, edits });
  }

  async discard(id: string): Promise<void> {
    await stat(this.#file(id, "json")).catch((cause: unknown) => this.#missing(id, cause));
    await this.#remove(id);
  }

  async #remove(id: string): Promise<void> {
    // The record first, and then whatever else a kill may have left.
    await rm(this.#file(id, "json"), { force: true });
    for (const name of await readdir(this.directory)) {
      if (name.startsWith(`${id}.`))
        await rm(join(this.directory, name), { recursive: true, force: true });
    }
  }

  async #read(id: string): Promise<SaveRecord> {
    const file = this.#file(id, "json");
    const text = await readFile(file, "utf8").catch((cause: unknown) => this.#missing(id, cause));
    try {
      return recordSchema.parse(JSON.parse(text));
    } catch (cause) {
      throw new FarhandError("internal", `Save ${id} is damaged: ${file} cannot be read.`, {
        cause,
      });
    }
  }

  #missing(id: string, cause: unknown): never {
    if (!hasErrno(cause, "ENOENT")) throw cause;
    const message = `There is no save ${id} in ${this.directory}. A save is on the machine whose directory it shows: name that with --worker.`;
    throw new FarhandError("not_found", message, { cause });
  }

  #file(id: string, kind: string): string {
    return join(this.directory, `${saveIdSchema.parse(id)}.${kind}`);
  }
}

function newId(): string {
  return randomBytes(5).toString("hex");
}

/** After a kill or a power cut, the file has its old text or the new. */
export async function replaceDurably(path: string, text: string): Promise<void> {
  await writeDurably(`${path}.draft`, [Buffer.from(text)]);
  await rename(`${path}.draft`, path);
  // Not every system can sync a directory.
  await syncDirectory(dirname(path)).catch(() => {});
}

/** Writes from `offset` on, and returns the file's size. */
async function writeDurably(
  path: string,
  pieces: AsyncIterable<Uint8Array> | Uint8Array[],
  offset = 0,
): Promise<number> {
  await using file = await open(path, offset === 0 ? "w" : "a", 0o600);
  await file.truncate(offset);
  for await (const piece of pieces) await file.appendFile(piece);
  await file.sync();
  return (await file.stat()).size;
}

async function syncDirectory(path: string): Promise<void> {
  await using directory = await open(path);
  await directory.sync();
}

/** Has the system write out whatever is in `directory`, if there is one and it can. */
async function syncAll(directory: string): Promise<void> {
  if (!existsSync(directory)) return;
  for (const name of ["", ...(await readdir(directory, { recursive: true }))]) {
    await using file = await open(join(directory, name)).catch(() => undefined);
    await file?.sync().catch(() => {});
  }
}
