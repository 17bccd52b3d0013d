import { type CallView, viewOfCall } from "@farhand/client";
import type { ToolNode } from "@farhand/core";
import { Check, ChevronRight } from "lucide-react";
import { type ReactNode, use, useMemo, useState } from "react";
import { firstWords } from "../text/format.ts";
import { Revealed } from "../text/revealed.tsx";
import { Place } from "../ui/place.tsx";
import { ChatContext } from "./chat-context.ts";
import { ToolDetail } from "./tool-detail.tsx";
import { summarise } from "./tool-summary.ts";

/** `children` is the work of the sub-agent that the call started. */
export function ToolCard({ node, children }: { node: ToolNode; children?: ReactNode }) {
  const { cwd } = use(ChatContext);
  const call = useMemo(() => viewOfCall(node, cwd), [node, cwd]);
  const { icon: Icon, verb, subject, isCode } = summarise(node, call);
  const { result, subagent } = node;
  // What opens by itself stays open, so that the text does not jump as the call ends.
  const [wasBusy, setWasBusy] = useState(false);
  if (!wasBusy && !result && (node.liveOutput || subagent)) setWasBusy(true);
  const [chosen, choose] = useState<boolean>();
  const isNotable =
    !!result?.exitCode ||
    result?.status === "interrupted" ||
    (["edit", "ask"].includes(call.action) && call.succeeded);
  const open = chosen ?? (wasBusy || isNotable);

  return (
    <div className="tool box" role="group" aria-label={`Tool ${node.name}`}>
      <button className="tool-head" aria-expanded={open} onClick={() => choose(!open)}>
        <Icon className="tool-icon" />
        <ChevronRight className="chevron" />
        <span className="tool-verb clip">{verb}</span>
        <span className={isCode ? "clip mono" : "clip"}>
          <Revealed text={firstWords(subject)} />
        </span>
        {subagent && <span className="faint clip wide-only">{subagent.name}</span>}
        <span className="tool-state row">
          <Place worker={node.worker} />
          <ToolState {...call} />
        </span>
      </button>
      {open &&
        (children || (
          <ToolDetail
            call={call}
            withInput={!!chosen || subject.length > 70 || subject.includes("\n")}
          />
        ))}
      {subagent?.error && <p className="failure">{subagent.error}</p>}
    </div>
  );
}

function ToolState({ outcome: { tone, text }, result, waitsFor, background }: CallView) {
  if (tone === "good")
    return <Check className="good" role="img" aria-label={text} aria-hidden={false} />;
  if (result) {
    const words = result.exitCode ? `exit ${result.exitCode}` : text;
    return <span className={tone === "bad" ? "bad" : "warn"}>{words}</span>;
  }
  if (waitsFor) return <span className="warn">needs {waitsFor}</span>;
  return (
    <>
      {background && <span className="faint">in the background</span>}
      <span className="spinner" role="img" aria-label="running" />
    </>
  );
}
