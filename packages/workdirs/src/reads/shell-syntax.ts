import { type Command, parse, type PipelineNode, type Redirection, type Statement } from "unbash";
import { Doubt, need } from "./doubt.ts";
import { type ShellWord, wordOf } from "./shell-words.ts";

export interface SimpleCommand {
  name: string;
  words: ShellWord[];
  /** The files after `<`. */
  inputs: string[];
}

/** Pipelines that are joined by `&&` and `||`. */
export type Chain = { after?: "&&" | "||"; pipeline: SimpleCommand[] }[];

const longestScript = 10_000;
const mostCommands = 50;
/** All but tab and newline. Parsers and shells disagree about them. */
const controlCharacter = /[^\P{Cc}\t\n]/u;
const separators = /^(?:[ \t\n;|]|&&|(?<=[ \t])\\\n|(?<=[ \t\n])#[^\n]*\n)*$/;

/**
 * The chains of a bash script that has nothing but simple commands with literal words, and writes
 * to no file. Throws `Doubt` for any other.
 */
export function parseScript(source: string): Chain[] {
  need(source.length <= longestScript, "it is too long to check");
  need(source.isWellFormed() && !controlCharacter.test(source), "it has control characters");
  const script = parse(source);
  need(!script.errors?.length, "it does not parse");
  const commands: Command[] = [];
  const chains = script.commands.map((statement) => chainOf(statement, commands));
  need(commands.length <= mostCommands, "it is too long to check");
  refuseSkippedText(source, commands);
  return chains;
}

function chainOf({ command, background }: Statement, seen: Command[]): Chain {
  need(!background, "it runs in the background");
  if (command.type !== "AndOr") return [{ pipeline: pipelineOf(command, seen) }];
  return command.commands.map((node, at) => ({
    after: command.operators[at - 1],
    pipeline: pipelineOf(node, seen),
  }));
}

function pipelineOf(node: PipelineNode, seen: Command[]): SimpleCommand[] {
  return (node.type === "Pipeline" ? node.commands : [node]).map((command) => {
    need(command.type === "Command", "it is not a simple command");
    need(command.name && command.prefix.length === 0, "it does not start with a program");
    seen.push(command);
    const name = wordOf(command.name);
    need(!name.glob, "the program's name is a pattern");
    const words = command.args.map((word) => {
      need(word.type === "Word", "it sets a variable");
      return wordOf(word);
    });
    return { name: name.text, words, inputs: command.redirects.flatMap(inputOf) };
  });
}

function inputOf(redirect: Redirection): string[] {
  need(redirect.type === "Redirect" && redirect.target, "it has a here-document");
  const { operator, descriptor } = redirect;
  const { text, glob } = wordOf(redirect.target);
  if (operator === "<" && !descriptor && !glob) return [text];
  const ofOutput =
    !descriptor || (descriptor.type === "FileDescriptor" && [1, 2].includes(descriptor.value));
  if (ofOutput && operator === ">&" && /^[12]$/.test(redirect.target.text)) return [];
  if (ofOutput && [">", ">>", "&>"].includes(operator) && text === "/dev/null") return [];
  throw new Doubt("it redirects to a file");
}

/** The parser is tolerant, and may pass over text that bash would act on. */
function refuseSkippedText(source: string, commands: Command[]): void {
  const tokens = commands.flatMap(({ name, suffix }) => (name ? [name, ...suffix] : suffix));
  let at = 0;
  for (const { pos, end } of [...tokens, { pos: source.length, end: source.length }]) {
    const gap = `${at === 0 ? "\n" : ""}${source.slice(at, pos)}${pos === source.length ? "\n" : ""}`;
    need(pos >= at && separators.test(gap), "it has more than simple commands");
    at = end;
  }
}
