import { diffLines } from "diff";
import type { CallView } from "./call-view.ts";
import type { Hunk } from "./hunks.ts";

/** What a call writes, as a unified diff: the one that was put up for approval, or else one made from its input. */
export function diffOfCall({ askedDiff, edits }: CallView): string | undefined {
  const hasSeveralFiles = edits.some(({ path }) => path !== edits[0]?.path);
  return (
    askedDiff ?? (edits.map((edit) => hunkText(edit, hasSeveralFiles)).join("\n") || undefined)
  );
}

function hunkText({ path, oldText = "", newText }: Hunk, namesFile: boolean): string {
  const parts = diffLines(oldText, newText, { timeout: 30, ignoreNewlineAtEof: true }) ?? [
    { value: oldText, added: false, removed: true },
    { value: newText, added: true, removed: false },
  ];
  const lines = parts.flatMap(({ value, added, removed }) => {
    const sign = added ? "+" : removed ? "-" : " ";
    return value ? sign + value.replace(/\n$/, "").replaceAll("\n", `\n${sign}`) : [];
  });
  // Without a head, a first line such as "-- a comment" would be taken for a file's header.
  const head = namesFile ? `@@ ${path}` : oldText ? "@@ An excerpt" : "@@ -0,0 +1 @@";
  return [head, ...lines].join("\n");
}
