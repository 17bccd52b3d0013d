import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { CheckpointRepository } from "@farhand/checkpoints";
import { shorten } from "@farhand/core/support";
import { fileList, includePath, listFiles } from "@farhand/core/workdirs";

// Two kinds of file decide what a project sends to a worker, and a chat's changes are that worker's word.

/** Only the user says which ignored files come along, so an apply never writes such a file. */
export function isIncludeList(path: string): boolean {
  return posix.basename(path).toLowerCase() === includePath;
}

/**
 * Call it before a merge of the `incoming` paths into `cwd`, and its result afterwards, with the files
 * that the merge added. That gives a warning if git has stopped ignoring files of the user's.
 */
export async function watchIgnored(
  repository: CheckpointRepository,
  cwd: string,
  incoming: string[],
  signal: AbortSignal,
): Promise<(added: string[]) => Promise<string[]>> {
  const rules = incoming.filter((path) => posix.basename(path).toLowerCase() === ".gitignore");
  const topOf = (path: string) =>
    atAndAbove(path).find((above) => existsSync(join(cwd, above, ".git"))) ?? "";
  const ignored = new Set<string>();
  for (const top of new Set(rules.map(topOf)))
    for (const name of await repository.ignored(join(cwd, top), signal))
      ignored.add(posix.join(top, name).replace(/\/$/, ""));

  return async (added) => {
    if (ignored.size === 0) return [];
    const lead = "The chat has changed .gitignore";
    // The merge has been written, so this must not fail it.
    const untracked = await repository.untracked(cwd, signal).catch(() => undefined);
    if (!untracked) return [`${lead}. See \`git status\` for what the project now sends.`];
    const own = new Set(untracked).difference(new Set(added));
    const shown = [...own].filter((path) => atAndAbove(path).some((it) => ignored.has(it)));
    if (shown.length === 0) return [];
    const text = `${lead}, and git no longer ignores these files of yours. Unless you ignore them again, the next sync or new chat sends them: ${listFiles(fileList(shown))}`;
    return [shorten(text, 10_000)];
  };
}

/** The nearest first. */
function atAndAbove(path: string): string[] {
  return path.split("/").map((_, up, names) => names.slice(0, names.length - up).join("/"));
}
