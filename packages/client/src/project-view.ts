import type { ChangeCounts } from "@farhand/core/api";
import { counted } from "@farhand/core/support";
import type { Project } from "@farhand/core/workdirs";

/** The name of its directory, with the subdirectory in which the chat starts. */
export function projectName({ path, subdirectory }: Project): string {
  const name = path.split(/[/\\]/).findLast(Boolean) ?? path;
  return subdirectory ? `${name}/${subdirectory}` : name;
}

/** Such as "3 files +10 -2". */
export function describeCounts({ files, additions, deletions, partial }: ChangeCounts): string {
  if (files === 0 && !partial) return "none";
  return `${partial ? "at least " : ""}${counted(files, "file")} +${additions} -${deletions}`;
}
