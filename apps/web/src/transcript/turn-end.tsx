import { abbreviate, counted, type TurnEndNode } from "@farhand/core";
import { FileDiff } from "lucide-react";
import { use } from "react";
import { panel } from "../state/panel.ts";
import { useSource } from "../state/source.ts";
import { DiffStat } from "../text/diff.tsx";
import { useLoaded } from "../ui/use-loaded.ts";
import { ChatContext } from "./chat-context.ts";

export const endings = {
  completed: "Done",
  aborted: "Stopped",
  failed: "Failed",
  interrupted: "Interrupted",
};

export function TurnEnd({
  node: { status, error, usage, model, turnId = "" },
}: {
  node: TurnEndNode;
}) {
  const { from, to } = use(ChatContext).checkpoints[turnId] ?? {};
  const facts = [
    model,
    usage.inputTokens !== undefined && `${abbreviate(usage.inputTokens)} in`,
    usage.outputTokens !== undefined && `${abbreviate(usage.outputTokens)} out`,
  ];
  return (
    <div className="turn-end">
      {error && <p className="failure">{error.message}</p>}
      <div className="turn-line">
        <span className={`ending ${status}`}>{endings[status]}</span>
        <span className="clip">{facts.filter(Boolean).join(" · ")}</span>
        {from && to && from !== to && <TurnChanges turnId={turnId} from={from} to={to} />}
      </div>
    </div>
  );
}

function TurnChanges({ turnId, from, to }: { turnId: string; from: string; to: string }) {
  const { client } = useSource();
  const { chatId } = use(ChatContext);
  const { value: files } = useLoaded(from + to, async (signal) => {
    // One at a time for all tabs, so that a connection stays free for prompts and answers.
    const changes = await navigator.locks.request("farhand-turn-changes", { signal }, () =>
      client.changes(
        chatId,
        { from, to, detail: "counts" },
        AbortSignal.any([signal, AbortSignal.timeout(30_000)]),
      ),
    );
    return changes.files;
  });
  if (files?.length === 0) return null;
  const sum = (key: "additions" | "deletions") => files?.reduce((n, file) => n + file[key], 0) ?? 0;
  return (
    <button className="chip" onClick={() => panel.set({ tab: "changes", turnId })}>
      <FileDiff />
      {files ? `${counted(files.length, "file")} changed` : "Changes"}
      <DiffStat additions={sum("additions")} deletions={sum("deletions")} />
    </button>
  );
}
