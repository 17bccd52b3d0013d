import type { Identity } from "@farhand/core/api";

/** How a user reaches a source from a shell: the program's name, and flags such as `--store FILE`. */
export type CommandLine = NonNullable<Identity["commandLine"]>;

const advised = "(?:recover|(?:apply|attach|chat|diff|get|move|rm|run|show|sync) )";
/** A command that ends its line after a colon, or that stands between backticks. */
const advice = new RegExp(
  `(?<=: )farhand (${advised}.*)$|(?<=\`)farhand (${advised}[^\`\\n]*)(?=\`)`,
  "gm",
);

/**
 * Notices and errors advise `farhand` commands without knowing how the user runs the program, or
 * which source it must reach. This rewrites each of them, so that it works as it is shown.
 */
export function pasteable(text: string, { program, flags }: CommandLine): string {
  return text.replace(advice, (_, ending?: string, quoted?: string) =>
    `${program} ${ending ?? quoted} ${flags}`.trimEnd(),
  );
}
