import { posix } from "node:path";
import { FarhandError } from "@farhand/core";
import { slicesOf } from "./objects.ts";
import { toBytes } from "./paths.ts";
import { modes, TreeReader } from "./trees.ts";
import type { Vault } from "./vault.ts";

export async function* readFile(vault: Vault, id: string, path: string, signal?: AbortSignal) {
  const { files } = await vault.manifest(id);
  const entry = await new TreeReader(vault.objects).find(files, toBytes(posix.normalize(path)));
  if (!entry || entry.mode === modes.tree) {
    throw new FarhandError(
      "not_found",
      `The checkpoint has no file ${path}. Give the path of a file that is not ignored, relative to the working directory.`,
    );
  }
  const content = await vault.objects.body(entry.id, "blob");
  for (const slice of slicesOf(content)) {
    signal?.throwIfAborted();
    yield slice;
  }
}
