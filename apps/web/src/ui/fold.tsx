import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface FoldProps {
  summary: ReactNode;
  /** How it starts; or with `onToggle`, how it is. */
  open?: boolean;
  onToggle?: () => void;
  children: ReactNode;
}

/** Unlike `details`, it draws nothing of what it hides. */
export function Fold(props: FoldProps) {
  const [own, setOwn] = useState(!!props.open);
  const open = props.onToggle ? !!props.open : own;
  return (
    <div className="fold">
      <button type="button" aria-expanded={open} onClick={props.onToggle ?? (() => setOwn(!own))}>
        <ChevronRight className="chevron" />
        {props.summary}
      </button>
      {open && <div className="fold-body">{props.children}</div>}
    </div>
  );
}
