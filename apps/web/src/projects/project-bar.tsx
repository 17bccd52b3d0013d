import type { ChatSnapshot } from "@farhand/client";
import { useState } from "react";
import { Link } from "wouter";
import { merging, panel } from "../state/panel.ts";
import { attemptsLink, Counts, ProjectFacts } from "./project-facts.tsx";

/** Under the title of a chat that has a project: what it has changed there, and the ways to merge. */
export function ProjectBar(props: { chatId: string; chat: ChatSnapshot; canMerge: boolean }) {
  const { chatId, chat, canMerge } = props;
  const [restedAt, setRestedAt] = useState(chat.lastSeq);
  if (!chat.turn && restedAt !== chat.lastSeq) setRestedAt(chat.lastSeq);
  const { project, copy, attempt } = chat.chat ?? {};
  if (!project) return null;
  const open = (kind: "apply" | "sync") => () => merging.set({ kind, chatId, project });
  return (
    <div className="project-bar row" role="group" aria-label="Project">
      <ProjectFacts project={project} />
      <button className="quiet" onClick={() => panel.set({ tab: "changes" })}>
        <Counts chatId={chatId} seq={restedAt} />
      </button>
      <div className="project-actions row">
        {attempt && (
          <Link href={attemptsLink(attempt.group)}>
            <span className="wide-only">
              Attempt {attempt.number} of {attempt.of}:{" "}
            </span>
            Compare
          </Link>
        )}
        {canMerge && copy && (
          <>
            <button className="quiet" title="Give the chat your newer edits" onClick={open("sync")}>
              Sync…
            </button>
            <button title="Merge the chat’s changes into your project" onClick={open("apply")}>
              Apply…
            </button>
          </>
        )}
      </div>
    </div>
  );
}
