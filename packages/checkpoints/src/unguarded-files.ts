import { readFilterSettings } from "./git-config.ts";
import { asLines, git } from "./git.ts";
import { asLabel } from "./left-behind.ts";
import { placeOf } from "./listing.ts";
import type { Pace } from "./pace.ts";
import { toText } from "./paths.ts";
import { FarhandError } from "@farhand/core";

/**
 * For a checkpoint with no git state, whose sender had `filters`. Throws if the repository around
 * `root` would commit one of `paths` without its filter. That repository is not the checkpoint's to
 * change, so it cannot be given a stand-in.
 */
export async function refuseUnguarded(
  root: string,
  filters: string[],
  paths: string[],
  { signal }: Pace,
): Promise<void> {
  const { repository } = await placeOf(root, signal);
  if (!repository || paths.length === 0) return;
  const { commands } = await readFilterSettings(repository, signal);
  const lacking = new Set(filters).difference(commands);
  if (lacking.size === 0) return;
  const input = asLines(paths, "\0");
  const output = await git(
    { ...repository, cwd: root },
    ["check-attr", "-z", "--stdin", "filter"],
    { input, signal },
  );
  for (const [, path = "", name = ""] of toText(output).matchAll(
    /([^\0]*)\0filter\0([^\0]*)\0/gy,
  )) {
    if (!lacking.has(name)) continue;
    throw new FarhandError(
      "conflict",
      `Nothing was restored in ${root}: ${asLabel(path)} needs the git filter ${asLabel(name)}, which this clone lacks, so it would be committed unfiltered. Set the filter up there, or use a directory outside the clone.`,
    );
  }
}
