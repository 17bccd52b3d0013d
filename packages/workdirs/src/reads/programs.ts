import { need } from "./doubt.ts";
import { git } from "./git-commands.ts";
import { type Grammar, readOptions } from "./options.ts";
import type { ProgramCheck } from "./program.ts";
import { find, jq, sed } from "./script-programs.ts";
import { grep, ripgrep } from "./search-programs.ts";

/** It shows what its operands hold. `most`: a further operand would be a file to write. */
const reads =
  (grammar: Grammar, most = Infinity): ProgramCheck =>
  async (args, at) => {
    const { operands } = readOptions(args, grammar);
    need(operands.length <= most, "it would write a file");
    for (const { text } of operands) await at.read(text);
  };

/** It shows only the names, sizes and times of its operands, and of what is below them. */
const lists =
  (grammar: Grammar): ProgramCheck =>
  async (args, at) => {
    for (const { text } of readOptions(args, grammar).operands) await at.locate(text);
  };

/** It opens no file, provided that its arguments, joined by spaces, fit the pattern. */
const prints =
  (pattern = /^/): ProgramCheck =>
  (args) =>
    need(pattern.test(args.map(({ text }) => text).join(" ")), "it may do more than print");

/** Given a directory, it would read files that it was not given. */
const compares =
  (grammar: Grammar): ProgramCheck =>
  async (args, at) => {
    for (const { text } of readOptions(args, grammar).operands)
      need(!(await at.read(text)).stats?.isDirectory(), `${text} is a directory`);
  };

/** `-v` and `%n` would set a variable, such as PATH. */
const printf: ProgramCheck = ([format]) =>
  need(
    format && !format.matched && /^(?!-)([^%]|%%|%-?\d*[sd])*$/.test(format.text),
    "its format may do more than print",
  );

const test: ProgramCheck = async ([operator, path, ...rest], at) => {
  const isOfFile = /^-[defsrwxL]$/.test(operator?.text ?? "") && path && !path.matched;
  need(isOfFile && rest.every(({ text }) => text === "]"), "it is not a plain test of a file");
  await at.locate(path.text);
};

const ends = { flags: "-qv", valued: "-nc --lines --bytes", counts: true };

/** The programs that can be shown harmless, each with the options that have been looked into. */
export const programs = new Map<string, ProgramCheck>(
  Object.entries({
    cat: reads({ flags: "-AbeEnstTuv --number" }),
    head: reads(ends),
    tail: reads(ends),
    wc: reads({ flags: "-clmwL --lines --words --bytes --chars" }),
    nl: reads({ valued: "-bnsvw" }),
    tac: reads({}),
    cut: reads({ flags: "-s", valued: "-bcdf" }),
    sort: reads({ flags: "-bdfghnrsuV", valued: "-kt" }),
    uniq: reads({ flags: "-cdiu" }, 1),
    comm: reads({ flags: "-123" }),
    column: reads({ flags: "-t", valued: "-s" }),
    od: reads({ flags: "-bcx", valued: "-AjNt" }),
    xxd: reads({ flags: "" }, 1),
    file: reads({ flags: "-b --mime --mime-type" }),
    md5sum: reads({}),
    sha1sum: reads({}),
    sha256sum: reads({}),
    diff: compares({ flags: "-abBiqsuwy --brief", valued: "-U" }),
    cmp: compares({ flags: "-ls" }),

    ls: lists({
      flags: "-1aAcCdFghiklmnopqrRsStuUx --all --almost-all --group-directories-first",
      optional: "--color --sort --time-style",
    }),
    tree: lists({ flags: "-adfFhisC --dirsfirst --noreport --prune", valued: "-LIP" }),
    du: lists({ flags: "-abchkms --apparent-size", valued: "-d --max-depth --exclude" }),
    stat: lists({ valued: "-c --format" }),
    realpath: lists({}),
    readlink: lists({ flags: "-f" }),

    echo: prints(),
    true: prints(),
    false: prints(),
    tr: prints(),
    seq: prints(),
    sleep: prints(),
    basename: prints(),
    dirname: prints(),
    pwd: prints(),
    whoami: prints(),
    uname: prints(/^(-[amrs]+ ?)*$/),
    date: prints(/^(-u ?)?(\+\S*)?$/),
    which: prints(/^[\w .+-]*$/),

    printf,
    test,
    "[": test,
    find,
    sed,
    jq,
    grep,
    egrep: grep,
    fgrep: grep,
    rg: ripgrep,
    git,
  }),
);
