import { spawn } from "node:child_process";
import { devNull } from "node:os";
import { FarhandError } from "@farhand/core";
import { toText } from "../disk/paths.ts";

/** Where git runs, and on which repository. That is always named, so git never looks for one. */
export interface GitLocation {
  cwd: string;
  env: { GIT_DIR: string } & Record<string, string>;
}

interface GitOptions {
  /** Each as `key=value`. */
  settings?: string[];
  /** The records for git's standard input, one character a byte. */
  input?: Iterable<string>;
  signal?: AbortSignal | undefined;
  /** Exit code 1 is the answer "no", and no failure. */
  mayDecline?: boolean;
  /** Permissions for the group and others that git's new files lack, besides those of the umask. */
  umask?: number;
  /** Takes what git writes to stderr, one character a byte. */
  onWarning?: (text: string) => void;
}

// A repository's config is not trusted. The plumbing used here can start a program in three ways:
// a file system monitor, a hook, and the fetch of an object that a partial clone lacks.
const inertSettings = ["core.fsmonitor=", `core.hooksPath=${devNull}`];
const inertEnv = {
  GIT_ALLOW_PROTOCOL: "none",
  GIT_NO_LAZY_FETCH: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_OPTIONAL_LOCKS: "0",
  LC_ALL: "C",
};

/** A parent git, as in a hook, leaves variables that would point this one at its repository. */
const foreignVariable = /^GIT_(?!EXEC_PATH$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/i;

/** Git's output as it comes. Returns whether git said yes. Leaving early ends the process. */
export async function* gitStream(
  location: GitLocation,
  args: string[],
  { input = [], signal, mayDecline, onWarning, settings = [], umask }: GitOptions = {},
): AsyncGenerator<Buffer, boolean> {
  signal?.throwIfAborted();
  const inherited = Object.entries(process.env).filter(([name]) => !foreignVariable.test(name));
  const flags = [...inertSettings, ...settings].flatMap((setting) => ["-c", setting]);
  // With `cwd`, Windows or a relative entry in PATH could find a "git" among the user's files.
  const command = ["git", "-C", location.cwd, ...flags, ...args];
  const [program = "", ...rest] = umask ? [...shellWith(umask), ...command] : command;
  const child = spawn(program, rest, {
    env: { ...Object.fromEntries(inherited), ...inertEnv, ...location.env },
    signal,
    windowsHide: true,
  });
  const ended = new Promise<Error | number | null>((resolve) => {
    child.on("error", resolve).on("close", resolve);
  });
  let complaint = "";
  child.stderr.on("data", (chunk: Buffer) => {
    complaint = (complaint + String(chunk)).slice(-1000);
    onWarning?.(chunk.toString("latin1"));
  });
  // If git stops reading, its exit code says why.
  child.stdin.on("error", () => {}).end(asLines(input, endOf(args)), "latin1");
  try {
    yield* child.stdout as AsyncIterable<Buffer>;
    const end = await ended;
    signal?.throwIfAborted();
    if (end === 0 || (end === 1 && mayDecline)) return end === 0;
    if (end instanceof Error && "code" in end && end.code === "ENOENT") {
      throw new FarhandError(
        "unsupported",
        "Checkpoints need git, and it is not on the PATH. Install git 2.30 or later.",
        { cause: end },
      );
    }
    throw new FarhandError(
      "runtime_failed",
      `git ${args[0]} failed in ${location.cwd}: ${complaint.trim() || String(end)}. Check that "git status" works there.`,
    );
  } finally {
    child.kill();
  }
}

/** Node cannot give a child a umask of its own. */
function shellWith(umask: number): string[] {
  if (process.platform === "win32") return [];
  return ["/bin/sh", "-c", `umask "$(printf %o $(($(umask) | ${umask})))" && exec "$@"`, "sh"];
}

/** Git's whole output, one character a byte. */
export async function git(
  location: GitLocation,
  args: string[],
  options?: GitOptions,
): Promise<string> {
  return Buffer.concat(await Array.fromAsync(gitStream(location, args, options))).toString(
    "latin1",
  );
}

/** Git's output as records: lines, or with `-z` what NUL ends. */
export async function gitRecords(location: GitLocation, args: string[], options?: GitOptions) {
  return records(await git(location, args, options), endOf(args));
}

/** The one line that git prints, as text. Undefined if git's answer is "no". */
export async function gitAnswer(location: GitLocation, args: string[], signal?: AbortSignal) {
  const [line] = await gitRecords(location, args, { signal, mayDecline: true });
  return line && toText(line);
}

/** The answer of a command that gives it as its exit code. */
export async function gitAgrees(location: GitLocation, args: string[], signal?: AbortSignal) {
  const stream = gitStream(location, args, { signal, mayDecline: true });
  for (;;) {
    const step = await stream.next();
    if (step.done) return step.value;
  }
}

function endOf(args: string[]): string {
  return args.includes("-z") || args.includes("--pathspec-file-nul") ? "\0" : "\n";
}

/** Splits `output` into the records that each end with `end`. */
export function records(output: string, end = "\n"): string[] {
  return output.split(end).filter(Boolean);
}

export function asLines(items: Iterable<string>, end = "\n"): string {
  return Array.from(items, (item) => item + end).join("");
}
