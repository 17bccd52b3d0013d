import { execFile } from "node:child_process";
import { appendFile, lstat } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import type { Stage } from "../stage.ts";

/** The user's own git settings would change what is timed. */
export const plainGit = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const options = { cwd, env: { ...process.env, ...plainGit }, maxBuffer: Infinity };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** A scratch clone that plays the user's project. The repository that it comes from is only read. */
export interface Checkout {
  path: string;
  /** Its size, in words. */
  description: string;
  /** Text files from all over the tree, and other ones each time. */
  pick(count: number): string[];
  /** Adds a new line to three files. Returns that line and one of the files. */
  edit(): Promise<Edit>;
  /** Takes back every edit. */
  reset(): Promise<void>;
}

export interface Edit {
  file: string;
  line: string;
}

export async function checkOut(stage: Stage, repository: string): Promise<Checkout> {
  const path = await stage.directory();
  const git = (...args: string[]) => run(path, "git", ...args);
  // Through git's transport, so that the clone has one pack and no unreachable object.
  await git("clone", "--quiet", "--no-local", "--", repository, ".");
  // Git does not trust the time of a file written in the same second as its index, and reads it.
  await setTimeout(1000);
  await git("status");

  const tracked = (await git("ls-files", "-z")).split("\0").slice(0, -1);
  let bytes = 0;
  for (const file of tracked) bytes += (await lstat(join(path, file))).size;
  const texts = (await git("grep", "-Ilz", ".").catch(() => ""))
    .split("\0")
    .filter((file) => /^\w[\w./-]*$/.test(file) && !file.includes("/."));
  if (texts.length === 0) throw new Error(`${repository} has no committed text file to edit.`);
  const commits = Number(await git("rev-list", "--count", "--all"));
  const packedKiB = Number(/size-pack: (\d+)/.exec(await git("count-objects", "-v"))?.[1]);

  let next = 0;
  const pick = (count: number) =>
    Array.from({ length: count }, () => texts[(next += 7919) % texts.length] ?? "");
  const whole = (value: number) => Math.round(value).toLocaleString("en");
  return {
    path,
    description: `${whole(tracked.length)} files of ${whole(bytes / 1e6)} MB, and ${whole(commits)} commits packed in ${whole((packedKiB * 1024) / 1e6)} MB`,
    pick,
    async edit() {
      const [line, files] = [crypto.randomUUID(), pick(3)];
      for (const file of files) await appendFile(join(path, file), `\n${line}\n`);
      return { file: files[0] ?? "", line };
    },
    async reset() {
      await git("checkout", "--quiet", "--", ".");
    },
  };
}
