import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, sep } from "node:path";
import picomatch from "picomatch";
import { entersCopies } from "../copy-paths.ts";
import { Doubt, need } from "./doubt.ts";
import { type IgnoreRules, ruleFor, rulesIn } from "./ignore-rules.ts";
import type { Inspection } from "./inspection.ts";

/** A search through directories. */
export interface Search {
  /** Every line that it prints matches one of these. Absent if that is not so. */
  patterns?: string[];
  /** Whether it passes over what ripgrep would find ignored. */
  skipsIgnored?: boolean;
  skipsHidden?: boolean;
  /** Whether it would follow a link below them. None may then be in its way. */
  followsLinks?: boolean;
  /** Says `true` of an entry that is searched whatever else holds, and `false` of one that is not. */
  chooses?: (path: string, isDirectory: boolean) => boolean | undefined;
}

/** The search would go through a file that may hold a secret. */
export class SecretInTheWay extends Doubt {
  readonly file: string;

  constructor(file: string) {
    super(`${file} may hold a secret`);
    this.file = file;
  }
}

const mostEntries = 200_000;
/** A longer pattern or glob is taken to match everything. */
const longestPattern = 500;

/** Throws unless the search prints nothing secret from `given`, which is a file or a directory. */
export async function checkSearch(given: string, search: Search, at: Inspection): Promise<void> {
  const { real, stats } = await at.read(given);
  if (!stats?.isDirectory()) return;
  let count = 0;

  const walk = async (directory: string, above?: IgnoreRules): Promise<void> => {
    const rules = search.skipsIgnored ? rulesIn(directory, above) : undefined;
    for (const entry of readdirSync(directory, { withFileTypes: true })) {
      need(++count <= mostEntries, `${given} has too many files to check`);
      await at.pace();
      const path = join(directory, entry.name);
      const isDirectory = entry.isDirectory();
      need(!(search.followsLinks && entry.isSymbolicLink()), `${path} is a link`);
      if (!isDirectory && !entry.isFile()) continue;
      if (!isSearched(path, isDirectory, search, rules)) continue;
      need(!entry.name.includes("\uFFFD"), "a file's name is not UTF-8");
      need(!isDirectory || !entersCopies(directory, path), `${path} holds other chats' copies`);
      if (!isDirectory) await checkSearchedFile(path, search, at);
      // Git's objects are compressed, so no search finds text in them.
      else if (!path.endsWith(`${sep}.git${sep}objects`)) await walk(path, rules);
    }
  };
  await walk(real);
}

function isSearched(path: string, isDirectory: boolean, search: Search, rules?: IgnoreRules) {
  const chosen = search.chooses?.(path, isDirectory);
  if (chosen !== undefined) return chosen;
  const rule = rules && ruleFor(rules, path, isDirectory);
  if (rule) return rule === "wanted";
  return !(search.skipsHidden && basename(path).startsWith("."));
}

/**
 * Many projects commit a key for their tests, so a search may go through one that it cannot match.
 * For any other secret that is not tried, since whether it asks would tell what the file holds.
 */
export async function checkSearchedFile(file: string, { patterns }: Search, at: Inspection) {
  const secrecy = await at.secrecyOf(file);
  if (!secrecy) return;
  if (secrecy === "committed" && patterns && statSync(file).size < 1024 * 1024) {
    const text = readFileSync(file, "latin1").toLowerCase();
    if (patterns.flatMap(wordsNeededBy).every((word) => !text.includes(word))) return;
  }
  throw new SecretInTheWay(file);
}

/** Any match of the pattern holds one of these words, in every dialect. "" if there is no telling. */
function wordsNeededBy(pattern: string): string[] {
  if (pattern.length > longestPattern) return [""];
  // A group may be optional, or set flags, and an escape may spell a character.
  if (/\).*[*?{]|\(\?|\\[^bswd\W]|\[.*[|\n]/s.test(pattern)) return [""];
  return pattern.split(/\\?\||\n/).map((branch) => {
    const plain = branch.replace(/\[.*\]|\{.*\}/s, "*").replace(/\w(?=(\\?\+)*\\?[*?])|\\./g, " ");
    const words = plain.toLowerCase().match(/\w+/g) ?? [];
    return words.reduce((longest, word) => (word.length > longest.length ? word : longest), "");
  });
}

/** A test for paths that passes all that a search's own glob could match, and perhaps more. */
export function mayMatch(glob: string): (path: string) => boolean {
  if (glob.length > longestPattern) return () => true;
  // The directories in a glob count from a place that varies with the tool.
  const name = /([^/]*)\/?$/.exec(glob)?.[1] ?? "";
  if (
    !/^[\w.*-]*(\{[\w.-]+(,[\w.-]+)+\})?[\w.*-]*$/.test(name) ||
    /(\*.*){5}/.test(name) ||
    /\{[^}]*[/{]|\.\./.test(glob) ||
    !name
  )
    return () => true;
  const matches = picomatch(name, { dot: true, nocase: true });
  const folder = /^(?:\*\*\/)?([\w-]+)\//.exec(glob)?.[1];
  return (path) =>
    // A wildcard of picomatch's matches no line break.
    /[\n\r\u2028\u2029]/.test(path) ||
    (matches(basename(path)) &&
      (!folder || path.toLowerCase().includes(sep + folder.toLowerCase() + sep)));
}

/** A test for paths that passes only what a search's own glob is sure to match. */
export function mustMatch(glob: string): (path: string) => boolean {
  if (glob === "" || glob.length > longestPattern || !/^[\w.-]*\*?[\w.-]*$/.test(glob))
    return () => false;
  const matches = picomatch(glob, { dot: true });
  return (path) => matches(basename(path));
}

/** ripgrep's `--glob`s. The last that matches decides, and it outranks ignoring and hiding. */
export function ripgrepGlobs(globs: string[]): Search["chooses"] {
  const tests = globs.map((glob) =>
    glob.startsWith("!")
      ? { wanted: false, matches: mustMatch(glob.slice(1).replace(/^\*\*\//, "")) }
      : { wanted: true, matches: mayMatch(glob) },
  );
  const narrows = tests.some(({ wanted }) => wanted);
  return (path, isDirectory) =>
    tests.findLast(({ matches }) => matches(path))?.wanted ??
    (narrows && !isDirectory ? false : undefined);
}
