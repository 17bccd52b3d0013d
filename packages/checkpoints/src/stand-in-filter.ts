import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { filterRules, type Forms } from "./filters.ts";
import { configText, readFilterSettings, type Setting } from "./git-config.ts";
import { asLines, records } from "./git.ts";
import type { Filters } from "./manifest.ts";
import { Objects } from "./objects.ts";
import type { Pace } from "./pace.ts";
import { replaceFile, textOf } from "./paths.ts";
import type { UserRepository } from "./user-repository.ts";
import type { Vault } from "./vault.ts";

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
 * Sets up the stand-in for each of `filters` that this machine lacks, and returns whether there is
 * any. Only the names, patterns and ids come from the checkpoint.
 */
export async function standInFor(
  vault: Vault,
  repository: UserRepository,
  filters: Filters,
  forms: Forms[],
  pace: Pace,
): Promise<boolean> {
  const { commonDir } = repository;
  const { commands } = await readFilterSettings(repository, pace.signal);
  const lacking = [...new Set(filters.names).difference(realFilters(commands))];
  if (lacking.length === 0) return false;

  const directory = join(commonDir, directoryName);
  mkdirSync(join(directory, "objects"), { recursive: true, mode: 0o700 });
  const objects = new Objects(join(directory, "objects"));
  for (const { working } of forms) {
    if (pace.due) await pace.rest();
    if (!objects.has(working)) await vault.objects.copyTo(objects, working);
  }
  addLines(
    join(directory, "pairs"),
    forms.map(({ stored, working }) => `${stored} ${working}`),
  );
  replaceFile(join(directory, "run"), script);

  const settings = lacking
    .filter((name) => !commands.has(name))
    .flatMap((name): Setting[] => [
      [`filter.${name}.clean`, commandFor("clean")],
      [`filter.${name}.smudge`, commandFor("smudge")],
      [`filter.${name}.required`, "true"],
    ]);
  if (settings.length > 0) appendFileSync(join(commonDir, "config"), `\n${configText(settings)}`);
  // A rule that turned a filter off, or another one on, could undo what the user has set up here.
  const rules = records(filterRules(filters.attributes)).filter((rule) =>
    lacking.some((name) => rule.endsWith(` filter=${name}`)),
  );
  if (rules.length > 0) {
    mkdirSync(join(commonDir, "info"), { recursive: true });
    addLines(join(commonDir, "info", "attributes"), rules);
  }
  return true;
}

/** Appends those that the file lacks. */
function addLines(path: string, lines: string[]): void {
  const text = textOf(path);
  const added = new Set(lines).difference(new Set(records(text)));
  appendFileSync(path, (text === "" || text.endsWith("\n") ? "" : "\n") + asLines(added));
}
