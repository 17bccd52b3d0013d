import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { MergeResult } from "@farhand/checkpoints";
import { FarhandError } from "@farhand/core";
import { parseJson } from "@farhand/core/support";
import { type MergeHistory, saveIdSchema } from "@farhand/core/workdirs";
import { z } from "zod";
import { hasErrno } from "../../errno.ts";
import { replaceDurably } from "../saves.ts";
import { lock } from "./lock.ts";

const paths = z.array(z.string());

/** The checkpoint whose changes a directory has, but for those to the paths in `lacking`. */
const baseSchema = z.object({ id: z.string(), lacking: paths });
type Base = z.infer<typeof baseSchema>;

const broughtSchema = z.object({
  key: z.string(),
  /** It counts for as long as `era` is the chat's. `farhand recover` does not know the era, and leaves it out. */
  base: baseSchema.extend({ era: z.string().optional() }).optional(),
  /** The applies that can be taken back, the latest last, each with the base before it. */
  undoable: z.array(z.object({ save: saveIdSchema, from: baseSchema })),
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
    .object({
      save: saveIdSchema,
      undo: z.boolean(),
      conflicts: paths,
      leftOut: paths,
      next: broughtSchema.optional(),
    })
    .optional(),
});
type DirectoryRecord = z.infer<typeof recordSchema>;
type Pending = NonNullable<DirectoryRecord["pending"]>;

const kept = { chats: 1000, undoable: 50, branches: 50, lacking: 200 };

/** What was applied to one directory. It lies beside the saves, to which it refers. */
export class Applies {
  readonly #file: string;
  #record: DirectoryRecord;

  private constructor(file: string, record: DirectoryRecord) {
    this.#file = file;
    this.#record = record;
  }

  /** Runs `work` while no other process or call has the record of `cwd`. */
  static async use<T>(
    { directory, cwd, signal }: { directory: string; cwd: string; signal: AbortSignal },
    work: (applies: Applies) => Promise<T>,
  ) {
    const name = join(directory, "applies", hash("sha256", cwd).slice(0, 32));
    await using _ = await lock(`${name}.lock`, cwd, signal);
    return await work(new Applies(`${name}.json`, await read(`${name}.json`)));
  }

  get pending(): Pending | undefined {
    return this.#record.pending;
  }

  of(key: string): Brought {
    const found = this.#record.chats.find((chat) => chat.key === key);
    return found ?? { key, undoable: [], branches: [] };
  }

  /** What a chat will have brought once its save `id` is taken back. Undefined if no chat can undo that. */
  without(id: string, era: string | undefined): Brought | undefined {
    for (const chat of this.#record.chats) {
      const from = chat.undoable.find(({ save }) => save === id)?.from;
      const undoable = chat.undoable.filter(({ save }) => save !== id);
      if (from) return { ...chat, base: { ...from, era }, undoable };
    }
    return undefined;
  }

  begin(pending: Pending): Promise<void> {
    return this.#write({ ...this.#record, pending });
  }

  /** Ends what is pending, if anything is. */
  settle(next: Brought | undefined): Promise<void> {
    return this.#write({ chats: this.#with(next) });
  }

  /** Leaves what is pending as it is. */
  note(brought: Brought): Promise<void> {
    return this.#write({ ...this.#record, chats: this.#with(brought) });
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

export function baseOf({ base }: Brought, history: MergeHistory, cwd: string): Base {
  const { origin, synced } = history;
  if (base && [undefined, eraOf(history, cwd)].includes(base.era))
    return { id: base.id, lacking: base.lacking };
  return { id: synced?.path === cwd ? synced.id : origin, lacking: [] };
}

/** `lacking` after one more merge. A file in conflict that got no markers, as a binary does not, is lacking too. */
export function lackingAfter(lacking: string[], result: MergeResult): string[] {
  const { added, changed, removed, conflicts, leftOut } = result;
  const written = new Set([...added, ...changed, ...removed]);
  const still = new Set([...lacking, ...leftOut, ...conflicts]).difference(written);
  return [...still].slice(0, kept.lacking);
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
