import { hash } from "node:crypto";
import type { StoredEntry } from "@farhand/core/store";
import type { CacheDirectory } from "./cache-directory.ts";

/** The mark is the only record of which blob is which file, so a cache without one is useless. */
interface Mark {
  entries: StoredEntry[];
  /** Covers the version, the entries and the state of each blob on disk. */
  seal: string;
}

/** Vouches that `cache` holds `entries` as of `version`. Throws if it does not. */
export async function markClean(cache: CacheDirectory, version: string, entries: StoredEntry[]) {
  await cache.flush();
  const mark: Mark = { entries, seal: await sealOf(cache, version, entries) };
  await cache.putMark(JSON.stringify(mark));
}

/** Removes the mark. Returns its entries if it was made for `version` and still tells the truth. */
export async function takeCleanMark(
  cache: CacheDirectory,
  version: string,
): Promise<StoredEntry[] | undefined> {
  try {
    // The seal stands in for a schema: only what `markClean` wrote can match it.
    const { entries, seal } = JSON.parse(await cache.takeMark()) as Mark;
    return seal === (await sealOf(cache, version, entries)) ? entries : undefined;
  } catch {
    return undefined;
  }
}

async function sealOf(cache: CacheDirectory, version: string, entries: StoredEntry[]) {
  const stamps: string[] = [];
  for (const { inode, path, size } of entries.filter(({ kind }) => kind === "file")) {
    const found = await cache.fingerprint(inode);
    if (found.size !== size) throw new Error(`${path} has ${found.size} bytes, not ${size}`);
    stamps.push(found.stamp);
  }
  return hash("sha256", JSON.stringify(["format 1", version, entries, stamps]));
}
