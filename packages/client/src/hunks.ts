export interface Hunk {
  path: string;
  /** Left out for a new file. */
  oldText?: string;
  newText: string;
}

/**
 * Each changed stretch of a patch, before and after. The patch is an `apply_patch` input, which names
 * its files, or a unified diff of the one file `path`.
 */
export function hunksOf(patch: string, path?: string): Hunk[] {
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  const begin = (isNew: boolean) => {
    if (path) hunks.push((open = { path, oldText: isNew ? undefined : "", newText: "" }));
  };
  for (const line of patch.replace(/\n$/, "").split("\n")) {
    const [, action, named] = /^\*\*\* (Add|Update|Delete) File: (.+)/.exec(line) ?? [];
    if (named) {
      path = named.trim();
      begin(action === "Add");
    } else if (line.startsWith("@@")) {
      begin(line.startsWith("@@ -0,0 "));
    } else if (open && /^([-+ ]|$)/.test(line)) {
      if (!line.startsWith("+")) open.oldText = `${open.oldText ?? ""}${line.slice(1)}\n`;
      if (!line.startsWith("-")) open.newText += `${line.slice(1)}\n`;
    }
  }
  return hunks.filter(({ oldText, newText }) => oldText !== newText);
}
