import type { ApplyOptions, Merged } from "./merge.ts";
import { listFiles, shellWord } from "./save-words.ts";
import type { FileList } from "./workdirs.ts";

export interface MergeLine {
  text: string;
  level: "info" | "warning";
}

/**
 * What `apply` or `sync` did, as every front end says it. `options` are those that it was given.
 * A front end that `hasButtons` for markers, branch and undo is not told their commands.
 */
export function describeMerge(
  kind: "apply" | "sync",
  chatId: string,
  merged: Merged,
  { into, undo, hasButtons }: ApplyOptions & { hasButtons?: boolean } = {},
): MergeLine[] {
  const { outcome, cwd, conflicts, leftOut, branch } = merged;
  const command = `farhand ${kind} ${chatId}${into === undefined ? "" : ` --into ${shellWord(into)}`}`;
  const place = kind === "apply" ? cwd : "the chat's copy";
  const info = (text: string): MergeLine => ({ text, level: "info" });
  const warning = (text: string): MergeLine => ({ text, level: "warning" });
  const listed = (lead: string, files: FileList, line = info) =>
    files.paths.length > 0 ? [line(`${lead}: ${listFiles(files)}`)] : [];
  const gaps = merged.gaps.map(warning);

  if (outcome === "conflict") {
    const other = kind === "apply" && !undo ? `, or make a branch: ${command} --branch NAME` : "";
    const advice = `Write conflict markers: ${command}${undo ? " --undo" : ""} --markers${other}`;
    return [
      ...listed(`Nothing was changed in ${place}, since these conflict`, conflicts, warning),
      ...(hasButtons ? [] : [info(advice)]),
      ...gaps,
    ];
  }
  const takeBack = hasButtons ? "" : ` To take them back: ${command} --undo`;
  const summaries = {
    merged:
      kind === "apply"
        ? `The chat's changes are in ${cwd}, uncommitted.${takeBack}`
        : "The chat has your edits, and is told so with its next prompt.",
    unchanged: branch
      ? `The branch ${branch.name} has all of the chat's work already.`
      : `There is nothing new for ${place}.`,
    undone: `The chat's changes were taken out of ${cwd} again.`,
    branched: `The branch ${branch?.name} in ${cwd} has the chat's work, at ${branch?.commit.slice(0, 7)}.`,
  };
  const hasIncludeList = leftOut.paths.some((path) => /(^|\/)\.worktreeinclude$/i.test(path));
  const lists = hasIncludeList ? "they say which of your secrets are sent, or " : "";
  const why = branch
    ? "they are under a git filter or in a nested repository"
    : `${lists}they are ignored, or in a submodule that one side has not checked out`;
  const fetch = `\`farhand get ${chatId} PATH\``;
  const theirs =
    kind === "apply" ? `${fetch} gives the chat's version` : "the chat's version is now NAME~chat";
  const unmarked = undo ? "" : `; ${theirs}`;
  return [
    ...listed("Added", merged.added),
    ...listed("Changed", merged.changed),
    ...listed("Removed", merged.removed),
    info(summaries[outcome]),
    ...listed(`These conflict (a binary file gets no markers${unmarked})`, conflicts, warning),
    ...listed(`The changes to these were left out, since ${why}`, leftOut, warning),
    ...gaps,
  ];
}
