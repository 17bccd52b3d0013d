import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { asLines } from "./run.ts";
import type { UserRepository } from "./user-repository.ts";

/** A path in a setting, as git reads it. */
export function userPath({ cwd }: UserRepository, setting: string): string {
  return resolve(
    cwd,
    setting.replace(/^~(?=\/)/, () => homedir()),
  );
}

/** The path of the user's own file of such rules. `setting` is `core.attributesFile` or `core.excludesFile`. */
export function userFile(
  repository: UserRepository,
  kind: "attributes" | "ignore",
  setting: string | undefined,
): string {
  if (setting !== undefined) return userPath(repository, setting);
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", kind);
}

/** In a copy's git directory: the line-ending rules of the user's own attributes file. */
export const carriedAttributes = "info/user-attributes";

/** The lines of an attributes file, each with only the words that `pick` keeps of it. */
function rulesWith(text: string, pick: (words: string[]) => string[]): string {
  const lines = text.split("\n").flatMap((line) => {
    const [, pattern, rest = ""] = /^\s*("(?:[^"\\]|\\.)*"|[^#\s]\S*)(.*)/s.exec(line) ?? [];
    const words = pick(rest.split(/\s+/));
    return pattern && words.length > 0 ? [[pattern, ...words].join(" ")] : [];
  });
  return asLines(lines);
}

/** The lines of an attributes file that set or unset a filter, with nothing else that they say. */
export function filterRules(text: string): string {
  const isFilter = (word: string) => /^([-!]filter|filter=.+)$/.test(word);
  return rulesWith(text, (words) => words.filter(isFilter).slice(-1));
}

/** The same for line endings. No such rule can name a program. */
export function lineEndingRules(text: string): string {
  const isWanted = (word: string) => /^([-!]?(text|eol|binary)|text=auto|eol=(cr)?lf)$/.test(word);
  return rulesWith(text, (words) => words.filter(isWanted));
}
