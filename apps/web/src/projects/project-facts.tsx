import { describeCounts, projectName } from "@farhand/client";
import { counted } from "@farhand/core/support";
import type { Project } from "@farhand/core/workdirs";
import { FolderGit2, GitBranch } from "lucide-react";
import { useEffect, useSyncExternalStore } from "react";
import { useSource } from "../state/source.ts";
import { DiffStat } from "../text/diff.tsx";
import { Revealed } from "../text/revealed.tsx";

export const attemptsLink = (group: string): string => `/attempts/${encodeURIComponent(group)}`;

/** Its path, and its machine if that is a worker. */
export function describeProject({ path, worker }: Project): string {
  return worker ? `${path} on ${worker}` : path;
}

/** A project's name and branch, as items of a row. */
export function ProjectFacts({ project }: { project: Project }) {
  return (
    <>
      <span className="fact clip" title={describeProject(project)}>
        <FolderGit2 role="img" aria-hidden={false} aria-label="Project" />
        <Revealed text={projectName(project)} />
      </span>
      {project.branch && (
        <span className="fact branch clip">
          <GitBranch role="img" aria-hidden={false} aria-label="Branch" />
          <Revealed text={project.branch} />
        </span>
      )}
    </>
  );
}

interface CountsProps {
  chatId: string;
  /** Its last event; or while a turn runs, any one that stays the same, as only a turn's end changes them. */
  seq: number;
}

/** How much a chat has changed. Nothing, if it has changed no file or that is not known. */
export function Counts({ chatId, seq }: CountsProps) {
  const { counter } = useSource();
  useEffect(() => counter.want(chatId, seq), [counter, chatId, seq]);
  const { subscribe, snapshot } = counter.counts;
  const counts = useSyncExternalStore(subscribe, () => snapshot()[chatId]);
  if (!counts?.files) return null;
  return (
    <span className="counts" title={describeCounts(counts)}>
      {counts.partial && "≥"}
      {counts.additions + counts.deletions > 0 ? (
        <DiffStat {...counts} />
      ) : (
        counted(counts.files, "file")
      )}
    </span>
  );
}
