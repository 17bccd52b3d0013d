import { damaged } from "../errors.ts";
import type { Objects } from "../git/objects.ts";
import { isRefName } from "../git/refs.ts";
import { asLines } from "../git/run.ts";
import { checkpointLimits } from "../limits.ts";

// A whole repository may have thousands of refs. They are kept out of the manifest, in a blob each
// for branches, remote branches and tags, so that a list travels again only when it has changed.

export type NamedId = [name: string, id: string];

/** Returns the ids of the blobs. */
export function writeRefLists(objects: Objects, refs: NamedId[]): Promise<string[]> {
  const kinds = Map.groupBy(refs, ([name]) => name.split("/", 2)[1]);
  return Promise.all(
    Array.from(kinds.values(), (kind) =>
      objects.write("blob", Buffer.from(asLines(kind.map(([name, id]) => `${id} ${name}`)))),
    ),
  );
}

export async function readRefLists(objects: Objects, blobs: string[]): Promise<NamedId[]> {
  const refs = new Map<string, string>();
  for (const blob of blobs) {
    if (objects.sizeOf(blob, "blob") > checkpointLimits.pathBytes)
      throw damaged("its list of refs is too large");
    for (const [line] of String(await objects.body(blob, "blob")).matchAll(/[^\n]+/g)) {
      const [, id, name = ""] = /^([0-9a-f]{40}) (.{1,1000})$/s.exec(line) ?? [];
      if (!id || !isRefName(name) || refs.has(name)) throw damaged("its list of refs is not valid");
      if (refs.set(name, id).size > checkpointLimits.refs) throw damaged("it has too many refs");
    }
  }
  return [...refs];
}
