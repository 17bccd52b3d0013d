import { existsSync, realpathSync } from "node:fs";
import { chmod, lstat, mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { FarhandError, messageOf } from "@farhand/core";
import type { Project } from "@farhand/core/workdirs";
import { asCopiesDirectory, entersCopies } from "../../copy-paths.ts";
import { isWithin } from "../../roots.ts";
import type { CopyRecord } from "./records.ts";

/** The directory of copies. Each copy has a slot of its own in it, so that it can have its project's name. */
export class Slots {
  /** Its real path. It is made for the first copy. */
  readonly directory: string;

  constructor(directory: string) {
    this.directory = asCopiesDirectory(realPathOf(asCopiesDirectory(directory)));
  }

  /** Throws if the copies would be part of a root. They are none of a root above their marked directory. */
  checkOutside(roots: string[]): void {
    for (const root of roots.map(realPathOf)) {
      if (!isWithin(root, this.directory) || entersCopies(root, this.directory)) continue;
      const message = `The root ${root} holds the copies in ${this.directory}, so one chat could reach another's. Choose another root, or another directory for copies.`;
      throw new FarhandError("invalid_input", message);
    }
  }

  pathOf({ slot, name }: CopyRecord): string {
    return join(this.directory, slot, name);
  }

  /** Leaves the slot there, with no copy in it. */
  async prepare(record: CopyRecord): Promise<void> {
    const slot = join(this.directory, record.slot);
    try {
      await this.remove(record);
      await mkdir(slot, { recursive: true, mode: 0o700 });
      // In a shared directory such as /tmp, another user could have made it.
      const owners = [process.getuid?.(), 0];
      for (const path of [this.directory, dirname(this.directory)]) {
        if (!owners.includes((await stat(path)).uid) && asCopiesDirectory(path) === path)
          throw new Error(`${path} belongs to another user`);
      }
    } catch (cause) {
      const message = `No copy can be made in ${this.directory} (${messageOf(cause)}). Choose another directory for copies: see docs/copies.md.`;
      throw new FarhandError("runtime_failed", message, { cause });
    }
    // Git stops here, and does not take a copy with no repository for a part of one above, such as the home's.
    if (isInRepository(this.directory)) await writeFile(join(slot, ".git"), "gitdir: none\n");
  }

  remove({ slot }: CopyRecord): Promise<void> {
    return removeTree(join(this.directory, slot));
  }
}

/** The last part of the project's path, which may be another system's, as a name that is safe on all. */
export function nameOf({ path }: Project): string {
  const last = path.split(/[/\\]/).findLast((part) => part !== "") ?? "";
  const name = last
    .replace(/[^\p{L}\p{M}\p{N}_.@+-]+/gu, "-")
    .slice(0, 60)
    .toWellFormed()
    .replace(/^[.-]+|\.+$/g, "");
  return name === "" || /^(con|prn|aux|nul|(com|lpt)\d)(\.|$)/i.test(name) ? "project" : name;
}

/** What all below `path` takes of the disk. A file with several names, as from pnpm's store, counts by its share. */
export async function diskUse(path: string, signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  const names = await readdir(path).catch(() => []);
  const all = await Promise.all(names.map((name) => lstat(join(path, name)).catch(() => {})));
  let bytes = 0;
  for (const [at, stats] of all.entries()) {
    if (!stats) continue;
    const own = stats.blocks * 512 || stats.size;
    bytes += stats.isDirectory()
      ? own + (await diskUse(join(path, names[at] ?? ""), signal))
      : own / (stats.nlink || 1);
  }
  return Math.ceil(bytes);
}

/** Also removes read-only directories, such as those of Go's module cache. */
async function removeTree(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => makeWritable(path).then(remove));
}

async function makeWritable(directory: string): Promise<void> {
  await chmod(directory, 0o700).catch(() => {});
  for (const entry of await readdir(directory, { withFileTypes: true }).catch(() => []))
    if (entry.isDirectory()) await makeWritable(join(directory, entry.name));
}

function isInRepository(directory: string): boolean {
  const parent = dirname(directory);
  return existsSync(join(directory, ".git")) || (parent !== directory && isInRepository(parent));
}

function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
  }
}
