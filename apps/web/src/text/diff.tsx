import { memo, useMemo } from "react";
import { chunksOf, countLines } from "./chunks.ts";
import { Highlighted, languageOf, useTokens } from "./highlighted.tsx";
import { keptLength, Near } from "./near.tsx";

/** Where a piece of a patch begins. `within` is the sign of a line that the last piece cut short. */
interface Position {
  line: number;
  within?: string;
}

const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };
const fileHeader =
  /^(?:(?:diff |index |--- |\+\+\+ |===|rename |similarity |\w+ (?:file )?mode \d).*\n|\n)*/;

/** A unified diff of one file, of any size. Only the lines that name the file are left out. */
export const Diff = memo(function Diff({ patch, path }: { patch: string; path: string }) {
  const pieces = useMemo(() => {
    let position: Position = { line: 0 };
    return chunksOf(patch.replace(fileHeader, "")).map((text) => {
      const from = position;
      position = rowsOf(text, from).end;
      return { text, from };
    });
  }, [patch]);
  return (
    <div className="diff mono">
      {pieces.map(({ text, from }, index) => (
        <Near
          key={index}
          eager={index === 0}
          letsGo={patch.length > keptLength}
          lines={countLines(text)}
        >
          <Piece text={text} from={from} language={languageOf(path)} />
        </Near>
      ))}
    </div>
  );
});

function rowsOf(text: string, { line, within }: Position) {
  const rows = text
    .replace(/\n$/, "")
    .split("\n")
    .map((raw, index) => {
      if (index === 0 && within !== undefined) return { sign: within, text: raw };
      const sign = /^[-+ @\\]?/.exec(raw)?.[0] ?? "";
      if (sign === "@") line = Number(/\+(\d+)/.exec(raw)?.[1] ?? 0);
      // What follows the numbers is only git's guess at the enclosing function.
      if (kinds[sign] === "hunk") return { sign, text: /^@@[-+\d, ]*@@/.exec(raw)?.[0] ?? raw };
      return { sign, text: raw.slice(sign.length), number: line && sign !== "-" ? line++ : 0 };
    });
  return { rows, end: { line, within: text.endsWith("\n") ? undefined : rows.at(-1)?.sign } };
}

function Piece({ text, from, language }: { text: string; from: Position; language: string }) {
  const { rows } = rowsOf(text, from);
  const code = rows.map((row) => (kinds[row.sign] === "hunk" ? "" : row.text)).join("\n");
  const tokens = useTokens(code, language);
  return rows.map(({ sign, text, number }, index) => (
    <div key={index} className={`diff-row ${kinds[sign] ?? ""}`}>
      <span className="diff-number" aria-hidden>
        {number || ""}
      </span>
      <span className="diff-sign">{kinds[sign] === "hunk" ? "" : sign}</span>
      <span className="verbatim">
        <Highlighted text={text} tokens={tokens[index]} />
      </span>
    </div>
  ));
}

interface Lines {
  additions: number;
  deletions: number;
}

export function totalOf(files: Lines[]): Lines {
  const sum = (key: keyof Lines) => files.reduce((total, file) => total + file[key], 0);
  return { additions: sum("additions"), deletions: sum("deletions") };
}

export function DiffStat({ additions, deletions }: Lines) {
  return (
    <span className="diff-stat">
      {additions > 0 && <span className="good">+{additions.toLocaleString()}</span>}
      {deletions > 0 && <span className="bad">−{deletions.toLocaleString()}</span>}
    </span>
  );
}
