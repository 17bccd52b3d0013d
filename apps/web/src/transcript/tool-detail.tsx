import { type CallView, diffOfCall } from "@farhand/client";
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
export function ToolDetail({ call, withInput }: { call: CallView; withInput: boolean }) {
  const { input, command, path = "", result, succeeded } = call;
  const raw = result ? call.output : call.output.slice(-liveTail);
  const output = useMemo(() => raw.replaceAll(colours, "").trimEnd(), [raw]);
  const patch = useMemo(() => diffOfCall(call), [call]);
  const isRead = call.action === "read" && succeeded;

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
      {output && !(patch !== undefined && succeeded) && (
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
