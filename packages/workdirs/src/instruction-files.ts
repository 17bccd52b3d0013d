import { isUtf8 } from "node:buffer";
import { readdir, readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Environment } from "@farhand/core/support";

/** What Copilot reads in the working directory, and in those above it. */
const projectNames = [
  "AGENTS.md",
  "CLAUDE.md",
  "GEMINI.md",
  ".claude/CLAUDE.md",
  ".claude/rules",
  ".github/copilot-instructions.md",
  ".github/instructions",
];
const userNames = ["copilot-instructions.md", "instructions"];
/**
 * A file takes in another with `@path`, as in `(@path).` This finds all that Copilot does, and also
 * those in blocks of code, which it passes over.
 */
const importPattern = /(?<![\w%+.`-])@(?=([^\s"'<>`]{1,4096}))/g;
const closingMarks = /(?<![!),.:;?\]}])[!),.:;?\]}]+$/;
/** No more are looked at. */
export const mostInstructionPaths = 10_000;
/** A longer one fits no model's context. */
const longestSearchedFile = 8 * 1024 * 1024;

/** By path, a text that changes whenever the file does. It is empty for a file that is absent. */
export type InstructionVersions = ReadonlyMap<string, string>;

/** Where Copilot keeps its user's settings, when it runs with `env`. */
export function copilotHomeOf(env: Environment): string {
  return env.COPILOT_HOME ?? join(env.HOME ?? homedir(), ".copilot");
}

/**
 * The state of every file that Copilot may take instructions from for a chat in `cwd`. Copilot keeps
 * what it has read for as long as its process lives, and does not look again. Never throws.
 */
export async function instructionVersions(
  cwd: string,
  copilotHome: string,
): Promise<InstructionVersions> {
  const versions = new Map<string, string>();
  const visit = async (path: string, imported: boolean): Promise<void> => {
    if (versions.has(path) || versions.size >= mostInstructionPaths) return;
    versions.set(path, "");
    const found = await stat(path).catch(() => undefined);
    if (found?.isFile()) {
      versions.set(path, [found.ino, found.size, found.mtimeMs, found.ctimeMs].join());
      if (found.size > longestSearchedFile) return;
      const bytes = await readFile(path).catch(() => Buffer.alloc(0));
      // Copilot takes in nothing but text.
      if (imported && !isUtf8(bytes)) return;
      const imports = bytes
        .toString()
        .matchAll(importPattern)
        .map(([, name = ""]) => name.replace(closingMarks, ""));
      await Promise.all(imports.map((name) => visit(resolve(dirname(path), name), true)));
    } else if (found?.isDirectory() && !imported) {
      const names = await readdir(path).catch((): string[] => []);
      versions.set(path, JSON.stringify(names.toSorted()));
      await Promise.all(names.map((name) => visit(join(path, name), false)));
    }
  };
  const paths = [
    ...userNames.map((name) => join(copilotHome, name)),
    ...withParents(cwd).flatMap((directory) => projectNames.map((name) => join(directory, name))),
  ];
  await Promise.all(paths.map((path) => visit(path, false)));
  return versions;
}

/** Whether a file that both know of has changed, appeared or gone. */
export function instructionsDiffer(before: InstructionVersions, now: InstructionVersions): boolean {
  return now.entries().some(([path, version]) => (before.get(path) ?? version) !== version);
}

function withParents(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...withParents(parent)];
}
