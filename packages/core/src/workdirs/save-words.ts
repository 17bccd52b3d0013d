import type { FileList, Save } from "./workdirs.ts";

/** A word that a POSIX shell reads back as `text`. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** On one line. A name that could be misread there is quoted. */
export function listFiles({ paths, more }: FileList): string {
  const names = paths.map((path) => (/[\p{Cc},"]/u.test(path) ? JSON.stringify(path) : path));
  return [...names, ...(more > 0 ? [`and ${more.toLocaleString("en")} more`] : [])].join(", ");
}

/** The command that gets a save back, or without `id` lists them. */
export function recoverCommand(worker: string | null, id?: string): string {
  const where = worker === null ? [] : ["--worker", shellWord(worker)];
  return ["farhand recover", ...(id ? [id] : []), ...where].join(" ");
}

/** What was replaced in a directory, and how to get it back. */
export function describeSave(
  { id, cwd, removed, overwritten }: Save,
  worker: string | null,
): string {
  return [
    ...(removed.paths.length > 0 ? [`Removed from ${cwd}: ${listFiles(removed)}`] : []),
    ...(overwritten.paths.length > 0 ? [`Overwritten in ${cwd}: ${listFiles(overwritten)}`] : []),
    `The files, branch and index of ${cwd} were saved first. To get them back: ${recoverCommand(worker, id)}`,
  ].join("\n");
}
