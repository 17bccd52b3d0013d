import { need } from "./doubt.ts";
import { readOptions, takeText } from "./options.ts";
import type { ProgramCheck } from "./program.ts";

// Programs that take a little language, of which only a part is harmless.

/** Seds disagree on whether a slash in brackets ends the expression, so none may be there. */
const expression = String.raw`(?:[^/\\[\n]|\\[^\n]|\[\^?(?:[^/\\[\]\n^]|\[:\w+:\])+\])*`;
const address = String.raw`(?:\d+|\$|/${expression}/)`;
const range = String.raw`(?:${address}(?:,(?:${address}|\+\d+))?!?)?`;
const substitution = String.raw`s/${expression}/(?:[^/\\\n]|\\[^\n])*/[gip\d]*`;
/** Printing, deleting, quitting and substituting. Not `r`, `w` or `e`, which reach files and programs. */
const sedCommand = new RegExp(String.raw` *${range}(?:[pdq=]|${substitution}) *(?:;|$)`, "gy");

export const sed: ProgramCheck = async (args, at) => {
  const { operands, has, valuesOf } = readOptions(args, { flags: "-nEr --quiet", valued: "-e" });
  for (const script of has("-e") ? valuesOf("-e") : [takeText(operands)])
    need(script.replace(sedCommand, "") === "", "its script may do more than print");
  for (const { text } of operands) await at.read(text);
};

export const jq: ProgramCheck = async (args, at) => {
  const { operands } = readOptions(args, { flags: "-rcSsej --raw-output --compact-output" });
  const reachesOut = /\$|(?<![\w.])env\b|\.\.env|\d\.env|import|include|modulemeta|get_/;
  need(!reachesOut.test(takeText(operands)), "its filter may read the environment or a module");
  for (const { text } of operands) await at.read(text);
};

const findWords = new Set(
  "( ) ! -not -a -and -o -or -print -print0 -prune -quit -ls -empty -depth -xdev -executable".split(
    " ",
  ),
);
const findTests =
  /^-(i?name|i?path|i?wholename|i?regex|type|(max|min)depth|size|[acm](time|min)|perm|printf)$/;

export const find: ProgramCheck = async (args, at) => {
  const rest = [...args];
  while (rest[0] && !/^[-(!]/.test(rest[0].text)) await at.locate(rest.shift()?.text ?? "");
  for (let word = rest.shift(); word; word = rest.shift()) {
    need(!word.matched, "a pattern may become the names of files");
    if (findWords.has(word.text)) continue;
    const isNewer = word.text === "-newer";
    need(isNewer || findTests.test(word.text), `${word.text} is not known to be harmless`);
    const value = takeText(rest);
    if (isNewer) await at.locate(value);
  }
};
