import type { TurnEndNode } from "@farhand/core";
import { abbreviate } from "@farhand/core/support";
import { TurnChanges } from "../chat/turn-changes.tsx";
import { useAdvice } from "../state/source.ts";

export const endings = {
  completed: "Done",
  aborted: "Stopped",
  failed: "Failed",
  interrupted: "Interrupted",
};

export function TurnEnd({ node }: { node: TurnEndNode }) {
  const { status, error, usage, model, turnId = "" } = node;
  const failure = useAdvice(error?.message ?? "");
  const facts = [
    model,
    usage.inputTokens !== undefined && `${abbreviate(usage.inputTokens)} in`,
    usage.outputTokens !== undefined && `${abbreviate(usage.outputTokens)} out`,
  ];
  return (
    <div className="turn-end">
      {error && <p className="failure">{failure}</p>}
      <div className="turn-line row">
        <span className={`ending ${status}`}>{endings[status]}</span>
        <span className="clip">{facts.filter(Boolean).join(" · ")}</span>
        <TurnChanges turnId={turnId} />
      </div>
    </div>
  );
}
