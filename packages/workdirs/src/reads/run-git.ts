import { execFile } from "node:child_process";
import { allowedEnvironment, type Environment } from "@farhand/core/support";

const fixed = ["-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"];

export interface GitPlace {
  directory: string;
  env: Environment | undefined;
  signal: AbortSignal;
}

/** The output of a git command that only looks. Rejects if it fails, or prints over 32 MiB. */
export function runGit(place: GitPlace, args: string[], input = ""): Promise<string> {
  const env = {
    ...allowedEnvironment(process.env),
    ...place.env,
    LC_ALL: "C",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_LAZY_FETCH: "1",
  };
  // Not as `cwd`, where Windows would look for the program first.
  const all = ["-C", place.directory, ...fixed, ...args];
  const options = { env, signal: place.signal, maxBuffer: 32 * 1024 * 1024, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile("git", all, options, (error: Error | null, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

export const fieldsOf = (output: string): string[] => output.split("\0").slice(0, -1);
