import { readdir } from "node:fs/promises";
import { need } from "./doubt.ts";
import type { Inspection } from "./inspection.ts";
import { type ShellWord, wildcard } from "./shell-words.ts";

export interface Argument {
  text: string;
  /**
   * It comes from a pattern that may match. So the program may get it or not, and the arguments
   * after it have no certain position.
   */
  matched?: true;
}

const mostMatches = 2000;

/** Every argument that the words could become, and perhaps more. */
export async function expandWords(words: ShellWord[], at: Inspection): Promise<Argument[]> {
  const all: Argument[] = [];
  for (const { text, glob } of words) {
    const matches = glob === undefined ? [] : await matchesOf(glob, at);
    if (matches.length === 0) all.push({ text });
    else
      for (const match of [...matches, text]) {
        need(!match.startsWith("-"), `${match} would be taken for an option`);
        all.push({ text: match, matched: true });
      }
  }
  need(all.length <= mostMatches, "it has too many arguments to check");
  return all;
}

async function matchesOf(glob: string, at: Inspection): Promise<string[]> {
  let paths = [""];
  for (const [index, segment] of glob.split("/").entries()) {
    const parents = paths.map((path) => (index === 0 ? path : `${path}/`));
    paths = [];
    for (const parent of parents) {
      const names = segment.includes(wildcard) ? await namesIn(parent, segment, at) : [segment];
      need(paths.length + names.length <= mostMatches, "a pattern matches too many files");
      paths.push(...names.map((name) => parent + name));
    }
  }
  return paths;
}

async function namesIn(parent: string, segment: string, at: Inspection): Promise<string[]> {
  const { real, stats } = await at.locate(parent || ".");
  if (!stats?.isDirectory()) return [];
  const names = await readdir(real);
  need(!names.some((name) => name.includes("\uFFFD")), "a file's name is not UTF-8");
  const pieces = segment.normalize().split(wildcard);
  // Before 5.2, bash matches `.*` with the two that every directory has.
  const candidates = segment.startsWith(".")
    ? [".", "..", ...names]
    : names.filter((name) => !name.startsWith("."));
  return candidates.filter((name) => hasInOrder(name.normalize(), pieces));
}

/** Not by a regular expression, which many wildcards would make backtrack for ever. */
function hasInOrder(name: string, [first = "", ...rest]: string[]): boolean {
  if (!name.startsWith(first)) return false;
  let from = first.length;
  for (const piece of rest.slice(0, -1)) {
    const found = name.indexOf(piece, from);
    if (found === -1) return false;
    from = found + piece.length;
  }
  return name.slice(from).endsWith(rest.at(-1) ?? "");
}
