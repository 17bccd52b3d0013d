import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { asLines } from "./run.ts";
import type { UserRepository } from "./user-repository.ts";

/** The path of the user's own attributes file. `setting` is `core.attributesFile`. */
export function globalAttributes({ cwd }: UserRepository, setting: string | undefined): string {
  const expanded = setting?.replace(/^~(?=\/)/, () => homedir());
  if (expanded !== undefined) return resolve(cwd, expanded);
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "attributes");
}

/** The lines of an attributes file that set or unset a filter, with nothing else that they say. */
export function filterRules(text: string): string {
  const lines = text.split("\n").flatMap((line) => {
    const [, pattern, rest = ""] = /^\s*("(?:[^"\\]|\\.)*"|[^#\s]\S*)(.*)/s.exec(line) ?? [];
    const filter = rest.split(/\s+/).findLast((word) => /^([-!]filter|filter=.+)$/.test(word));
    return pattern && filter ? [`${pattern} ${filter}`] : [];
  });
  return asLines(lines);
}
