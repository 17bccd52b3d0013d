import { existsSync, lstatSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { need } from "./doubt.ts";
import type { Inspection } from "./inspection.ts";
import { fieldsOf, runGit } from "./run-git.ts";

export interface Repository {
  /** The top of its work tree, which may lie above the chat's directory. */
  top: string;
  /** Each as `key=value`, from the user's files and the repository's. */
  settings: string[];
}

/** Settings by which a command that only looks would start a program, or quote another file. */
const startsProgram =
  /^(core\.fsmonitor=(?!(true|false|)$)|diff\.(external|orderfile)=|diff\..*\.(command|textconv)=|filter\..*\.(clean|process)=|gpg\.(.*\.)?program=|mailmap\.file=|core\.alternaterefscommand=|hook\.)/s;
/** What Git LFS and git-crypt set. Neither runs anything of the repository's choosing. */
const knownFilter =
  /^(filter|diff)\.[\w-]+\.\w+=(git-lfs (clean -- %f|filter-process)|"git-crypt" (clean|diff))$/;
/** A partial clone fetches what it lacks, by these. */
const startsTransport =
  /^(core\.(sshcommand|gitproxy|askpass)|credential\..*|remote\..*\.(uploadpack|vcs)|protocol\..*)=/s;
const isPartial = /^(remote\..*\.promisor|extensions\.partialclone)=/s;
const mostSubmodules = 30;

/**
 * The repository that git would use, if any. Throws if it would run a program of that repository's
 * choosing. The programs in the user's own settings are the user's choice.
 */
export async function openRepository(at: Inspection): Promise<Repository | undefined> {
  if (!mayBeInRepository(at.directory)) return undefined;
  const where = ["--show-toplevel", "--git-dir", "--git-common-dir", "--git-path"];
  const [paths, listed] = await Promise.all([
    runGit(at, ["rev-parse", ...where, "hooks/post-index-change"]),
    runGit(at, ["config", "--list", "--show-scope", "-z"]).then(fieldsOf),
  ]);
  const lines = paths.split("\n").slice(0, -1);
  need(lines.length === 4, "the repository's path has a line break");
  const [top = "", gitDirectory, common, hook = ""] = lines.map((line) =>
    resolve(at.directory, line),
  );
  const all = listed.map((field) => field.replace("\n", "="));
  const settings = all.filter((_, index) => index % 2 === 1);
  const own = settings.filter((_, index) => /^(local|worktree)$/.test(all[index * 2] ?? ""));
  const sets = (pattern: RegExp) => own.some((one) => pattern.test(one) && !knownFilter.test(one));

  const fetches = sets(isPartial) && sets(startsTransport);
  need(!sets(startsProgram) && !fetches && !existsSync(hook), "the repository would run a program");
  // A linked work tree and a submodule keep their history elsewhere. Any other `.git` file may name any repository.
  const isOwn =
    gitDirectory === join(top, ".git") || gitDirectory !== common || sets(/^core\.worktree=/);
  need(isOwn, "its history is another directory's");
  need(!lstatSync(join(top, ".git")).isSymbolicLink(), "its history is another directory's");
  return { top, settings };
}

/** A bare repository counts too, and git then refuses to name its work tree. */
function mayBeInRepository(directory: string): boolean {
  if ([".git", "HEAD"].some((name) => existsSync(join(directory, name)))) return true;
  return dirname(directory) !== directory && mayBeInRepository(dirname(directory));
}

/** To compare the work tree, git runs itself in each submodule, with that one's settings. */
export async function checkSubmodules(
  { top }: Repository,
  at: Inspection,
  seen = new Set<string>(),
) {
  const entries = fieldsOf(await runGit(at.in(top), ["ls-files", "--stage", "-z"]));
  for (const entry of entries.filter((one) => one.startsWith("160000"))) {
    const directory = join(top, entry.slice(entry.indexOf("\t") + 1));
    need(!directory.includes("\uFFFD"), "a submodule's name is not UTF-8");
    if (!existsSync(join(directory, ".git"))) continue;
    need(
      !seen.has(directory) && seen.add(directory).size <= mostSubmodules,
      "it has too many submodules",
    );
    const inner = await openRepository(at.in(directory));
    if (inner) await checkSubmodules(inner, at, seen);
  }
}
