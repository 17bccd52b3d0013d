import { hash } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FarhandError } from "@farhand/core";
import { isProcessGone, parseJson, RecentMap, Serial } from "@farhand/core/support";
import { type MergeHistory, saveIdSchema } from "@farhand/core/workdirs";
import { z } from "zod";
import { hasErrno } from "../errno.ts";
import { replaceDurably } from "./saves.ts";

const broughtSchema = z.object({
  key: z.string(),
  /** The checkpoint whose changes the directory has. It counts for as long as `era` is the chat's. */
  base: z.object({ id: z.string(), era: z.string() }).optional(),
  /** The applies that can be taken back, the latest last, each with the base before it. */
  undoable: z.array(z.object({ save: saveIdSchema, from: z.string() })),
  /** Where each branch that was made was left. */
  branches: z.array(z.tuple([z.string(), z.string()])),
});
/** What one chat has brought to one directory. */
export type Brought = z.infer<typeof broughtSchema>;

const recordSchema = z.object({
  /** The latest last. */
  chats: z.array(broughtSchema),
  /** Set from before a merge's first write until after its last. `next` holds once it is finished. */
  pending: z
    .object({ save: saveIdSchema, undo: z.boolean(), next: broughtSchema.optional() })
    .optional(),
});
type DirectoryRecord = z.infer<typeof recordSchema>;
export type Pending = NonNullable<DirectoryRecord["pending"]>;

const kept = { chats: 1000, undoable: 50, branches: 50 };
/** By lock file. A lock with this process's id is therefore that of an earlier process. */
const holders = new RecentMap<string, Serial>(1000);

/** What was applied to one directory. It lies beside the saves, to which it refers. */
export class Applies {
  readonly #file: string;
  #record: DirectoryRecord;

  private constructor(file: string, record: DirectoryRecord) {
    this.#file = file;
    this.#record = record;
  }

  /** Runs `work` while no other process or call has the record of `cwd`. */
  static async use<T>(saves: string, cwd: string, work: (applies: Applies) => Promise<T>) {
    const directory = join(saves, "applies");
    const file = join(directory, `${hash("sha256", cwd).slice(0, 32)}.json`);
    const serial = holders.get(file) ?? new Serial();
    holders.set(file, serial);
    return serial.run(async () => {
      await mkdir(directory, { recursive: true, mode: 0o700 });
      await using _ = await lock(`${file}.lock`, cwd);
      return await work(new Applies(file, await read(file)));
    });
  }

  get pending(): Pending | undefined {
    return this.#record.pending;
  }

  of(key: string): Brought {
    const found = this.#record.chats.find((chat) => chat.key === key);
    return found ?? { key, undoable: [], branches: [] };
  }

  /** The chat that made a save, while that can be undone. */
  withSave(id: string): Brought | undefined {
    return this.#record.chats.find(({ undoable }) => undoable.some(({ save }) => save === id));
  }

  begin(pending: Pending): Promise<void> {
    return this.#write({ ...this.#record, pending });
  }

  /** Ends what is pending, if anything is. */
  settle(next: Brought | undefined): Promise<void> {
    return this.#write({ chats: this.#with(next) });
  }

  noteBranches(key: string, branches: Brought["branches"]): Promise<void> {
    return this.#write({ ...this.#record, chats: this.#with({ ...this.of(key), branches }) });
  }

  #with(next: Brought | undefined): Brought[] {
    const others = this.#record.chats.filter(({ key }) => key !== next?.key);
    const bounded = next && {
      ...next,
      undoable: next.undoable.slice(-kept.undoable),
      branches: next.branches.slice(-kept.branches),
    };
    return [...others, ...(bounded ? [bounded] : [])].slice(-kept.chats);
  }

  async #write(record: DirectoryRecord): Promise<void> {
    await replaceDurably(this.#file, JSON.stringify(record));
    this.#record = record;
  }
}

/** It changes when the chat is given the files of `cwd`, or begins afresh: earlier applies then set no base. */
export function eraOf({ first, synced }: MergeHistory, cwd: string): string {
  return synced?.path === cwd ? `${first}/${synced.seq}` : first;
}

export function baseOf({ base }: Brought, history: MergeHistory, cwd: string): string {
  if (base?.era === eraOf(history, cwd)) return base.id;
  return history.synced?.path === cwd ? history.synced.id : history.origin;
}

async function read(file: string): Promise<DirectoryRecord> {
  const text = await readFile(file, "utf8").catch((error: unknown) => {
    if (!hasErrno(error, "ENOENT")) throw error;
  });
  const record = text === undefined ? { chats: [] } : recordSchema.safeParse(parseJson(text)).data;
  if (record) return record;
  const message = `The record of what was applied is damaged: ${file}. Remove it, and apply again.`;
  throw new FarhandError("internal", message, { reason: "damaged" });
}

async function lock(file: string, cwd: string): Promise<AsyncDisposable> {
  const take = () =>
    writeFile(file, String(process.pid), { flag: "wx" }).then(
      () => true,
      (error: unknown) => {
        if (!hasErrno(error, "EEXIST")) throw error;
        return false;
      },
    );
  if (!(await take())) {
    const pid = Number(await readFile(file, "utf8").catch(() => ""));
    if (!pid || pid === process.pid || isProcessGone(pid)) await rm(file, { force: true });
    if (!(await take())) {
      const message = `Process ${pid} is applying changes to ${cwd}. Wait for it. If it is not, remove ${file}.`;
      throw new FarhandError("conflict", message, { reason: "locked" });
    }
  }
  return { [Symbol.asyncDispose]: () => rm(file, { force: true }) };
}
