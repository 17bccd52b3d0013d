import { abbreviate, type TurnEndNode } from "@farhand/core";
import { TurnChanges } from "../chat/turn-changes.tsx";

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
  const facts = [
    model,
    usage.inputTokens !== undefined && `${abbreviate(usage.inputTokens)} in`,
    usage.outputTokens !== undefined && `${abbreviate(usage.outputTokens)} out`,
  ];
  return (
    <div className="turn-end">
      {error && <p className="failure">{error.message}</p>}
      <div className="turn-line row">
        <span className={`ending ${status}`}>{endings[status]}</span>
        <span className="clip">{facts.filter(Boolean).join(" · ")}</span>
        <TurnChanges turnId={turnId} />
      </div>
    </div>
  );
}
