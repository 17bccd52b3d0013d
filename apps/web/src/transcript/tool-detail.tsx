import { argumentOf, type ToolNode } from "@farhand/core";
import { diffLines } from "diff";
import { type ReactNode, useMemo } from "react";
import { Diff } from "../text/diff.tsx";
import { languageOf } from "../text/highlighted.tsx";
import { LongText } from "../text/long-text.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { useStickToEnd } from "../ui/use-stick-to-end.ts";

// oxlint-disable-next-line no-control-regex
const colours = /\u001b\[[\d;]*[mK]/g;
/** Live output is worked over at each delta, and the result will have the rest. */
const liveTail = 20_000;

/** What a call was given, and what came of it. */
export function ToolDetail({ node, withInput }: { node: ToolNode; withInput: boolean }) {
  const { action, input, result, liveOutput } = node;
  const raw = result?.output ?? liveOutput?.slice(-liveTail) ?? "";
  const output = useMemo(() => raw.replaceAll(colours, "").trimEnd(), [raw]);
  const path = argumentOf(input, "path") ?? "";
  const command = action === "run" ? argumentOf(input, "command") : undefined;
  const approved = node.approvals.findLast(({ kind }) => kind === "write")?.detail;
  const [before, after] = [
    argumentOf(input, "old_str") ?? "",
    argumentOf(input, "new_str") ?? argumentOf(input, "file_text"),
  ];
  const patch = useMemo(
    () => approved ?? (after === undefined ? undefined : patchOf(before, after)),
    [approved, before, after],
  );
  const isRead = action === "read" && result?.status === "succeeded";

  return (
    <div className="tool-detail">
      {patch !== undefined ? (
        <Pane label="Change">
          <Diff patch={patch} path={path} />
        </Pane>
      ) : !withInput ? null : command !== undefined ? (
        <Pane label="Command" copy={command}>
          <LongText text={command} language="bash" />
        </Pane>
      ) : (
        <Pane label="Input">
          <LongText text={JSON.stringify(input, null, 2)} language="json" />
        </Pane>
      )}
      {output && !(patch !== undefined && result?.status === "succeeded") && (
        <Pane label="Output" copy={raw} follows={!result} key={String(!result)}>
          <LongText text={output} language={isRead ? languageOf(path) : undefined} />
        </Pane>
      )}
    </div>
  );
}

function Pane(props: { label: string; copy?: string; follows?: boolean; children: ReactNode }) {
  const { scroller } = useStickToEnd(!!props.follows);
  return (
    <div className={`tool-pane ${props.label.toLowerCase()}`}>
      <div ref={scroller} className="mono" role="group" aria-label={props.label} tabIndex={0}>
        <div>{props.children}</div>
      </div>
      {props.copy && (
        <CopyButton text={props.copy} label={`Copy the ${props.label.toLowerCase()}`} />
      )}
    </div>
  );
}

function patchOf(before: string, after: string): string {
  const parts = diffLines(before, after, { timeout: 30, ignoreNewlineAtEof: true }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const lines = parts.flatMap(({ value, added, removed }) => {
    const sign = added ? "+" : removed ? "-" : " ";
    return value ? sign + value.replace(/\n$/, "").replaceAll("\n", `\n${sign}`) : [];
  });
  // A first line such as "-- a comment" must not be taken for a header.
  return `${before ? "@@ An excerpt" : "@@ -0,0 +1 @@"}\n${lines.join("\n")}`;
}
