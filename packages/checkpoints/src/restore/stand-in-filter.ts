import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText, replaceFile } from "../disk/files.ts";
import { filterRules } from "../git/attributes.ts";
import { addSettings, readFilterSettings, type Setting } from "../git/config.ts";
import { Objects } from "../git/objects.ts";
import { asLines, records } from "../git/run.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { type Forms, formsIn } from "../storage/filtered-forms.ts";
import type { RepositoryState } from "../storage/manifest.ts";
import type { RestoreJob } from "./job.ts";

const directoryName = "farhand-filter";

// Git has to be given a filter, or it would store the working form: git-crypt's plaintext. One that
// always failed would also fail `git status`, `git diff` and `git checkout`. So this one knows the
// pairs of forms that came with the files, and never gives git any other working form.
const script = String.raw`# Farhand's stand-in for a git filter that this machine lacks. Usage: run clean|smudge PATH
# Each line of "pairs" has the ids of a file's stored form and of its working form.
here=$(dirname "$0")
id=$(git hash-object --stdin --no-filters) || exit

if [ "$1" = smudge ]; then
  working=$(sed -n "s/^$id //p" "$here/pairs" | tail -n 1)
  [ -n "$working" ] || exec git cat-file blob "$id"
  GIT_OBJECT_DIRECTORY=$here/objects exec git cat-file blob "$working"
fi

staged=$(git rev-parse -q --verify ":0:$2")
if [ "$id" = "$staged" ] || grep -q "^$staged $id" "$here/pairs"; then
  exec git cat-file blob "$staged"
fi
stored=$(sed -n "s/ $id\$//p" "$here/pairs" | tail -n 1)
[ -z "$stored" ] || exec git cat-file blob "$stored"

why="This file is new or edited, and this machine lacks its git filter. Leave it unstaged, and commit it where the filter is set up."
# Git holds the lock when it stages. Without the lock it is only comparing, and may have any text.
if [ -e "$(git rev-parse --git-path index).lock" ]; then
  printf '%s: %s\n' "$2" "$why" >&2
  exit 1
fi
echo "$why"
`;

function commandFor(direction: "clean" | "smudge"): string {
  return `sh "$(git rev-parse --git-common-dir)/${directoryName}/run" ${direction} %f`;
}

/** The names of the filters that have a command other than the stand-in's. */
export function realFilters(commands: Map<string, string[]>): Set<string> {
  const isReal = (command: string) => command !== commandFor("clean");
  return new Set(commands.keys().filter((name) => commands.get(name)?.some(isReal)));
}

/**
 * Sets up the stand-in for each filter of `state` that this machine lacks. If there is any, it returns
 * the forms that the stand-in knows. Only the names, patterns and ids come from the checkpoint.
 */
export async function standInFor(
  { storage, pace }: RestoreJob,
  repository: UserRepository,
  state: RepositoryState,
) {
  const { filters } = state;
  if (!filters) return undefined;
  const { commonDir } = repository;
  const { commands } = await readFilterSettings(repository, pace.signal);
  const lacking = [...new Set(filters.names).difference(realFilters(commands))];
  if (lacking.length === 0) return undefined;

  const forms = await formsIn(storage, state, pace);
  const directory = join(commonDir, directoryName);
  mkdirSync(join(directory, "objects"), { recursive: true, mode: 0o700 });
  const objects = new Objects(join(directory, "objects"));
  const working = forms
    .values()
    .flatMap((each) => (objects.has(each.working) ? [] : [each.working]));
  await storage.objects.copyTo(objects, new Set(working), pace);
  addLines(join(directory, "pairs"), pairsOf(forms));
  replaceFile(join(directory, "run"), script);

  const settings = lacking
    .filter((name) => !commands.has(name))
    .flatMap((name): Setting[] => [
      [`filter.${name}.clean`, commandFor("clean")],
      [`filter.${name}.smudge`, commandFor("smudge")],
      [`filter.${name}.required`, "true"],
    ]);
  addSettings(commonDir, settings);
  // A rule that turned a filter off, or another one on, could undo what the user has set up here.
  addFilterRules(repository, filters.attributes, lacking);
  return { forms, isComplete: true };
}

/** Adds to `info/attributes` those rules of `attributes` that assign one of the filters `names`. */
export function addFilterRules({ commonDir }: UserRepository, attributes: string, names: string[]) {
  const rules = records(filterRules(attributes)).filter((rule) =>
    names.some((name) => rule.endsWith(` filter=${name}`)),
  );
  if (rules.length > 0) addLines(join(commonDir, "info", "attributes"), rules);
}

/** Removes the working forms that the stand-in knows, unless `state` has them all. */
export async function forgetStandIn(
  { storage, pace }: RestoreJob,
  { commonDir }: UserRepository,
  state: RepositoryState,
): Promise<void> {
  const directory = join(commonDir, directoryName);
  const kept = new Set(pairsOf(await formsIn(storage, state, pace)));
  if (records(readText(join(directory, "pairs"))).every((pair) => kept.has(pair))) return;
  for (const name of ["pairs", "objects"])
    rmSync(join(directory, name), { recursive: true, force: true });
}

function pairsOf(forms: Map<string, Forms>) {
  return forms.values().map((each) => `${each.stored} ${each.working}`);
}

/** Appends those of `lines` that the file lacks. */
function addLines(path: string, lines: Iterable<string>): void {
  mkdirSync(dirname(path), { recursive: true });
  const text = readText(path);
  const added = new Set(lines).difference(new Set(records(text)));
  appendFileSync(path, (text === "" || text.endsWith("\n") ? "" : "\n") + asLines(added));
}
