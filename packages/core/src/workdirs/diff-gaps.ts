import type { ChatDiff, Uncovered } from "./chat-diff.ts";

/** A line for each call. The text is a model's, so show it only as text. */
export function listUncovered({ calls, count }: Omit<Uncovered, "reason">): string[] {
  const lines = calls.map(({ turn, name, subject, running }) => {
    const when = running ? `turn ${turn}, may still be running` : `turn ${turn}`;
    return `- ${name}: ${subject} (${when})`;
  });
  const earlier = count - calls.length;
  return earlier > 0 ? [`- ${earlier} earlier, which \`farhand show\` lists`, ...lines] : lines;
}

export function describeUncovered(uncovered: Uncovered): string {
  if (uncovered.count === 0) return uncovered.reason;
  const lead = `${uncovered.reason} Whatever these calls changed may be missing:`;
  return [lead, ...listUncovered(uncovered)].join("\n");
}

const asOfTheEnd =
  "The diff is as of the turn's end, so it lacks any later writes of a program that the chat left running.";

/** All that a diff lacks, as every front end says it: a paragraph for each cause, naming up to `most` files. */
export function describeGaps(diff: ChatDiff, most = 200): string[] {
  const { behind, uncovered, omitted = [], hidden = [], changedLater, laterUnknown } = diff;
  const list = (lead: string, paths: string[], more = 0) => {
    const lines = paths.slice(0, most).map((path) => `- ${path.replaceAll("\n", "\\n")}`);
    const rest = paths.length - lines.length;
    if (rest > 0) lines.push(`- ${rest} more, which \`farhand diff\` names`);
    if (more > 0) lines.push(`- and ${more} others`);
    return lines.length > 0 ? [[lead, ...lines].join("\n")] : [];
  };
  const hiddenAs = (cause: string) =>
    hidden.flatMap(({ path, why }) => (why === cause ? path : []));
  const unnamed = behind ? ["Whatever was changed since the last checkpoint is missing."] : [];
  return [
    ...(uncovered ? [describeUncovered(uncovered)] : unnamed),
    ...list(
      "The changes to these files are left out, as the diff is too large. `farhand get` fetches whole files.",
      omitted,
    ),
    ...list("These files are now ignored, so their changes are not known:", hiddenAs("ignored")),
    ...list("These could not be read, so their changes are not known:", hiddenAs("unreadable")),
    ...list(
      "These files changed after the turn had ended, and the diff lacks that. It may be the work of a program that the chat left running, or somebody else's:",
      changedLater?.paths ?? [],
      changedLater?.more,
    ),
    ...(laterUnknown ? [`${laterUnknown} ${asOfTheEnd}`] : []),
  ];
}

/** For a diff with no files. */
export function describeNoChange(diff: ChatDiff): string {
  const { changedLater, laterUnknown, ...untilItsEnd } = diff;
  if (describeGaps(untilItsEnd).length > 0) return "It is not known whether any file changed.";
  if (changedLater || laterUnknown) return "No file had changed by the turn's end.";
  return diff.live ? "No file has changed so far." : "No file changed.";
}

/** For a file that was not read from the chat's directory. */
export function fromCheckpointWarning(path: string): string {
  return `The chat's directory is out of reach, so ${path} is from the last checkpoint, and lacks any later edits.`;
}
