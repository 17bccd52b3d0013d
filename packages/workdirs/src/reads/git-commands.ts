import { lstatSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../roots.ts";
import { need } from "./doubt.ts";
import { withHome } from "./file-tools.ts";
import { checkPatches, historyGrammar } from "./git-patches.ts";
import { checkSubmodules, openRepository, type Repository } from "./git-repository.ts";
import type { Inspection } from "./inspection.ts";
import { type Grammar, readOptions, takeText } from "./options.ts";
import type { ProgramCheck } from "./program.ts";
import { fieldsOf, runGit } from "./run-git.ts";
import { takePatterns } from "./search-programs.ts";
import { holdsLogin } from "./secrets.ts";
import type { Argument } from "./shell-globs.ts";
import { checkSearchedFile } from "./tree-search.ts";

type Subcommand = (
  args: Argument[],
  repository: Repository,
  at: Inspection,
) => Promise<void> | void;

/** It shows names and messages, but nothing that a file holds. */
const lists =
  (grammar: Grammar): Subcommand =>
  async (args, _, at) => {
    for (const { text } of readOptions(args, { ...grammar, anyOrder: true }).operands)
      await at.locate(text);
  };

/** Given a name, and no `--list`, it would make a branch or a tag. */
const listsRefs =
  (flags: string): Subcommand =>
  (args) => {
    const valued = "--sort --format --contains --points-at --merged --no-merged";
    const call = readOptions(args, { flags: `${flags} --list`, valued, anyOrder: true });
    need(call.operands.length === 0 || call.has("-l --list"), "it would make a ref");
    // Some of these take the next argument only if it is no option.
    need(
      !call.valuesOf(valued.replace("--sort", "")).some((value) => value.startsWith("-")),
      "a value is missing",
    );
  };

const status: Subcommand = async (args, repository, at) => {
  const flags = "-sbz --short --branch --long --show-stash --no-renames";
  await lists({ flags, optional: "-u --porcelain --untracked-files --ignored" })(
    args,
    repository,
    at,
  );
  await checkSubmodules(repository, at);
};

const blame: Subcommand = async (args, { top, settings }, at) => {
  const grammar = {
    flags: "-wsel --porcelain --line-porcelain",
    valued: "-L --date",
    anyOrder: true,
  };
  // It quotes a line of that file if the line is no commit's id.
  for (const setting of settings) {
    const [, list] = /^blame\.ignorerevsfile=(.+)/s.exec(setting) ?? [];
    if (list) await at.in(top).read(withHome(list));
  }
  const { operands } = readOptions(args, grammar);
  need(operands.length === 1, "it names a revision");
  need((await at.read(takeText(operands))).stats?.isFile(), "its file is not there");
};

const grep: Subcommand = async (args, { settings }, at) => {
  const call = readOptions(args, {
    flags: "-EFPiIvwclLnhHoq --line-number --ignore-case --count --name-only --heading --no-color",
    valued: "-eABC",
    anyOrder: true,
  });
  const count = call.operands.length;
  const search = { patterns: takePatterns(call) };
  // What comes before `--`, or is no file, is a revision.
  const taken = count - call.operands.length;
  need((call.beforeDashes ?? taken) === taken, "it searches a revision");
  for (const { text } of call.operands) {
    const { stats } = await at.locate(text);
    need(
      !text.startsWith(":") && (stats || call.beforeDashes !== undefined),
      "it searches a revision",
    );
  }
  need(!settings.some((one) => one.startsWith("submodule.recurse")), "it searches submodules");
  const paths = call.operands.map(({ text }) => text);
  for (const name of fieldsOf(await runGit(at, ["ls-files", "-z", "--", ...paths]))) {
    await at.pace();
    const file = join(at.directory, name);
    need(!name.includes("\uFFFD"), "a file's name is not UTF-8");
    if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) continue;
    // A tracked directory may since have become a link.
    need(realpathSync.native(file) === file && isWithin(at.top, file), `${name} is outside`);
    await checkSearchedFile(file, search, at);
  }
};

const remote: Subcommand = (args, { settings }) => {
  const words = args.map(({ text }) => text).join(" ");
  need(/^(-v|--verbose|get-url \w+|)$/.test(words), "it may change a remote");
  const addresses = settings.filter((one) => /^(remote|url)\./.test(one));
  need(!addresses.some(holdsLogin), "an address holds a login");
};

const subcommands = new Map<string, Subcommand>(
  Object.entries({
    status,
    blame,
    grep,
    remote,
    log: (args, repository, at) => checkPatches("log", args, repository, at),
    show: (args, repository, at) => checkPatches("show", args, repository, at),
    async diff(args, repository, at) {
      await checkSubmodules(repository, at);
      await checkPatches("diff", args, repository, at);
    },
    branch: listsRefs("-arv --all --remotes --verbose --show-current --no-color"),
    tag: listsRefs("-l"),
    stash: (args) => need(args.length === 1 && args[0]?.text === "list", "it may change the stash"),
    describe: lists({ flags: "--tags --always --long", optional: "--abbrev" }),
    shortlog: lists({ flags: "-sne --all --no-merges", valued: "--since" }),
    "merge-base": lists({ flags: "--is-ancestor" }),
    "rev-list": lists(historyGrammar),
    "rev-parse": lists({
      flags: "-q --verify --show-toplevel --show-prefix --git-dir --is-inside-work-tree",
      optional: "--short --abbrev-ref",
    }),
    "ls-files": lists({
      flags: "-cdoisz --cached --deleted --others --ignored --stage --exclude-standard",
    }),
    "ls-tree": lists({ flags: "-rdtl --name-only" }),
    "check-ignore": lists({ flags: "-q" }),
  } satisfies Record<string, Subcommand>),
);

export const git: ProgramCheck = async (given, start) => {
  const args = [...given];
  let at = start;
  let name = takeText(args);
  for (; ["--no-pager", "-P", "-C"].includes(name); name = takeText(args))
    if (name === "-C") at = at.in((await at.locate(takeText(args))).real);
  if (name === "--version" && args.length === 0) return;
  const subcommand = subcommands.get(name);
  need(subcommand, `git ${name} is not known to be harmless`);
  const repository = await openRepository(at);
  if (repository) return subcommand(args, repository, at);
  // Outside a repository git only fails, unless it is given files to turn to.
  const isPlain = ({ text }: Argument) =>
    /^(-\d+|-sb?|--(oneline|short|stat|porcelain))$/.test(text);
  need(args.every(isPlain), "there is no repository");
};
