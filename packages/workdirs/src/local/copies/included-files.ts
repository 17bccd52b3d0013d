import { createHash } from "node:crypto";
import { lstat, mkdir, open, rm } from "node:fs/promises";
import { join } from "node:path";
import { type CheckpointRepository, exclude, isWritablePath } from "@farhand/checkpoints";
import type { IncludedFiles, LeftBehind } from "@farhand/core/workdirs";
import { readNotes, updateNotes } from "./copy-notes.ts";

/** An unrelated file may well have the same few bytes. */
const leastSecretBytes = 8;

/**
 * Writes the included files into a copy that holds checkpoint `id`, and says which have no place
 * there. One that was delivered before and is the same stays as the chat left it.
 */
export async function placeIncludedFiles(
  copy: string,
  { repository, id }: { repository: CheckpointRepository; id: string },
  files: IncludedFiles,
  signal: AbortSignal,
): Promise<{ written: string[]; unplaced: string[] }> {
  const notes = readNotes(copy);
  const delivered = new Map(notes.included);
  const written: string[] = [];
  if (files.length === 0 && delivered.size === 0) return { written, unplaced: [] };
  const wanted = files
    .filter(({ path }) => isWritablePath(path))
    .map(({ path, mode, data }) => ({ path, mode, bytes: Buffer.from(data, "base64") }));
  for (const { path } of wanted) delivered.set(path, delivered.get(path) ?? "");
  const blobs = new Set(notes.blobs);
  for (const { bytes } of wanted) if (bytes.length >= leastSecretBytes) blobs.add(blobIdOf(bytes));
  // To withhold what the checkpoint has, such as the sample that a file was copied from, would look like deleting it.
  for (const file of await repository.files(id, signal)) {
    delivered.delete(file.path);
    blobs.delete(file.id);
  }
  // First, so that no snapshot finds a secret that it does not know of.
  const since = notes.since ?? Date.now();
  updateNotes(copy, { included: [...delivered], blobs: [...blobs], since });

  const placed = new Set<string>();
  for (const { path, mode, bytes } of wanted) {
    signal.throwIfAborted();
    if (!delivered.has(path) || !(await makeDirectoriesFor(copy, path))) continue;
    const target = join(copy, path);
    const there = await lstat(target).catch(() => undefined);
    if (there?.isDirectory()) continue;
    const version = `${mode} ${blobIdOf(bytes)}`;
    if (!there || delivered.get(path) !== version) {
      await rm(target, { force: true });
      await using file = await open(target, "wx", 0o600);
      await file.writeFile(bytes);
      await file.chmod(mode);
      delivered.set(path, version);
      written.push(path);
    }
    placed.add(path);
  }
  updateNotes(copy, { included: [...delivered] });
  exclude(copy, [...placed]);
  return { written, unplaced: files.map(({ path }) => path).filter((path) => !placed.has(path)) };
}

/** Whether the copy has commits that its snapshots leave out, since they have an included file. */
export async function hasCommittedSecrets(
  copy: string,
  repository: CheckpointRepository,
  signal: AbortSignal,
): Promise<boolean> {
  if (readNotes(copy).included.length === 0) return false;
  const { items } = await repository.leftBehind(await repository.snapshot(copy, signal));
  return items.some(isSecretCommit);
}

export function isSecretCommit({ kind, name }: LeftBehind["items"][number]): boolean {
  return kind === "secret-commits" || (kind === "git-state" && name === "secrets");
}

function blobIdOf(bytes: Buffer): string {
  return createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/** False if a link or a file is in the way. */
async function makeDirectoriesFor(copy: string, path: string): Promise<boolean> {
  let directory = copy;
  for (const name of path.split("/").slice(0, -1)) {
    directory = join(directory, name);
    const stats = await lstat(directory).catch(() => undefined);
    if (!stats) await mkdir(directory);
    else if (!stats.isDirectory()) return false;
  }
  return true;
}
