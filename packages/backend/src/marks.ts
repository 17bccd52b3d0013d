import { execFile } from "node:child_process";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Logger, messageOf } from "@farhand/core";
import { isProcessGone } from "@farhand/core/support";

/**
 * Each shell command gets a process group of its own, so when the runtime is killed nothing ties
 * them to it but what they inherited. This variable marks them.
 */
const markVariable = "FARHAND_RUNTIME";

/** What ties a runtime's commands to it. */
interface Mark {
  /** Add it to the runtime's environment. */
  env: Record<string, string>;
  /** An empty directory for the runtime. While it exists, `sweepMarks` knows of the mark. */
  home: string;
  /** Kills all that carries the mark, and removes `home`. Never throws. */
  cleanUp(): Promise<void>;
}

export async function createMark(directory: string, logger: Logger): Promise<Mark> {
  await sweepMarks(directory, logger);
  const mark = `${process.pid}-${crypto.randomUUID()}`;
  const home = join(directory, mark);
  await mkdir(home, { recursive: true, mode: 0o700 });
  return { env: { [markVariable]: mark }, home, cleanUp: () => cleanUp(directory, mark, logger) };
}

/** Ends what a process left behind when it was killed together with its runtime. */
export async function sweepMarks(directory: string, logger: Logger): Promise<void> {
  for (const mark of await readdir(directory).catch(() => [])) {
    if (isProcessGone(Number.parseInt(mark))) await cleanUp(directory, mark, logger);
  }
}

async function cleanUp(directory: string, mark: string, logger: Logger): Promise<void> {
  try {
    await killCarrying(markVariable, mark);
    await rm(join(directory, mark), { recursive: true, force: true });
  } catch (error) {
    logger.warn("Could not clean up after a runtime.", { error: messageOf(error) });
  }
}

/** Kills every process with this variable. Does nothing on Windows, which hides environments. */
async function killCarrying(name: string, value: string): Promise<void> {
  if (process.platform === "win32") return;
  const find = process.platform === "linux" ? findInProc : findWithPs;
  // A process may fork between being found and being killed, so look until none is left.
  for (let round = 0; round < 10; round++) {
    const pids = await find(`${name}=${value}`);
    if (pids.length === 0) return;
    for (const pid of pids) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
    }
  }
}

async function findInProc(entry: string): Promise<number[]> {
  const found: number[] = [];
  for (const pid of (await readdir("/proc")).map(Number).filter(Number.isInteger)) {
    const environment = await readFile(`/proc/${pid}/environ`, "latin1").catch(() => "");
    if (environment.split("\0").includes(entry)) found.push(pid);
  }
  return found;
}

async function findWithPs(entry: string): Promise<number[]> {
  const options = { maxBuffer: 256 * 1024 * 1024 };
  const { stdout } = await promisify(execFile)("ps", ["-axEww", "-o", "pid=,command="], options);
  return stdout
    .split("\n")
    .filter((line) => line.split(" ").includes(entry))
    .map((line) => Number.parseInt(line));
}
