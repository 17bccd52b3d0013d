import type { NoticeNode, TranscriptNode } from "@farhand/core";
import { Info, TriangleAlert } from "lucide-react";
import { memo, useState } from "react";
import { useAdvice } from "../state/source.ts";
import { JsonText, LongText } from "../text/long-text.tsx";
import { Fold } from "../ui/fold.tsx";
import { Message } from "./message.tsx";
import { ToolCard } from "./tool-card.tsx";
import { TurnEnd } from "./turn-end.tsx";

export function Nodes({ nodes }: { nodes: readonly TranscriptNode[] }) {
  return nodes.map((node) => <Node key={node.key} node={node} />);
}

const Node = memo(function Node({ node }: { node: TranscriptNode }) {
  switch (node.type) {
    case "message":
      return <Message node={node} />;
    case "tool":
      return (
        <ToolCard node={node}>
          {node.children.length > 0 && <Steps nodes={node.children} />}
        </ToolCard>
      );
    case "turn-end":
      return <TurnEnd node={node} />;
    case "notice":
      return <Notice node={node} />;
    case "unknown":
      return (
        <Fold summary={`Event: ${node.kind}`}>
          <JsonText value={node.data} />
        </Fold>
      );
  }
});

function Notice({ node: { level, text } }: { node: NoticeNode }) {
  return (
    <div className={`notice ${level}`}>
      {level === "info" ? <Info /> : <TriangleAlert />}
      <div>
        <LongText text={useAdvice(text)} />
      </div>
    </div>
  );
}

const stepsAtOnce = 30;

/** A sub-agent's work. */
function Steps({ nodes }: { nodes: readonly TranscriptNode[] }) {
  const [hidden, setHidden] = useState(Math.max(0, nodes.length - stepsAtOnce));
  return (
    <div className="steps" role="group" aria-label="Sub-agent">
      {hidden > 0 && (
        <button className="link" onClick={() => setHidden(Math.max(0, hidden - stepsAtOnce))}>
          Show earlier steps
        </button>
      )}
      <Nodes nodes={nodes.slice(hidden)} />
    </div>
  );
}
