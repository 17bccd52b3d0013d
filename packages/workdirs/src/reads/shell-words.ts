import type { Word, WordPart } from "unbash";
import { need } from "./doubt.ts";

export interface ShellWord {
  /** Without its quoting. It is what the program gets, unless `glob` matches something. */
  text: string;
  /** Present if the word has wildcards. It is `text` with `wildcard` in the place of each. */
  glob?: string;
}

/** Stands for `*`, `?` and `[…]` alike, so it matches all that they do. No script holds a NUL. */
export const wildcard = "\0";

/** Throws `Doubt` if the shell would expand anything in the word but wildcards. */
export function wordOf({ text, value, parts }: Word): ShellWord {
  need(!text.includes("\\\n"), "a word goes on in the next line");
  const pieces = parts ?? [{ type: "Literal", text, value, pos: 0, end: 0 }];
  // Each escaped character and each quoted piece becomes a letter.
  const unquoted = pieces
    .map((part) => (part.type === "Literal" ? part.text.replace(/\\./gs, "x") : "x"))
    .join("");
  need(!/[$`"'\\\s;&|<>()*?]|^#/.test(unquoted), "a word is not literal");
  need(between(unquoted, "[", "]") === "", "a word is not literal");
  need(!/(^|[=:])~/.test(unquoted), "it names a home directory");
  need(!/,|\.\./.test(between(unquoted, "{", "}")), "it has braces");
  const glob = pieces.map(patternOf).join("");
  return glob.includes(wildcard) ? { text: value, glob } : { text: value };
}

/** What lies between the first `open` and the last `close`. */
function between(text: string, open: string, close: string): string {
  const start = text.indexOf(open);
  return start === -1 ? "" : text.slice(start + 1, Math.max(text.lastIndexOf(close), 0));
}

function patternOf(part: WordPart): string {
  if (part.type === "Literal" || part.type === "SingleQuoted") return part.value;
  if (part.type === "Glob") {
    need(/^([*?]|\[[!^]?[\w.-]+\])$/.test(part.text), "a pattern is too intricate");
    return wildcard;
  }
  need(part.type === "DoubleQuoted", "it has an expansion");
  const expands = /`|\$[\w{([@*#?$!-]/.test(part.text.replace(/\\./gs, " "));
  need(!expands, "it has an expansion");
  return part.parts.map(patternOf).join("");
}
