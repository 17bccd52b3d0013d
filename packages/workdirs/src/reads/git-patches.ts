import { lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { isWithin } from "../roots.ts";
import { need } from "./doubt.ts";
import type { Repository } from "./git-repository.ts";
import type { Inspection } from "./inspection.ts";
import { type Grammar, type Invocation, namesOf, readOptions } from "./options.ts";
import { fieldsOf, runGit } from "./run-git.ts";
import { kindByName } from "./secrets.ts";
import type { Argument } from "./shell-globs.ts";

const summaries =
  "--stat --shortstat --numstat --name-only --name-status --summary -s --no-patch --quiet";
/** With one of these, the output tells of what files hold. */
const patches = "-puUSG --patch --unified --word-diff --color-words --check";
/** These change how commits and changes are shown, but not which. */
const display = `${summaries} -puUz --patch --unified --word-diff --color-words --check --oneline --graph
  --format --pretty --color --no-color --decorate --no-decorate --abbrev-commit --exit-code -wb
  --ignore-all-space --ignore-space-change`;

export const historyGrammar: Grammar = {
  flags: `--shortstat --numstat --name-only --name-status --summary -spuzwbiE --no-patch --quiet --patch
    --check --oneline --graph --no-color --no-decorate --abbrev-commit --exit-code --ignore-all-space
    --ignore-space-change --cached --staged --merge-base --no-ext-diff --no-textconv --no-renames
    --all --reverse --first-parent --merges --no-merges --follow --left-right --topo-order --date-order
    --count`,
  valued:
    "-nSG --max-count --skip --since --after --until --before --author --committer --grep --date",
  optional: `-UM --unified --stat --format --pretty --color --decorate --word-diff --color-words
    --diff-filter --find-renames --abbrev --branches --tags --remotes`,
  counts: true,
  anyOrder: true,
};

/** `git diff`, `git show` and `git log`. Git is asked which files the same command would show. */
export async function checkPatches(
  command: "diff" | "show" | "log",
  args: Argument[],
  repository: Repository,
  at: Inspection,
): Promise<void> {
  const call = readOptions(args, historyGrammar);
  const operands = call.operands.map(({ text }) => text);
  const revisions = operands.slice(0, call.beforeDashes);
  for (const operand of operands) {
    // Given a path outside its work tree, `git diff` compares any two files.
    need(isWithin(repository.top, resolve(at.directory, operand)), `${operand} is outside`);
    await at.locate(operand);
  }
  if (command === "show" && revisions.length > 0 && revisions.every((one) => one.includes(":"))) {
    for (const revision of revisions) await checkFileAt(revision, repository, at);
    return;
  }
  await refuseBareObjects(revisions, at);
  if (!call.has(patches) && (command === "log" || call.has(summaries))) return;

  const { settings } = repository;
  const hidesFiles = /^diff\.(submodule=diff|relative=true)/i;
  need(!settings.some((one) => hidesFiles.test(one)), "its files cannot be listed beforehand");
  need(!call.operands.some(({ matched }) => matched), "its paths are not certain");
  for (const path of await filesShown(command, call, at))
    await checkShown(join(repository.top, path), at);
}

/** `REVISION:PATH` */
async function checkFileAt(name: string, { top }: Repository, at: Inspection): Promise<void> {
  const [, path] = /^(?:[\w./~^-]*|:\d):(?!\/|\d:)([^:]+)$/.exec(name) ?? [];
  need(path, `${name} is not a plain revision and path`);
  // The tree of a directory would give its files other paths.
  await refuseBareObjects([name.slice(0, name.indexOf(":"))], at);
  await checkShown(resolve(/^\.\.?\//.test(path) ? at.directory : top, path), at);
}

/** A blob or a tree that is named by its id has no path to judge it by. */
async function refuseBareObjects(revisions: string[], at: Inspection): Promise<void> {
  need(!revisions.some((one) => /[:\n]/.test(one)), "it names an object by its path");
  const names = revisions.flatMap((one) => one.replace(/^\^|\^[!@-]\d*$/g, "").split(/\.{2,3}/));
  const asked = names.filter(Boolean).map((name) => `${name}^{}\n`);
  if (asked.length === 0) return;
  const types = await runGit(at, ["cat-file", "--batch-check=%(objecttype)"], asked.join(""));
  need(!/^(blob|tree)$| ambiguous$/m.test(types), "it names an object that is no commit");
}

async function filesShown(command: string, call: Invocation, at: Inspection): Promise<Set<string>> {
  const dropped = namesOf(display);
  const options = call.options
    .filter(({ name }) => !dropped.includes(name))
    .flatMap(({ name, value }) => {
      if (value === undefined) return name;
      if (name.startsWith("--")) return `${name}=${value}`;
      return value === "" ? [name, value] : name + value;
    });
  const operands = call.operands.map(({ text }) => text);
  if (call.beforeDashes !== undefined) operands.splice(call.beforeDashes, 0, "--");
  const listing = ["--name-status", "-z", "--no-ext-diff", "--no-textconv"];
  if (command !== "diff") listing.push("--format=", "--no-show-signature");
  const fields = fieldsOf(await runGit(at, [command, ...listing, ...options, ...operands]));

  const paths = new Set<string>();
  for (let index = 0; index < fields.length;) {
    const status = fields[index++]?.trim() ?? "";
    if (status === "") continue;
    need(/^([A-Z]+|[RC]\d+)$/.test(status), "git's list of files is not understood");
    for (let count = /\d/.test(status) ? 2 : 1; count > 0; count--)
      paths.add(fields[index++] ?? "");
  }
  return paths;
}

/** Git shows a link's target and not what that holds, so no link is followed here. */
async function checkShown(path: string, at: Inspection): Promise<void> {
  await at.pace();
  need(isWithin(at.top, path), `${path} is outside`);
  const isFile = lstatSync(path, { throwIfNoEntry: false })?.isFile();
  const secret = isFile ? await at.secrecyOf(path) : kindByName(path.slice(at.top.length));
  need(!secret, `${path} may hold a secret`);
}
