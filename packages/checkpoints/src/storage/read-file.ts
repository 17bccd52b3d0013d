import { posix } from "node:path";
import { FarhandError } from "@farhand/core";
import { below, parentOf, toBytes } from "../disk/paths.ts";
import { type Entry, modes, TreeReader } from "../git/trees.ts";
import type { CheckpointStorage } from "./storage.ts";

export interface ReadOptions {
  /** Follows symlinks, as far as they stay within the checkpoint. */
  follow?: boolean;
}

/** As on Linux. */
const maxLinks = 40;

export async function* readFile(
  storage: CheckpointStorage,
  id: string,
  path: string,
  signal?: AbortSignal,
  { follow }: ReadOptions = {},
) {
  const { files } = await storage.manifest(id);
  const wanted = toBytes(posix.normalize(path));
  const entry = await (follow
    ? resolve(storage, files, wanted)
    : new TreeReader(storage.objects).find(files, wanted));
  if (!entry || entry.mode === modes.tree) {
    throw new FarhandError(
      "not_found",
      `The checkpoint has no file ${path}. Give the path of a file that is not ignored, relative to the working directory.`,
    );
  }
  for await (const slice of storage.objects.stream(entry.id)) {
    signal?.throwIfAborted();
    yield slice;
  }
}

/** What `path` leads to. Undefined if that is outside the tree, or if the links go round. */
async function resolve(
  { objects }: CheckpointStorage,
  tree: string,
  path: string,
): Promise<Entry | undefined> {
  if (path.startsWith("/")) return undefined;
  const trees = new TreeReader(objects);
  const names = path.split("/");
  let [at, links] = ["", 0];
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (at === "") return undefined;
      at = parentOf(at);
      continue;
    }
    const entry = await trees.find(tree, below(at, name));
    if (entry?.mode === modes.tree) at = below(at, name);
    else if (entry?.mode !== modes.symlink) return names.length === 0 ? entry : undefined;
    else {
      const target = (await objects.body(entry.id, "blob")).toString("latin1");
      if (++links > maxLinks || target.startsWith("/")) return undefined;
      names.unshift(...target.split("/"));
    }
  }
  return undefined;
}
