import { lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Uncommitted } from "@farhand/checkpoints";
import { FarhandError } from "@farhand/core";
import {
  fileList,
  type IncludedFiles,
  includePath,
  listFiles,
  setupLimits,
  setupPath,
  type TakenCapture,
} from "@farhand/core/workdirs";
import ignore from "ignore";
import { kindByContent, kindByName, needsLookInside } from "../../reads/secrets.ts";
import { openRegularFile } from "../../regular-files.ts";

/** Past these, a likely secret is known by its name alone, or is not looked for. */
const effort = { openedFiles: 1000, directories: 100 };
/** A pattern such as `.env` is not meant for the samples in installed packages. */
const packageFolders = ["node_modules", "site-packages", ".venv", "vendor"];

interface ProjectFiles extends Pick<Uncommitted, "added" | "edited"> {
  /** A whole directory may be one entry, with a final slash. */
  ignored: string[];
}

/** Reads the ignored files that `patterns` name, and finds the likely secrets among the other files. */
export async function gatherSecrets(
  top: string,
  patterns: string[],
  { ignored, added, edited }: ProjectFiles,
  signal: AbortSignal,
): Promise<Pick<TakenCapture, "included" | "secrets">> {
  const isNamed = matcherOf(patterns);
  const named = new Set<string>();
  const behind = new Set<string>();
  for await (const path of filesAt(top, ignored, patterns, signal)) {
    if (isNamed(path)) named.add(path);
    else if (kindByName(path) && isRegular(top, path)) behind.add(path);
  }
  // What a build has left in an ignored directory is judged by its names alone.
  const loose = ignored.filter((path) => !path.endsWith("/") && !named.has(path));
  for (const path of likelySecrets(top, loose)) behind.add(path);

  const { files, skipped } = await readAll(top, [...named].sort());
  const unignored = new Set([
    ...likelySecrets(top, added),
    ...added.filter(isNamed),
    ...edited.filter((path) => kindByName(path) === "settings"),
  ]);
  const lists = Object.entries({
    included: files.map(({ path }) => path),
    skipped,
    behind,
    unignored,
  })
    .map(([kind, paths]) => [kind, fileList([...paths].sort())] as const)
    .filter(([, { paths }]) => paths.length > 0);
  return {
    ...(files.length > 0 && { included: files }),
    ...(lists.length > 0 && { secrets: Object.fromEntries(lists) }),
  };
}

/** As in a gitignore file, except that `!` also holds back a file of a directory that was named whole. */
function matcherOf(patterns: string[]): (path: string) => boolean {
  if (patterns.length === 0) return () => false;
  const rulesOf = (some: string[]) =>
    ignore({ ignoreCase: true, allowRelativePaths: true }).add(some);
  const all = rulesOf(patterns);
  const each = patterns.map((pattern) => ({
    holdsBack: pattern.startsWith("!"),
    rules: rulesOf([pattern.replace(/^!/, "")]),
  }));
  return (path) =>
    all.ignores(path) && !each.findLast(({ rules }) => rules.ignores(path))?.holdsBack;
}

/** The files at and below `entries`, the nearest first. It follows no link. */
async function* filesAt(top: string, entries: string[], patterns: string[], signal: AbortSignal) {
  const mentioned = new Set(patterns.flatMap((pattern) => pattern.toLowerCase().split("/")));
  const shut = new Set([".git", ...packageFolders.filter((name) => !mentioned.has(name))]);
  let directories = patterns.length > 0 ? Infinity : effort.directories;
  for (let level = entries; level.length > 0;) {
    const next: string[] = [];
    for (const path of level) {
      if (!path.endsWith("/")) yield path;
      else if (!shut.has(path.split("/").at(-2) ?? "") && directories-- > 0) {
        signal.throwIfAborted();
        for (const entry of await readdir(join(top, path), { withFileTypes: true }).catch(() => []))
          next.push(`${path}${entry.name}${entry.isDirectory() ? "/" : ""}`);
      }
    }
    level = next;
  }
}

async function readAll(top: string, paths: string[]) {
  checkLimits(top, paths);
  const files: IncludedFiles = [];
  const skipped: string[] = [];
  for (const path of paths) {
    await using file = await openRegularFile(join(top, path)).catch(() => undefined);
    const mode = file && isRegular(top, path) ? (await file.stat()).mode & 0o777 : undefined;
    if (file && mode !== undefined) files.push({ path, mode, data: await file.readFile("base64") });
    else skipped.push(path);
  }
  return { files, skipped };
}

function checkLimits(top: string, paths: string[]): void {
  const { includedFiles, includedBytes } = setupLimits;
  const refuse = (amount: string, examples: string[]) => {
    const message = `${join(top, includePath)} names ${amount}, such as ${listFiles(fileList(examples.slice(0, 3)))}. At most ${includedFiles} files and ${includedBytes / 2 ** 20} MiB can come along. Name only settings and keys there, and have ${setupPath} make or fetch the rest.`;
    throw new FarhandError("limit_exceeded", message);
  };
  if (paths.length > includedFiles) refuse(`${paths.length} files`, paths);
  const sizes = paths.map((path) => ({ path, size: statOf(top, path)?.size ?? 0 }));
  const bytes = sizes.reduce((sum, { size }) => sum + size, 0);
  if (bytes <= includedBytes) return;
  const largestFirst = sizes.sort((a, b) => b.size - a.size).map(({ path }) => path);
  refuse(`${Math.ceil(bytes / 2 ** 20)} MiB`, largestFirst);
}

function likelySecrets(top: string, paths: string[]): string[] {
  let opened = 0;
  const holdsKey = (path: string) =>
    needsLookInside(path) &&
    opened++ < effort.openedFiles &&
    isRegular(top, path) &&
    kindByContent(join(top, path));
  return paths.filter((path) => (kindByName(path) ? isRegular(top, path) : holdsKey(path)));
}

function isRegular(top: string, path: string): boolean {
  return statOf(top, path)?.isFile() ?? false;
}

function statOf(top: string, path: string) {
  try {
    return lstatSync(join(top, path));
  } catch {
    return undefined;
  }
}
