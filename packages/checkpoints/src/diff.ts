import { isUtf8 } from "node:buffer";
import type { Changes, FileDiff } from "@farhand/core";
import { ByteReader } from "./byte-reader.ts";
import { gitStream } from "./git.ts";
import { checkpointLimits } from "./limits.ts";
import { toText } from "./paths.ts";
import { modes } from "./trees.ts";
import type { Vault } from "./vault.ts";

const statuses: Record<string, FileDiff["status"]> = { A: "added", D: "deleted", R: "renamed" };
const boundary = "\ndiff --git ";

export interface DiffOptions {
  /** False gives only each file's counts of lines. Text that is not UTF-8 is then not marked `binary`. */
  patches?: boolean;
  signal?: AbortSignal;
}

export async function diff(
  vault: Vault,
  from: string,
  to: string,
  { patches = true, signal }: DiffOptions = {},
): Promise<Changes> {
  const trees = [(await vault.manifest(from)).files, (await vault.manifest(to)).files];
  if (trees[0] === trees[1]) return { files: [], truncated: false };
  const formats = ["--raw", "--numstat", ...(patches ? ["--patch"] : [])];
  const args = ["diff-tree", "-r", "-z", "-M", "-l1000", ...formats, ...trees];
  await using reader = new ByteReader(gitStream(vault.site, args, { signal }));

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
  let truncated = shown.length < listed.length;
  if (!patches) return { files, truncated };

  await reader.until("\0");
  let room = checkpointLimits.diffBytes;
  for (const { file, sections, trailer } of shown) {
    const patch = await readPatch(reader, sections, Math.min(room, checkpointLimits.patchBytes));
    if (file.binary) continue;
    if (!patch) truncated = true;
    else if (isUtf8(patch)) {
      file.patch = patch.toString() + trailer;
      room -= patch.length;
    } else file.binary = true;
  }
  return { files, truncated };
}

/** Takes one file's patch. Nothing, and no memory spent, if it is longer than `limit`. */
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
