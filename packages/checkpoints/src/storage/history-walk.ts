import { damaged } from "../errors.ts";
import type { Objects } from "../git/objects.ts";
import type { PackFile } from "../git/pack-file.ts";
import { checkpointLimits } from "../limits.ts";
import type { Pace } from "../pace.ts";
import { type History, type Tips, tipsOf } from "./manifest.ts";
import type { NamedId } from "./ref-lists.ts";

/** What the walk needs of a storage. */
interface HistorySource {
  objects: Objects;
  packsOf(history: Pick<History, "whole">): PackFile[];
  refsOf(history: Pick<History, "refs" | "whole">): Promise<NamedId[]>;
  commit(id: string): Promise<{ tree: string; parents: string[] }>;
}

/** What a history has outside its packs, not counting what is below its trees. */
export interface HistoryObjects {
  commits: Map<string, { tree: string; parents: string[] }>;
  /** Those of the commits, and any that a tag names. */
  trees: string[];
  /** Annotated tags, and any blob that a tag names. */
  others: string[];
}

/** Throws if one of them is missing or malformed. */
export async function walkHistory(
  storage: HistorySource,
  history: Tips & Pick<History, "shallow" | "whole">,
  pace: Pace,
): Promise<HistoryObjects> {
  const { objects } = storage;
  const packs = storage.packsOf(history);
  const isNew = (id: string) => !packs.some((pack) => pack.has(id));
  const found: HistoryObjects = { commits: new Map(), trees: [], others: [] };

  const tips = tipsOf(history);
  const named = new Set<string>();
  for (const [name, id] of await storage.refsOf({ refs: [], whole: history.whole })) {
    if (name.startsWith("refs/heads/")) tips.push(id);
    else if (isNew(id)) named.add(id);
  }
  for (const id of named) {
    if (pace.due) await pace.rest();
    if (named.size > 2 * checkpointLimits.refs) throw damaged("it has too many tags");
    const { type } = objects.headerOf(id);
    ({ commit: tips, tree: found.trees, tag: found.others, blob: found.others })[type].push(id);
    if (type !== "tag") continue;
    const text = (await objects.body(id, type)).toString("latin1", 0, 48);
    const target = /^object ([0-9a-f]{40})\n/.exec(text)?.[1];
    if (!target) throw damaged(`tag ${id} is malformed`);
    if (isNew(target)) named.add(target);
  }

  const shallow = new Set(history.shallow);
  const wanted = new Set(tips);
  for (const id of wanted) {
    if (pace.due) await pace.rest();
    if (!isNew(id)) continue;
    const commit = await storage.commit(id);
    if (found.commits.set(id, commit).size > checkpointLimits.commits)
      throw damaged("it has too many commits");
    found.trees.push(commit.tree);
    if (!shallow.has(id)) for (const parent of commit.parents) wanted.add(parent);
  }
  return found;
}
