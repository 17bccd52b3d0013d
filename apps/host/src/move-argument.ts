import { resolve } from "node:path";
import { FarhandError, type MoveRequest } from "@farhand/core";

export const moveUsage = "WORKER [--no-files] [--cwd DIR]";

/** `.` is the source. `here` is the user's directory, if the source is on this machine. */
export function moveRequest(
  { to, cwd, files }: { to: string; cwd?: string; files?: boolean },
  here: string | undefined,
): MoveRequest {
  if (to !== ".") return { to, cwd, files };
  return { to: null, cwd: here === undefined ? cwd : resolve(here, cwd ?? "."), files };
}

/** What follows `/move`. The directory comes last, so that it may have spaces. */
export function parseMove(argument: string, here: string | undefined): MoveRequest {
  const noFiles = /\s--no-files(?=\s|$)/;
  const form = /^([^\s-]\S*)(?:\s+--cwd[\s=]\s*(["']?)(.+?)\2)?$/s;
  const [, to, , cwd] = form.exec(argument.replace(noFiles, "").trim()) ?? [];
  if (to === undefined) throw new FarhandError("invalid_input", `Write /move ${moveUsage}.`);
  return moveRequest({ to, cwd, files: !noFiles.test(argument) }, here);
}
