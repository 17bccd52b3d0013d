const MiB = 1024 * 1024;

export const checkpointLimits = {
  /** The default of `maxBytes`. */
  bytes: 256 * MiB,
  /** The default of `maxProjectBytes`. */
  projectBytes: 4096 * MiB,
  /** One file of a captured project. */
  fileBytes: 1024 * MiB,
  /** The branches, remote branches and tags of one repository of a captured project. */
  refs: 100_000,
  /** The files and directories of one checkpoint. */
  entries: 250_000,
  /** All their paths together. */
  pathBytes: 64 * MiB,
  /** Directories within directories. */
  depth: 200,
  /** The working directory's own, and those nested in it. */
  repositories: 100,
  /** The commits carried for one repository, not counting those in a capture's packs. */
  commits: 20_000,
  /** Those of one commit. */
  parents: 256,
  /** A manifest's `absences`, which include every unreadable path. */
  absences: 1000,
  /** A tree, a commit or a manifest may have this size even if `maxBytes` is less. */
  recordBytes: 16 * MiB,
  /** One `unpack` expands to at most `unpackTimes` x `maxBytes` + `unpackRatio` x its input. */
  unpackTimes: 16,
  unpackRatio: 200,
  /** One file's patch. */
  patchBytes: 1 * MiB,
  /** All the patches of a diff. */
  diffBytes: 8 * MiB,
  /** The same, with binary patches. One file's may then take all of it. */
  binaryDiffBytes: 64 * MiB,
  diffFiles: 10_000,
} as const;

export function sizeText(bytes: number): string {
  return bytes < MiB ? `${bytes} bytes` : `${(bytes / MiB).toFixed(1)} MiB`;
}

/** A file of this size or more is read, written or compressed in the thread pool. */
export const largeBytes = 256 * 1024;

/** However small, an object takes a block of the disk. */
export const blockBytes = 4096;
