import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";

/** For the commits that tests and their scripted agents make. */
export const git = "git -c user.name=Test -c user.email=test@example.com";

export function sh(cwd: string, command: string): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_OPTIONAL_LOCKS: "0" };
  return execFileSync("sh", ["-ec", command], { cwd, env, encoding: "utf8", stdio: "pipe" });
}

/** Makes a repository with one commit at `path`. */
export function makeOrigin(path: string): string {
  const files = "echo one > a.txt; echo two > b.txt; echo '*.log' > .gitignore";
  sh("/", `git init -q -b main ${path}; cd ${path}; ${files}; git add -A; ${git} commit -qm First`);
  return path;
}

/** All that a user would miss in a directory. It is read without Farhand's own code. */
export interface Contents {
  /** By path, ignored files too: the mode and the bytes, or a link's target. */
  files: Record<string, string>;
  /** The branch, HEAD and the index. */
  checkedOut: string;
  /** The commit of each branch and of each entry of the stash. */
  commits: string[];
}

export function contentsOf(directory: string): Contents {
  const files: Contents["files"] = {};
  const walk = (parent: string) => {
    for (const name of readdirSync(parent).filter((one) => one !== ".git")) {
      const path = join(parent, name);
      const stats = lstatSync(path);
      if (stats.isDirectory()) walk(path);
      else
        files[relative(directory, path)] = stats.isSymbolicLink()
          ? `-> ${readlinkSync(path)}`
          : `${(stats.mode & 0o777).toString(8)} ${readFileSync(path, "latin1")}`;
    }
  };
  if (existsSync(directory)) walk(directory);
  if (!existsSync(join(directory, ".git"))) return { files, checkedOut: "", commits: [] };
  const [checkedOut = "", commits = ""] = sh(
    directory,
    "git rev-parse HEAD --symbolic-full-name HEAD; git ls-files --stage; echo =====; git for-each-ref --format='%(objectname)' refs/heads; git stash list --format=%H",
  ).split("=====\n");
  return { files, checkedOut, commits: commits.split("\n").filter(Boolean) };
}
