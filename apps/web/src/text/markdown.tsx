import { memo, type ReactNode, useMemo, useState } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { createValue, useLive } from "../state/value.ts";
import { complain } from "../ui/toasts.tsx";
import { countLines } from "./chunks.ts";
import { CodeBlock } from "./code-block.tsx";
import { LongText } from "./long-text.tsx";
import { keptLength, Near } from "./near.tsx";
import type { Prose as ProseType } from "./prose.tsx";
import { isCostly, longestProse, type Segment, segmentsOf } from "./segments.ts";

/** The parser is half of the page's code. It loads beside the first screen, not ahead of it. */
const parser = createValue<typeof ProseType | null>(null);
// `lazy` would show the raw text for a moment even when the parser is there already.
import("./prose.tsx").then(({ Prose }) => parser.set(Prose), complain);

/** Segments wait to be drawn in groups of this many, so that few are watched at a time. */
const groupSize = 20;

const linesOf = (text: string) => countLines(text) + text.length / 200;

export const Markdown = memo(function Markdown(props: { text: string; streaming?: boolean }) {
  const segments = useMemo(() => segmentsOf(props.text), [props.text]);
  // Cutting a long text that arrives whole already takes a while, so none of it is parsed in the same task.
  const [firstLength] = useState(props.text.length);
  const cameWhole = firstLength > keptLength && firstLength === props.text.length;
  const isEager = (index: number) =>
    props.text.length < 6000 || (!cameWhole && index >= segments.length - 2);
  const groups: ReactNode[] = [];
  for (let start = 0; start < segments.length; start += groupSize) {
    const group = segments.slice(start, start + groupSize);
    const lines = group.reduce((sum, { text }) => sum + linesOf(text), 0);
    groups.push(
      <Near key={start} eager={isEager(start + group.length - 1)} lines={lines}>
        {group.map((segment, index) => (
          <Part
            key={index}
            {...segment}
            eager={isEager(start + index)}
            letsGo={props.text.length > keptLength && segment.text.length <= longestProse}
            streaming={!!props.streaming && segment === segments.at(-1)}
          />
        ))}
      </Near>,
    );
  }
  return <div className="markdown">{groups}</div>;
});

const Part = memo(function Part(
  props: Segment & { eager: boolean; letsGo: boolean; streaming: boolean },
) {
  const Prose = useLive(parser);
  const plain = <LongText text={props.text} />;
  return (
    <Near eager={props.eager} letsGo={props.letsGo} lines={linesOf(props.text)}>
      {props.kind === "code" ? (
        <CodeBlock text={props.text} language={props.language} />
      ) : props.kind === "plain" || !Prose || isCostly(props.text) ? (
        plain
      ) : (
        <ErrorBoundary fallback={plain}>
          <Prose text={props.text} streaming={props.streaming} />
        </ErrorBoundary>
      )}
    </Near>
  );
});
