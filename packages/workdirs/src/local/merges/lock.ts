import { randomInt, randomUUID } from "node:crypto";
import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { uptime } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { FarhandError } from "@farhand/core";
import { isProcessGone } from "@farhand/core/support";

const patienceMs = 60_000;
/** With the process id, it tells this process from an earlier one, as in a restarted container. */
const started = String(Math.round(performance.timeOrigin));

/**
 * Waits until no other call, of any process, merges in `cwd`. Each caller puts a file of its own in
 * `directory`, and goes on if it then sees no other. So a killed process's file can be removed by
 * anyone, with no risk of removing a successor's.
 */
export async function lock(
  directory: string,
  cwd: string,
  signal: AbortSignal,
): Promise<AsyncDisposable> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const own = `${process.pid}_${started}_${randomUUID()}`;
  const release = () => rm(join(directory, own), { force: true });
  const deadline = Date.now() + patienceMs;
  while (true) {
    await using stack = new AsyncDisposableStack();
    stack.defer(release);
    await writeFile(join(directory, own), "");
    const rival = await findRival(directory, own);
    if (rival === undefined) return stack.move();
    await release();
    if (Date.now() > deadline) {
      const message = `Process ${Number.parseInt(rival)} is applying changes to ${cwd}. Wait for it. If it is not, remove ${join(directory, rival)}.`;
      throw new FarhandError("conflict", message, { reason: "locked" });
    }
    // At random, so that two who saw each other do not meet again.
    await setTimeout(randomInt(10, 100));
    signal.throwIfAborted();
  }
}

async function findRival(directory: string, own: string): Promise<string | undefined> {
  for (const name of await readdir(directory)) {
    const [pid, since] = name.split("_");
    const file = join(directory, name);
    const stats = name === own ? undefined : await stat(file).catch(() => undefined);
    if (!stats || since === undefined) continue;
    const isLeftOver =
      Number(pid) === process.pid
        ? since !== started
        : isProcessGone(Number(pid)) || stats.mtimeMs < Date.now() - uptime() * 1000;
    if (!isLeftOver) return name;
    await rm(file, { force: true });
  }
  return undefined;
}
