import { existsSync } from "node:fs";
import { join } from "node:path";
import { projectAt } from "@farhand/checkpoints";
import type { CaptureRequest, DirectoryInfo } from "@farhand/core/workdirs";
import { isInsideRoots } from "../../roots.ts";
import { copyOf, locateWorkdir, type WorkdirRules } from "../../workdir.ts";
import { chatIdOf, isVacant } from "../destinations.ts";
import type { RunningTurns } from "../running-turns.ts";

/** Describes a directory in the roots or in a copy. Throws `forbidden` for any other. */
export async function inspect(
  { path: asked }: CaptureRequest,
  { rules, turns }: { rules: WorkdirRules; turns: RunningTurns },
  signal: AbortSignal,
): Promise<DirectoryInfo> {
  if (asked === null && rules.roots?.length === 0)
    return { path: null, holds: "absent", activeChats: [] };
  const path = copyOf(asked, rules) ?? (await locateWorkdir(asked, rules.roots));
  const holds = (await isVacant(path)) || "files";
  const active = new Set<string>();
  for (const { key, cwd } of await turns.list())
    if (await isInsideRoots(cwd, [path])) active.add(chatIdOf(key));
  const top = (await projectAt(path, signal).catch(() => undefined))?.root;
  // What lies above the roots is not the source's to know.
  const isShown =
    top && existsSync(join(top, ".git")) && (await isInsideRoots(top, rules.roots ?? [top]));
  const repository = isShown ? top : undefined;
  return { path, holds, repository, activeChats: [...active].slice(0, 100) };
}
