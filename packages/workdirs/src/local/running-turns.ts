import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { readdir, readFile, rm, stat } from "node:fs/promises";
import { tmpdir, uptime } from "node:os";
import { join } from "node:path";
import { isProcessGone } from "@farhand/core/support";
import { z } from "zod";

const markSchema = z.object({ key: z.string(), cwd: z.string() });

/** With the process id, it tells this process from an earlier one, as in a restarted container. */
const started = String(Math.round(performance.timeOrigin));

/**
 * Which chats are running a turn on this machine, and where. A source and its workers may share a
 * machine and a project, so each turn has a file in a directory that all of a user's processes see.
 */
export class RunningTurns {
  readonly #fallback: string;
  readonly #isShared: boolean;

  /**
   * `fallback` is for a machine whose temporary directory cannot be used. Without `shared` it is
   * always used, and only the processes that are given the same one see the marks.
   */
  constructor(fallback: string, { shared = true } = {}) {
    this.#fallback = fallback;
    this.#isShared = shared;
  }

  /** Never throws: a full disk must not stop a turn. */
  mark(key: string, cwd: string): Disposable {
    try {
      const file = join(this.#directory(), `${process.pid}_${started}_${crypto.randomUUID()}`);
      writeFileSync(file, JSON.stringify({ key, cwd }));
      return { [Symbol.dispose]: () => rmSync(file, { force: true }) };
    } catch {
      return { [Symbol.dispose]() {} };
    }
  }

  async list(): Promise<{ key: string; cwd: string }[]> {
    const directory = this.#directory();
    // A mark is gone if its turn has ended meanwhile.
    const read = (name: string) => readMark(directory, name).catch(() => undefined);
    return (await Array.fromAsync(await readdir(directory), read)).filter((mark) => !!mark);
  }

  #directory(): string {
    const shared = this.#isShared ? sharedDirectory() : undefined;
    if (shared) return shared;
    mkdirSync(this.#fallback, { recursive: true });
    return this.#fallback;
  }
}

function sharedDirectory(): string | undefined {
  const uid = process.getuid?.();
  const shared = join(tmpdir(), `farhand-turns-${uid ?? "user"}`);
  try {
    mkdirSync(shared, { recursive: true, mode: 0o700 });
    const stats = lstatSync(shared);
    return stats.isDirectory() && (uid === undefined || stats.uid === uid) ? shared : undefined;
  } catch {
    // It may be read-only.
    return undefined;
  }
}

/** Undefined for a mark that a killed process has left, which is removed. */
async function readMark(directory: string, name: string) {
  const file = join(directory, name);
  const [pid, since] = name.split("_");
  const isLeftOver =
    Number(pid) === process.pid
      ? since !== started
      : isProcessGone(Number(pid)) || (await stat(file)).mtimeMs < Date.now() - uptime() * 1000;
  if (!isLeftOver) return markSchema.parse(JSON.parse(await readFile(file, "utf8")));
  await rm(file, { force: true });
  return undefined;
}
