import { isUtf8 } from "node:buffer";
import type { FileDiff } from "@farhand/core";
import type { Changes } from "@farhand/core/workdirs";
import { toText } from "../disk/paths.ts";
import { ByteReader } from "../git/byte-reader.ts";
import { gitStream } from "../git/run.ts";
import { byPath, differences, flatten, modes, removedIn, TreeWriter } from "../git/trees.ts";
import { checkpointLimits } from "../limits.ts";
import { Pace } from "../pace.ts";
import { hiddenFrom } from "../storage/hidden-files.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { asBinaryPatch } from "./binary-patch.ts";

const statuses: Record<string, FileDiff["status"]> = { A: "added", D: "deleted", R: "renamed" };
const boundary = "\ndiff --git ";

export interface DiffOptions {
  /** False gives only each file's counts of lines. Text that is not UTF-8 is then not marked `binary`. */
  patches?: boolean;
  /** Gives `binary` files a patch too, so that the joined patches make one tree of the other. */
  binary?: boolean;
  signal?: AbortSignal;
}

export async function diff(
  storage: CheckpointStorage,
  from: string,
  to: string,
  options: DiffOptions = {},
): Promise<Changes> {
  const pace = new Pace(options.signal);
  const [before, after] = [await storage.manifest(from), await storage.manifest(to)];
  const lacking = removedIn(await differences(storage.objects, before.files, after.files, pace));
  const hidden = await hiddenFrom(storage, after, lacking, pace);
  if (hidden.size === 0) return compare(storage, [before.files, after.files], options, pace);

  // The hidden files are taken out beforehand, or git might show one as renamed.
  const rest = [...(await flatten(storage.objects, before.files, pace)).values()]
    .filter(({ path }) => !hidden.has(path))
    .sort(byPath);
  const base = await new TreeWriter(storage.objects).write(rest, pace);
  return {
    ...(await compare(storage, [base, after.files], options, pace)),
    hidden: [...hidden].map(([path, why]) => ({ path: toText(path), why })).sort(byPath),
  };
}

async function compare(
  storage: CheckpointStorage,
  trees: [string, string],
  { patches = true, binary = false, signal }: DiffOptions,
  pace: Pace,
): Promise<Changes> {
  if (trees[0] === trees[1]) return { files: [], truncated: false };
  const formats = ["--raw", "--numstat"];
  if (patches) formats.push("--patch", ...(binary ? ["--binary", "--full-index"] : []));
  const args = ["diff-tree", "-r", "-z", "-M", "-l1000", ...formats, ...trees];
  await using reader = new ByteReader(gitStream(storage.location, args, { signal }));

  const listed: { file: FileDiff; sections: number; trailer: string }[] = [];
  while ((await reader.peek(1)).toString("latin1", 0, 1) === ":") {
    const [, mode, id, , change = ""] = (await reader.until("\0")).split(" ");
    const letter = change.charAt(0);
    const earlier = letter === "R" ? { from: toText(await reader.until("\0")) } : {};
    const path = toText(await reader.until("\0"));
    const status = statuses[letter] ?? "changed";
    const file = { path, ...earlier, status, additions: 0, deletions: 0, binary: false };
    // Without its mode, `git apply` refuses to put a directory where a renamed symlink was.
    const trailer =
      change === "R100" && mode === modes.symlink ? `index ${id}..${id} ${mode}\n` : "";
    // A file that became a symlink, or the reverse, is shown as a deletion and an addition.
    listed.push({ file, sections: letter === "T" ? 2 : 1, trailer });
  }
  if (listed.length === 0) return { files: [], truncated: false };
  for (const { file } of listed) {
    const [additions, deletions] = (await reader.until("\0")).split("\t");
    if (file.status === "renamed") for (let paths = 2; paths > 0; paths--) await reader.until("\0");
    if (additions === "-") file.binary = true;
    else Object.assign(file, { additions: Number(additions), deletions: Number(deletions) });
  }

  const shown = listed.slice(0, checkpointLimits.diffFiles);
  const files = shown.map(({ file }) => file);
  const omitted: string[] = [];
  if (patches) {
    await reader.until("\0");
    let room = binary ? checkpointLimits.binaryDiffBytes : checkpointLimits.diffBytes;
    for (const { file, sections, trailer } of shown) {
      const limit = binary ? room : Math.min(room, checkpointLimits.patchBytes);
      let patch: Buffer | undefined = await readPatch(reader, sections, limit);
      if (patch && !isUtf8(patch)) {
        file.binary = true;
        if (binary) patch = await asBinaryPatch(storage.objects, patch, pace);
      }
      if (file.binary && !binary) continue;
      if (!patch || patch.length > limit) omitted.push(file.path);
      else {
        file.patch = patch.toString() + trailer;
        room -= patch.length;
      }
    }
  }
  const unlisted = listed.slice(shown.length).map(({ file }) => file.path);
  if (omitted.length + unlisted.length === 0) return { files, truncated: false };
  return { files, truncated: true, omitted: omitted.concat(unlisted) };
}

/** Takes one file's patch. Undefined, with no memory spent, if it is longer than `limit`. */
async function readPatch(reader: ByteReader, sections: number, limit: number) {
  const parts: Buffer[] = [];
  const start = reader.position;
  while (sections > 0) {
    const held = await reader.peek(2 * boundary.length);
    const at = held.indexOf(boundary);
    const last = held.length < 2 * boundary.length;
    const part = await reader.take(at >= 0 ? at + 1 : held.length - (last ? 0 : boundary.length));
    if (reader.position - start <= limit) parts.push(part);
    if (at >= 0 || last) sections--;
  }
  return reader.position - start <= limit ? Buffer.concat(parts) : undefined;
}
