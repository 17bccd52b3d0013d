import { need } from "./doubt.ts";
import { type Invocation, readOptions, takeText } from "./options.ts";
import type { ProgramCheck } from "./program.ts";
import { checkSearch, mayMatch, mustMatch, ripgrepGlobs, type Search } from "./tree-search.ts";

/** Takes a search's patterns off its operands, which leaves its paths. */
export function takePatterns({ operands, has, valuesOf }: Invocation): Search["patterns"] {
  const patterns = has("-e --regexp") ? valuesOf("-e --regexp") : [takeText(operands)];
  return has("-v --invert-match --not") ? undefined : patterns;
}

export const grep: ProgramCheck = async (args, at) => {
  const call = readOptions(args, {
    flags: `-EFGPiyvwxcLloqsbHhnTaIrR --extended-regexp --fixed-strings --perl-regexp --ignore-case
      --invert-match --word-regexp --line-regexp --count --files-with-matches --files-without-match
      --only-matching --quiet --no-messages --with-filename --no-filename --line-number --text
      --recursive --line-buffered`,
    valued: `-emABC --regexp --max-count --after-context --before-context --include --exclude
      --exclude-dir --binary-files`,
    optional: "--color --colour --context",
    counts: true,
    anyOrder: true,
  });
  const followsLinks = call.has("-R");
  const search = { patterns: takePatterns(call), chooses: grepFilters(call), followsLinks };
  const paths = call.operands.map(({ text }) => text);
  if (!call.has("-rR --recursive")) for (const path of paths) await at.read(path);
  else for (const path of paths.length > 0 ? paths : ["."]) await checkSearch(path, search, at);
};

/** The last filter that matches a file decides. If none does, the first says what is usual. */
function grepFilters({ options, valuesOf }: Invocation): Search["chooses"] {
  const folders = valuesOf("--exclude-dir").map(mustMatch);
  const filters = options
    .filter(({ name }) => name === "--include" || name === "--exclude")
    .map(({ name, value = "" }) => {
      const wanted = name === "--include";
      // The grep of macOS also tries a glob on the whole path, where `*` matches a slash.
      const byName = /^\*?[^*]*$/.test(value) ? value : "*";
      return { wanted, matches: wanted ? mayMatch(byName) : mustMatch(value) };
    });
  return (path, isDirectory) =>
    isDirectory
      ? !folders.some((matches) => matches(path))
      : (filters.findLast(({ matches }) => matches(path))?.wanted ?? !filters[0]?.wanted);
}

const unignoring = "-u --unrestricted --no-ignore --no-ignore-vcs";

export const ripgrep: ProgramCheck = async (args, at, piped) => {
  const call = readOptions(args, {
    flags: `-FPUiSsvwxcloqHInNa.0 ${unignoring} --fixed-strings --pcre2 --multiline --ignore-case
      --smart-case --case-sensitive --invert-match --word-regexp --line-regexp --count --count-matches
      --files-with-matches --files-without-match --only-matching --quiet --with-filename --no-filename
      --line-number --no-line-number --column --heading --no-heading --no-messages --text --hidden
      --files --json --vimgrep --stats --trim --null --no-config --multiline-dotall`,
    valued: `-egtTmABCMd --regexp --glob --type --type-not --max-count --after-context --before-context
      --context --max-columns --max-depth --max-filesize --color --sort`,
    anyOrder: true,
  });
  if (call.has("--files")) {
    for (const { text } of call.operands) await at.locate(text);
    return;
  }
  const search = {
    patterns: takePatterns(call),
    skipsIgnored: !call.has(unignoring),
    // A file of a wanted type is searched even if it is hidden.
    skipsHidden: !call.has("-.ut --hidden --unrestricted --type"),
    chooses: ripgrepGlobs(call.valuesOf("-g --glob")),
  };
  const paths = call.operands.map(({ text }) => text);
  need(!paths.includes("-"), "it mixes its input with files");
  for (const path of paths.length > 0 || piped ? paths : ["."]) await checkSearch(path, search, at);
};
