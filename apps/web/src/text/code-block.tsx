import { memo } from "react";
import { CopyButton } from "../ui/copy-button.tsx";
import { LongText } from "./long-text.tsx";

export const CodeBlock = memo(function CodeBlock(props: { text: string; language: string }) {
  return (
    <div className="code-block box">
      <div className="code-tools row">
        <span>{props.language.slice(0, 20)}</span>
        <CopyButton text={props.text} label="Copy the code" />
      </div>
      <div className="mono">
        <LongText {...props} />
      </div>
    </div>
  );
});
