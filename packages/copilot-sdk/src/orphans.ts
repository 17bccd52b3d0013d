import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { promisify } from "node:util";

/**
 * Each shell command gets a process group of its own, so when the runtime is killed nothing ties
 * them to it but what they inherited. This variable marks them.
 */
export const markVariable = "FARHAND_RUNTIME";

/** Kills every process that carries `mark`. Does nothing on Windows, which hides environments. */
export async function killMarked(mark: string): Promise<void> {
  if (process.platform === "win32") return;
  const find = process.platform === "linux" ? findInProc : findWithPs;
  // A process may fork between being found and being killed, so look until none is left.
  for (let round = 0; round < 10; round++) {
    const pids = await find(`${markVariable}=${mark}`);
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
