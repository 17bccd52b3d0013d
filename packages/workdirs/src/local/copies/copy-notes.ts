import { lstatSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import type { Withheld } from "@farhand/checkpoints";
import { setupRecordSchema } from "@farhand/core/workdirs";
import { z } from "zod";
import { entersCopies } from "../../copy-paths.ts";
import { hasErrno } from "../../errno.ts";

// What is known of one copy's set-up and secrets. It lies in the copy's slot, and so goes with the
// copy, holds for whoever takes a snapshot there, and is out of reach of the agent's file tools.

const pairs = z.array(z.tuple([z.string(), z.string()])).default([]);
const notesSchema = z.object({
  /** The included files, each with the mode and git id of what was last delivered. */
  included: pairs,
  /** The git ids of the secrets that were ever delivered, and the time of the first. */
  blobs: z.array(z.string()).default([]),
  since: z.number().optional(),
  /** The untracked files that the set-up made, each with its stamp at that time. */
  byProducts: pairs,
  setup: setupRecordSchema.optional(),
});
type CopyNotes = z.infer<typeof notesSchema>;

const pathOf = (copy: string) => join(dirname(copy), ".notes.json");

/** Throws if they cannot be read, so that no snapshot is taken that may have a secret. */
export function readNotes(copy: string): CopyNotes {
  try {
    return notesSchema.parse(JSON.parse(readFileSync(pathOf(copy), "utf8")));
  } catch (error) {
    if (hasErrno(error, "ENOENT")) return notesSchema.parse({});
    throw error;
  }
}

export function updateNotes(copy: string, changes: Partial<CopyNotes>): void {
  const draft = `${pathOf(copy)}.${process.pid}`;
  const text = JSON.stringify({ ...readNotes(copy), ...changes });
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, pathOf(copy));
}

/** What stays out of the snapshots of `root`, if that is a copy. */
export function withheldIn(root: string): Withheld | undefined {
  if (!entersCopies(parse(root).root, root)) return undefined;
  const { included, blobs, since = 0, byProducts } = readNotes(root);
  if (included.length + byProducts.length === 0) return undefined;
  const stamps = new Map(byProducts);
  return {
    paths: included.map(([path]) => path),
    blobs,
    since,
    isByProduct: (path) => stamps.has(path) && stamps.get(path) === stampOf(join(root, path)),
  };
}

/** Without the time of the last change of status, which a new hard link from a package store moves. */
export function stampOf(path: string): string | undefined {
  try {
    const { ino, size, mode, mtimeNs } = lstatSync(path, { bigint: true });
    return [ino, size, mode, mtimeNs].join();
  } catch {
    return undefined;
  }
}
