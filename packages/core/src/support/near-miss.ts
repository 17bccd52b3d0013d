import leven from "leven";

/** Longer text is no name, and is not worth the time that comparing it takes. */
const longestName = 100;
/** In a name this short, one changed letter often gives another real word. */
const longestWord = 6;
/** Real words that would otherwise pass for a misspelling of a tool or a field, as `base` of `bash`. */
const otherWords = new Set("base exit talk globe editor viewer patch test uri".split(" "));

const bare = (name: string) => name.toLowerCase().replace(/[\s_-]/g, "");
const letters = (name: string) => name.split("").sort().join("");

/** Edits between two bare names. Two letters that changed places are one edit. */
function distance(a: string, b: string): number {
  const edits = leven(a, b);
  return edits === 2 && letters(a) === letters(b) ? 1 : edits;
}

function closest(name: string, known: readonly string[], mostEdits: number): string | undefined {
  if (name.length > longestName || known.includes(name)) return undefined;
  return known
    .map((candidate) => ({ candidate, edits: distance(bare(name), bare(candidate)) }))
    .filter(({ edits }) => edits <= mostEdits)
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

/** The best guess at what was meant by a name that is certainly wrong. */
export function nearMiss(name: string, known: readonly string[]): string | undefined {
  const part = bare(name);
  const longer = known.filter((other) => other !== name && bare(other).includes(part));
  return (
    closest(name, known, Math.min(3, Math.floor(name.length / 3))) ??
    (part.length >= 3 && longer.length === 1 ? longer[0] : undefined)
  );
}

/**
 * For where an unknown name may be right: the known one that it differs from only by case, by `-`
 * and `_`, or by one slip of the finger.
 */
export function slipOf(name: string, known: readonly string[]): string | undefined {
  const meant = closest(name, known, 1);
  // Most short words are one letter from another.
  return meant && (meant.length >= 4 ? meant : closest(name, known, 0));
}

/** As `slipOf`, where names are free: `bsh` is `bash`, misspelt, but `hash` and `list_agent` may be other tools. */
export function misspellingOf(name: string, known: readonly string[]): string | undefined {
  const meant = slipOf(name, known);
  if (meant === undefined) return undefined;
  const [a, b] = [bare(name), bare(meant)];
  if (letters(a) === letters(b)) return meant;
  if (b.length > longestWord)
    return a.replaceAll("s", "") === b.replaceAll("s", "") ? undefined : meant;
  const isOtherWord = a[0] !== b[0] || a === `${b}s` || b === `${a}s` || otherWords.has(a);
  return isOtherWord ? undefined : meant;
}

/** A sentence to append to an error, with a space before it, or nothing. */
export function didYouMean(name: unknown, known: readonly string[]): string {
  const meant = typeof name === "string" ? nearMiss(name, known) : undefined;
  return meant === undefined ? "" : ` Did you mean "${meant}"?`;
}
