import { Fragment, memo, useMemo } from "react";
import { chunksOf, countLines } from "./chunks.ts";
import { Highlighted, useTokens } from "./highlighted.tsx";
import { keptLength, Near } from "./near.tsx";
import { Revealed } from "./revealed.tsx";

interface LongTextProps {
  text: string;
  language?: string;
}

/** Text of any length, as it is. */
export const LongText = memo(function LongText({ text, language }: LongTextProps) {
  const chunks = useMemo(() => chunksOf(text), [text]);
  return chunks.map((chunk, index) => (
    <LazyChunk
      key={index}
      text={chunk}
      language={language}
      eager={index === 0 || index === chunks.length - 1}
      letsGo={text.length > keptLength}
    />
  ));
});

const LazyChunk = memo(function LazyChunk(
  props: LongTextProps & { eager: boolean; letsGo: boolean },
) {
  const { text, language, eager, letsGo } = props;
  const lines = Math.max(countLines(text), text.length / 100);
  return (
    <Near eager={eager} letsGo={letsGo} lines={lines}>
      <div className="verbatim">
        {language ? <Coloured text={text} language={language} /> : <Revealed text={text} />}
      </div>
    </Near>
  );
});

function Coloured({ text, language }: LongTextProps) {
  const tokens = useTokens(text, language);
  return text.split("\n").map((line, index) => (
    <Fragment key={index}>
      {index > 0 && "\n"}
      <Highlighted text={line} tokens={tokens[index]} />
    </Fragment>
  ));
}

export function JsonText({ value }: { value: unknown }) {
  return (
    <div className="mono">
      <LongText text={JSON.stringify(value, null, 2)} language="json" />
    </div>
  );
}
