import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { offlineEnvironment } from "@farhand/harness";

export { freePort } from "../../../../packages/core/test/ports.ts";

export const cli = fileURLToPath(new URL("../../../host/bin/farhand.js", import.meta.url));

/** Root may read anything. Under this command it is held to a file's permissions, as any user is. */
export const asAnyUser =
  process.geteuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];

/** One run of the built command line, with `home` as its data directory and its user's home. */
export class Farhand implements AsyncDisposable {
  readonly child: ChildProcess;
  /** The exit code, once all output has been read. Null after a signal. */
  readonly exited: Promise<number | null>;
  stdout = "";
  stderr = "";

  constructor(
    home: string,
    args: string[],
    env: Record<string, string> = {},
    under: string[] = [],
    cwd = home,
  ) {
    const [program = "", ...words] = [...under, process.execPath, cli, ...args];
    this.child = spawn(program, words, {
      env: { PATH: process.env.PATH, ...offlineEnvironment(home), FARHAND_HOME: home, ...env },
      cwd,
    });
    this.child.stdout?.setEncoding("utf8").on("data", (text: string) => (this.stdout += text));
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => (this.stderr += text));
    this.exited = once(this.child, "close").then(([code]) => code as number | null);
  }

  get pid(): number {
    return this.child.pid ?? Number.NaN;
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** The whole lines of `--json` output so far. */
  get lines(): Record<string, unknown>[] {
    return this.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line) as Record<string, unknown>);
  }

  /** Waits for output on either stream. Throws, with all of it, if the process ends first. */
  async printed(pattern: RegExp): Promise<RegExpExecArray> {
    let ended = false;
    void this.exited.then(() => (ended = true));
    while (true) {
      const match = pattern.exec(this.stdout + this.stderr);
      if (match) return match;
      if (ended)
        throw new Error(`farhand ended before printing ${pattern}:\n${this.stdout}${this.stderr}`);
      await setTimeout(10);
    }
  }

  async kill(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    this.child.kill(signal);
    await this.exited;
  }

  [Symbol.asyncDispose](): Promise<void> {
    // SIGTERM would have a worker wait for its turns.
    return this.kill("SIGHUP");
  }
}

/** The process id of the runtime that a worker last started. */
export async function runtimePid(worker: Farhand): Promise<number> {
  await worker.printed(/runtime started/);
  return Number([...worker.stderr.matchAll(/runtime started\..* pid=(\d+)/g)].at(-1)?.[1]);
}

/** Whether a process runs. One that has ended and merely waits for its parent does not. */
export async function isRunning(pid: number): Promise<boolean> {
  return !["", "Z"].includes(await stateOf(pid));
}

/** The letter that `ps` gives a process, such as `T` for stopped. Empty if it is gone. */
export async function stateOf(pid: number): Promise<string> {
  const ps = spawn("ps", ["-o", "state=", "-p", String(pid)]);
  return (await ps.stdout.setEncoding("utf8").toArray()).join("").trim().charAt(0);
}

/** The files under `directory` that hold `text`. */
export async function filesHolding(directory: string, text: string): Promise<string[]> {
  const found: string[] = [];
  for (const entry of await readdir(directory, { recursive: true, withFileTypes: true })) {
    const path = `${entry.parentPath}/${entry.name}`;
    if (entry.isFile() && (await readFile(path).catch(() => "")).includes(text)) found.push(path);
  }
  return found;
}
