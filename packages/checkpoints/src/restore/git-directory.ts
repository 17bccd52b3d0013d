import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readText, replaceFile, replaceIfChanged } from "../disk/files.ts";
import { carriedAttributes, filterRules } from "../git/attributes.ts";
import { addSettings, type Setting } from "../git/config.ts";
import { asLines } from "../git/run.ts";
import { type UserRepository, userRepository } from "../git/user-repository.ts";
import type { History } from "../storage/manifest.ts";

// The small files of a git directory, which a restore writes without starting git.

/** Where to build a new repository before it is renamed to `.git`. */
export interface GitDraft {
  name: string;
  mode: number;
  /** An index of the files that git has just checked out. */
  index?: string | undefined;
}

const freshConfig = `[core]
\trepositoryformatversion = 0
\tfilemode = ${process.platform !== "win32"}
\tbare = false
\tlogallrefupdates = true
`;

/** An empty repository for the files in `root`, with no hooks or other templates. */
export function createRepository(root: string, draft: GitDraft, history: History): UserRepository {
  const gitDir = join(root, draft.name);
  rmSync(gitDir, { recursive: true, force: true });
  mkdirSync(gitDir, draft.mode);
  for (const name of ["objects/pack", "refs/heads", "info"])
    mkdirSync(join(gitDir, name), { recursive: true });
  replaceFile(join(gitDir, "HEAD"), `ref: ${history.branch ?? "refs/heads/main"}\n`);
  replaceFile(join(gitDir, "config"), freshConfig);
  replaceFile(join(gitDir, "info", "exclude"), history.exclude);
  return userRepository(root, gitDir);
}

export function writeMerge({ gitDir }: UserRepository, from: History | undefined, to: History) {
  if (to.merge) {
    replaceFile(join(gitDir, "MERGE_MSG"), to.merge.message);
    replaceFile(join(gitDir, "MERGE_HEAD"), asLines(to.merge.heads));
  } else if (from?.merge) {
    for (const name of ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE"])
      rmSync(join(gitDir, name), { force: true });
  }
}

/** Changes only the keys in which the two differ, so that any other setting stays. */
function replaceSettings(commonDir: string, from: Setting[], to: Setting[]): void {
  const byKey = (settings: Setting[]) => Map.groupBy(settings, ([key]) => key);
  const [before, after] = [byKey(from), byKey(to)];
  const keys = [...before.keys(), ...after.keys()];
  const changed = new Set(keys.filter((key) => String(before.get(key)) !== String(after.get(key))));
  if (changed.size === 0) return;
  // Both git and `addSettings` write each header and each setting on a line of its own.
  const path = join(commonDir, "config");
  const sections = readText(path)
    .split(/^(?=\[)/m)
    .map((text) => {
      const [header = "", ...lines] = text.split(/(?<=\n)/);
      const section = header.replace(
        /^\[([\w.-]+)(?: "(.*)")?\]\s*$/,
        (_, name: string, sub?: string) =>
          sub === undefined ? name.toLowerCase() : `${name.toLowerCase()}.${sub}`,
      );
      const keyOf = (line: string) => `${section}.${/[\w-]+/.exec(line)?.[0].toLowerCase()}`;
      const kept = lines.filter((line) => !changed.has(keyOf(line)));
      return kept.length < lines.length && !kept.join("").trim() ? "" : header + kept.join("");
    });
  replaceFile(path, sections.join(""));
  addSettings(
    commonDir,
    to.filter(([key]) => changed.has(key)),
  );
}

/** For a repository of Farhand's own, whose carried settings and rules are the checkpoint's. `from` is undefined if it is new. */
export function followSettings(
  { commonDir }: UserRepository,
  from: History | undefined,
  to: History,
) {
  replaceSettings(commonDir, from ? settingsOf(from) : [], settingsOf(to));
  mkdirSync(join(commonDir, "info"), { recursive: true });
  if (from?.exclude !== to.exclude) replaceFile(join(commonDir, "info", "exclude"), to.exclude);
  const { user = "", own = "" } = to.lineEndings ?? {};
  replaceIfChanged(join(commonDir, carriedAttributes), user);
  const attributes = join(commonDir, "info", "attributes");
  if (own !== (from?.lineEndings?.own ?? ""))
    replaceFile(attributes, own + filterRules(readText(attributes)));
}

function settingsOf({ config, lineEndings }: History): Setting[] {
  return lineEndings?.user
    ? [...config, ["core.attributesfile", `.git/${carriedAttributes}`]]
    : config;
}
