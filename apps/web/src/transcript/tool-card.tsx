import { callOutcome, type ToolNode } from "@farhand/core";
import { Check, ChevronRight } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import { firstWords } from "../text/format.ts";
import { Revealed } from "../text/revealed.tsx";
import { Place } from "../ui/place.tsx";
import { ChatContext } from "./chat-context.ts";
import { ToolDetail } from "./tool-detail.tsx";
import { summarise } from "./tool-summary.ts";

/** `children` is the work of the sub-agent that the call started. */
export function ToolCard({ node, children }: { node: ToolNode; children: ReactNode }) {
  const { icon: Icon, verb, subject, isCode } = summarise(node, use(ChatContext).cwd);
  const { result, subagent } = node;
  // What opens by itself stays open, so that the text does not jump as the call ends.
  const [wasBusy, setWasBusy] = useState(false);
  if (!wasBusy && !result && (node.liveOutput || subagent)) setWasBusy(true);
  const [chosen, choose] = useState<boolean>();
  const isNotable =
    !!result?.exitCode ||
    result?.status === "interrupted" ||
    (["edit", "ask"].includes(node.action) && result?.status === "succeeded");
  const open = chosen ?? (wasBusy || isNotable);

  return (
    <div className="tool" role="group" aria-label={`Tool ${node.name}`}>
      <button className="tool-head" aria-expanded={open} onClick={() => choose(!open)}>
        <Icon className="tool-icon" />
        <ChevronRight className="chevron" />
        <span className="tool-verb clip">{verb}</span>
        <span className={isCode ? "clip mono" : "clip"}>
          <Revealed text={firstWords(subject)} />
        </span>
        {subagent && <span className="faint clip wide-only">{subagent.name}</span>}
        <span className="tool-state">
          <Place worker={node.worker} />
          <ToolState node={node} />
        </span>
      </button>
      {open &&
        (children || (
          <ToolDetail
            node={node}
            withInput={!!chosen || subject.length > 70 || subject.includes("\n")}
          />
        ))}
      {subagent?.error && <p className="failure">{subagent.error}</p>}
    </div>
  );
}

function ToolState({ node }: { node: ToolNode }) {
  const { tone, text } = callOutcome(node);
  if (tone === "good")
    return <Check className="good" role="img" aria-label={text} aria-hidden={false} />;
  if (tone !== "running") {
    const exitCode = node.result?.exitCode;
    return (
      <span className={tone === "bad" ? "bad" : "warn"}>
        {exitCode ? `exit ${exitCode}` : text}
      </span>
    );
  }
  if (node.approvals.some(({ answer }) => !answer))
    return <span className="warn">needs approval</span>;
  if (node.action === "ask") return <span className="warn">needs a reply</span>;
  return (
    <>
      {node.background && <span className="faint">in the background</span>}
      <span className="spinner" role="img" aria-label="running" />
    </>
  );
}
