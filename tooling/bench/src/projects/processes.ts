import { setTimeout } from "node:timers/promises";
import { run } from "./checkout.ts";

interface Process {
  pid: number;
  parent: number;
  miB: number;
  isGit: boolean;
}

/** This process, and all below it. */
async function family(): Promise<Process[]> {
  const table = await run(".", "ps", "-A", "-o", "pid=,ppid=,rss=,comm=");
  const all = [...table.matchAll(/(\d+) +(\d+) +(\d+) +(.*)/g)].map(
    ([, pid, parent, kiB, name]) => ({
      pid: Number(pid),
      parent: Number(parent),
      miB: Number(kiB) / 1024,
      isGit: /(^|\/)git[^/]*$/.test(name ?? ""),
    }),
  );
  const found = all.filter(({ pid }) => pid === process.pid);
  for (const { pid } of found) found.push(...all.filter(({ parent }) => parent === pid));
  return found;
}

/**
 * Resolves once no git has run for three seconds. What Farhand does after a chat has begun, such as
 * making a spare copy, then slows nobody else's timing.
 */
export async function atRest(): Promise<void> {
  for (let quietSince = performance.now(); performance.now() - quietSince < 3000;) {
    await setTimeout(100);
    if ((await family()).some(({ isGit }) => isGit)) quietSince = performance.now();
  }
}

/** How far each of `pids` grows during `work`, and the most that all git processes hold together, in MiB. */
export async function peakMemory(pids: number[], work: () => Promise<unknown>) {
  const sample = async () => {
    const all = await family();
    const git = all.reduce((sum, { isGit, miB }) => sum + (isGit ? miB : 0), 0);
    return [git, ...pids.map((pid) => all.find((one) => one.pid === pid)?.miB ?? 0)];
  };
  const before = await sample();
  let peaks = before;
  const ended = work().then(() => true);
  do {
    const now = await sample();
    peaks = peaks.map((peak, index) => Math.max(peak, now[index] ?? 0));
  } while (!(await Promise.race([ended, setTimeout(25, false)])));
  const [git = 0, ...grown] = peaks.map((peak, index) => peak - (before[index] ?? 0));
  return { git, grown };
}
