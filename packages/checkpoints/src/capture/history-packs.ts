import { hash } from "node:crypto";
import { join } from "node:path";
import { FarhandError, hasCode } from "@farhand/core";
import { type Pack, packSchema } from "@farhand/core/workdirs";
import { z } from "zod";
import { allOf } from "../all-of.ts";
import { readJson, replaceIfChanged } from "../disk/files.ts";
import { overLimit } from "../errors.ts";
import { git, gitRecords } from "../git/run.ts";
import { sizeText } from "../limits.ts";
import { type RepositoryView, tipsIn, withBoundary } from "../snapshot/whole-history.ts";
import { idSchema } from "../storage/manifest.ts";
import { isAtHand, type Packing, packObjects } from "./pack-objects.ts";

// A repository's history is a stack of packs. Each has what its tips reach and those below it do
// not. A later capture keeps the stack up to the first pack that has anything no longer reachable.

const layerSchema = z.object({ pack: packSchema, tips: z.array(idSchema) });
type Layer = z.infer<typeof layerSchema>;
/** `tips` is a hash of those that the repository had. */
const noteSchema = z.object({
  tips: z.string(),
  shallow: z.array(idSchema),
  layers: z.array(layerSchema),
});

/** Without a remote, this many of the latest commits are taken to be ones that may yet be amended. */
const recentCommits = 10;

/** A repository, and the file that notes which packs hold its history. */
export interface Source {
  view: RepositoryView;
  notePath: string;
}

const tipsKey = (view: RepositoryView) => hash("sha1", String(tipsIn(view)));

/** Throws if there is history to pack, and the repositories' objects on disk are over the limit. */
export async function checkHistorySize(packing: Packing, sources: Source[]): Promise<void> {
  const { storage, signal } = packing;
  if (sources.every((it) => readJson(it.notePath, noteSchema)?.tips === tipsKey(it.view))) return;
  let bytes = 0;
  for (const commonDir of new Set(sources.map(({ view }) => view.repository.commonDir))) {
    const location = storage.locationOfObjects({ commonDir });
    const counts = await git(location, ["count-objects", "-v"], { signal });
    for (const [, kibibytes] of counts.matchAll(/^size(?:-pack)?: (\d+)$/gm))
      bytes += Number(kibibytes) * 1024;
    allowHistory(packing, commonDir, bytes);
  }
}

export function allowHistory({ storage }: Packing, commonDir: string, bytes: number): void {
  if (bytes <= storage.maxProjectBytes) return;
  throw overLimit(
    `The history in ${commonDir} brings the project's to ${sizeText(bytes)}, and a capture takes at most ${sizeText(storage.maxProjectBytes)}. Run "git gc" there, or send a shallow clone.`,
  );
}

/** The packs that hold all of a repository's history, at most `most` of them, the oldest first. */
export async function packHistory(
  packing: Packing,
  { view, notePath }: Source,
  most: number,
): Promise<Pack[]> {
  const { repository, shallow } = view;
  const note = readJson(notePath, noteSchema);
  const tips = tipsKey(view);
  const earlier = note && String(note.shallow) === String(shallow) ? note.layers : [];
  const reachable = (some: Layer[]) =>
    isReachable(
      packing,
      view,
      some.flatMap((it) => it.tips),
    );
  const isAllReachable = note?.tips === tips || (await reachable(earlier));
  const layers: Layer[] = [];
  for (const layer of earlier) {
    if (!(isAllReachable || (await reachable([layer]))) || !(await isAtHand(packing, layer.pack)))
      break;
    layers.push(layer);
  }
  let groups = await unpackedTips(packing, view, layers);
  if (layers.length + groups.length > most) {
    layers.length = Math.min(layers.length, most > 4 ? 2 : 1);
    groups = await unpackedTips(packing, view, layers);
  }

  const objects = join(repository.commonDir, "objects");
  const added = groups.map(async (group, at): Promise<Layer[]> => {
    const below = [...layers.flatMap((layer) => layer.tips), ...groups.slice(0, at).flat()];
    const input = [
      ...shallow.map((id) => `--shallow ${id}`),
      ...group,
      ...below.map((id) => `^${id}`),
    ];
    const pack = await packObjects(packing, objects, ["--revs"], input);
    return pack ? [{ pack, tips: group }] : [];
  });
  layers.push(...(await allOf(added).catch((error) => explainLack(view, error))).flat());
  replaceIfChanged(notePath, JSON.stringify({ tips, shallow, layers }));
  return layers.map(({ pack }) => pack);
}

/** The tips that `layers` lack, in up to three groups: the less likely to be rewritten, the earlier. */
async function unpackedTips(packing: Packing, view: RepositoryView, layers: Layer[]) {
  const packs = packing.storage.objects.packs(layers.map(({ pack }) => pack.id));
  const shared = view.refs.filter(([name]) => !name.startsWith("refs/heads/")).map(([, id]) => id);
  // Apart from the trunk, git could not keep the deltas that tie old releases to it, and would look for new ones.
  const first = layers.length > 0 ? [] : [...(await trunkOf(packing, view)), ...view.settledTags];
  const groups = [first, shared, tipsIn(view)];
  const seen = new Set<string>();
  const isNew = (id: string) => !seen.has(id) && seen.add(id) && !packs.some((it) => it.has(id));
  return groups.map((tips) => tips.filter(isNew)).filter((tips) => tips.length > 0);
}

/** A commit that has most of the history, and is unlikely to be rewritten. */
async function trunkOf({ storage, signal }: Packing, view: RepositoryView): Promise<string[]> {
  const ids = new Map(view.refs);
  const names = [
    ...view.symbolic.map(([, target]) => target),
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
  ];
  const trunk = names.map((name) => ids.get(name)).find(Boolean);
  if (trunk || !view.history.head) return trunk ? [trunk] : [];
  using location = withBoundary(storage, view.repository, view.shallow);
  const args = [
    "rev-list",
    "--first-parent",
    `--max-count=${recentCommits + 1}`,
    view.history.head,
  ];
  return (await gitRecords(location, args, { signal })).slice(-1);
}

/** Whether the repository's refs still lead to all of `tips`. */
async function isReachable({ storage, signal }: Packing, view: RepositoryView, tips: string[]) {
  const present = tipsIn(view);
  const input = new Set(tips).difference(new Set(present));
  if (input.size === 0) return true;
  using location = withBoundary(storage, view.repository, view.shallow);
  const check = ["cat-file", "--batch-check=%(objecttype)"];
  const types = await gitRecords(location, check, { input, signal });
  if (types.some((type) => type !== "commit")) return false;
  const options = { input: [...input, ...present.map((id) => `^${id}`)], signal };
  return (
    (await gitRecords(location, ["rev-list", "--max-count=1", "--stdin"], options)).length === 0
  );
}

function explainLack({ repository, isPartial }: RepositoryView, error: unknown): never {
  if (!hasCode(error, "runtime_failed")) throw error;
  if (isPartial)
    throw new FarhandError(
      "unsupported",
      `${repository.cwd} is a partial clone that lacks objects of its history, and a copy is a whole repository. Run "git config --unset remote.origin.partialclonefilter" and "git fetch --refetch" there, or send a full or shallow clone.`,
      { cause: error },
    );
  const why = /: (.*)\. Check that/s.exec(error.message)?.[1] ?? error.message;
  throw new FarhandError(
    "runtime_failed",
    `The history of ${repository.cwd} could not be packed: ${why}. Check the free space, and run "git fsck" there.`,
    { cause: error },
  );
}
