import { need } from "./doubt.ts";
import type { Argument } from "./shell-globs.ts";

/** A program's harmless options, with spaces between them. `-abc` stands for three. */
export interface Grammar {
  flags?: string;
  /** These take a value that names no file, in the same argument or the next. */
  valued?: string;
  /** These may have such a value, but only in the same argument. */
  optional?: string;
  /** Whether `-20` is an option. */
  counts?: boolean;
  /** Whether options may follow operands. Most programs of macOS would take them for files. */
  anyOrder?: boolean;
}

interface Option {
  name: string;
  value?: string;
}

export interface Invocation {
  options: Option[];
  operands: Argument[];
  /** How many of the operands come before `--`, if that is there. */
  beforeDashes?: number;
  has: (names: string) => boolean;
  valuesOf: (names: string) => string[];
}

export function namesOf(list = ""): string[] {
  return list
    .split(/\s+/)
    .flatMap((word) =>
      word.startsWith("--") ? word : word.match(/[^-]/g)?.map((one) => `-${one}`),
    )
    .filter((name) => name !== undefined);
}

/** Reads arguments as `getopt_long` would. Throws `Doubt` for an option that the grammar lacks. */
export function readOptions(args: Argument[], grammar: Grammar): Invocation {
  const flags = namesOf(grammar.flags);
  const valued = namesOf(grammar.valued);
  const optional = namesOf(grammar.optional);
  const options: Option[] = [];
  const operands: Argument[] = [];
  let beforeDashes: number | undefined;
  const rest = [...args];

  const take = (name: string, attached?: string) => {
    if (valued.includes(name) && attached === undefined) {
      const next = rest.shift();
      need(next && !next.matched, `${name} has no certain value`);
      options.push({ name, value: next.text });
    } else {
      const known = [...valued, ...optional, ...(attached === undefined ? flags : [])];
      need(known.includes(name), `${name} is not known to be harmless`);
      options.push({ name, value: attached });
    }
  };

  for (let next = rest.shift(); next; next = rest.shift()) {
    const { text } = next;
    if (beforeDashes !== undefined || !/^-./s.test(text)) {
      operands.push(next);
      continue;
    }
    need(grammar.anyOrder || operands.length === 0, `${text} follows a file`);
    if (text === "--") beforeDashes = operands.length;
    else if (grammar.counts && /^-\d+$/.test(text)) options.push({ name: text });
    else if (text.startsWith("--")) {
      const [, name = "", value] = /^([^=]*)(?:=(.*))?$/s.exec(text) ?? [];
      take(name, value);
    } else
      for (let at = 1; at < text.length; at++) {
        const name = `-${text[at]}`;
        const attached = flags.includes(name) ? undefined : text.slice(at + 1) || undefined;
        take(name, attached);
        if (attached !== undefined) break;
      }
  }

  const among = (names: string) => options.filter(({ name }) => namesOf(names).includes(name));
  return {
    options,
    operands,
    beforeDashes,
    has: (names) => among(names).length > 0,
    valuesOf: (names) => among(names).flatMap(({ value }) => value ?? []),
  };
}

/** Takes off the first operand, which is a pattern or a script and no file. */
export function takeText(operands: Argument[]): string {
  const first = operands.shift();
  need(first && !first.matched, "its pattern is missing, or may become the names of files");
  return first.text;
}
