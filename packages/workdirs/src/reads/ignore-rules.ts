import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { need } from "./doubt.ts";

/**
 * What ripgrep is sure to pass over in one directory. It may pass over more, such as what the
 * user's own excludes list.
 */
export interface IgnoreRules {
  inRepository: boolean;
  /** From git's files, the nearest last. */
  git: RuleFile[];
  /** From `.ignore` and `.rgignore`, which outrank git's. Only what they bring back counts. */
  own: RuleFile[];
}

interface RuleFile {
  prefix: string;
  rules: Ignore;
}

/** The rules for the entries of `directory`, given those of its parent if they are known. */
export function rulesIn(directory: string, above = rulesAbove(directory)): IgnoreRules {
  const isTop = existsSync(join(directory, ".git"));
  const inRepository = isTop || above.inRepository;
  const git = isTop
    ? ruleFile(directory, join(".git", "info", "exclude"))
    : above.git.map((file) => enter(directory, file));
  return {
    inRepository,
    git: inRepository ? [...git, ...ruleFile(directory, ".gitignore")] : [],
    own: [...above.own, ...ruleFile(directory, ".ignore"), ...ruleFile(directory, ".rgignore")],
  };
}

/** In an ignored directory that is searched all the same, the file that ignores it has no sure say. */
function enter(directory: string, file: RuleFile): RuleFile {
  return verdictOf(file, directory, true).ignored ? { ...file, rules: rulesOf(["!*"]) } : file;
}

function verdictOf({ prefix, rules }: RuleFile, path: string, isDirectory: boolean) {
  return rules.test(path.slice(prefix.length).replaceAll(sep, "/") + (isDirectory ? "/" : ""));
}

const rulesOf = (lines: string[]) =>
  ignore({ ignorecase: false, allowRelativePaths: true }).add(lines);

function rulesAbove(directory: string): IgnoreRules {
  const parent = dirname(directory);
  return parent === directory ? { inRepository: false, git: [], own: [] } : rulesIn(parent);
}

/** `wanted`: a rule with `!` names it, so it is searched even if it is hidden. */
export function ruleFor(
  { git, own }: IgnoreRules,
  path: string,
  isDirectory: boolean,
): "ignored" | "wanted" | undefined {
  if (own.some((file) => verdictOf(file, path, isDirectory).unignored)) return "wanted";
  for (const file of git.toReversed()) {
    const { ignored, unignored } = verdictOf(file, path, isDirectory);
    if (unignored) return "wanted";
    if (ignored) return "ignored";
  }
  return undefined;
}

function ruleFile(directory: string, name: string): RuleFile[] {
  const file = join(directory, name);
  if (!existsSync(file)) return [];
  // ripgrep follows a link here, and quotes the lines that it cannot parse.
  const stats = lstatSync(file);
  need(stats.isFile() && stats.size < 1024 * 1024, `${file} is not a plain list`);
  const lines = readFileSync(file, "utf8").split(/\r?\n/);
  // ripgrep gives up at the first line that is not UTF-8, and reads braces as git does not.
  const garbled = lines.findIndex((line) => line.includes("\uFFFD"));
  const understood = (garbled === -1 ? lines : lines.slice(0, garbled)).flatMap((line) => {
    if (!/[{}\\\uFEFF]|\[:|\S\*\*[^/]|(\*.*){6}/.test(line)) return line;
    return line.startsWith("!") ? "!*" : [];
  });
  return [{ prefix: join(directory, sep), rules: rulesOf(understood) }];
}
