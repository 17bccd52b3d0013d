import type { Inspection } from "./inspection.ts";
import type { Argument } from "./shell-globs.ts";

/** Throws unless the program, given these arguments, only reads what is open. `piped`: its input is a pipe. */
export type ProgramCheck = (
  args: Argument[],
  at: Inspection,
  piped: boolean,
) => Promise<void> | void;
