import { FarhandError } from "@farhand/core";
import { split } from "shlex";

/** Stands in for a backslash that the lexer must leave alone. No argument of a process can hold it. */
const kept = "\0";

/**
 * Splits a command into words by a shell's rules for quotes. No shell is involved, so nothing is
 * expanded. A backslash stays, as a Windows path needs. On other systems, one that comes before
 * white space or a quote escapes it. `option` names the command's origin, for an error.
 */
export function wordsOf(command: string, option: string, platform = process.platform): string[] {
  const literal = platform === "win32" ? /\\/g : /\\\\|\\(?![\s"'])/g;
  try {
    return split(command.replace(literal, (backslashes) => kept.repeat(backslashes.length))).map(
      (word) => word.replaceAll(kept, "\\"),
    );
  } catch {
    // The command is not quoted, since an argument may be a key.
    throw new FarhandError(
      "invalid_input",
      `A command of ${option} has a quote that is never closed. Close it, or put the other kind of quotes round that word.`,
    );
  }
}
