import { existsSync, type Stats } from "node:fs";
import { readlink, realpath, stat } from "node:fs/promises";
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { PathPolicy } from "../path-policy.ts";
import { confine, isInsideRoots, isWithin } from "../roots.ts";
import { topOf } from "../workdir.ts";
import { need } from "./doubt.ts";
import { type GitPlace, runGit } from "./run-git.ts";
import { kindByContent, kindByName, needsLookInside, type SecretKind } from "./secrets.ts";

const timeLimitMs = 10_000;

export interface Located {
  /** With no link left in it. */
  real: string;
  /** Absent if nothing is there. */
  stats: Stats | undefined;
  /** The links that lead to it. */
  links: string[];
}

/** `committed`: a secret that git tracks, so all who have the repository have it too. */
export type Secrecy = "secret" | "committed" | undefined;

/** Looks at the disk on behalf of one call. Each check throws unless it finds no harm. */
export class Inspection implements GitPlace {
  readonly policy: PathPolicy;
  /** Where relative paths start. */
  readonly directory: string;
  /** Aborts when the call has been looked at for too long. */
  readonly signal: AbortSignal;
  #steps = 0;

  constructor(
    policy: PathPolicy,
    directory = policy.cwd,
    signal = AbortSignal.timeout(timeLimitMs),
  ) {
    this.policy = policy;
    this.directory = directory;
    this.signal = signal;
  }

  get env() {
    return this.policy.env;
  }

  /** All below it is the chat's own. */
  get top(): string {
    return topOf(this.policy);
  }

  in(directory: string): Inspection {
    return new Inspection(this.policy, directory, this.signal);
  }

  /** For each step of long, synchronous work. Now and then it lets the rest of the process run. */
  async pace(): Promise<void> {
    if (++this.#steps % 256 === 0) await setImmediate(undefined, { signal: this.signal });
  }

  /** The path leads to somewhere open, so its name, its size and its entries may be shown. */
  async locate(given: string): Promise<Located> {
    this.signal.throwIfAborted();
    const { spill, own = [], holdsKeys } = this.policy;
    // Not `resolve`, which would cancel a `..` that follows a symlink.
    const path = isAbsolute(given) ? given : this.directory + sep + given;
    const real = await confine(path, [...(holdsKeys ? [] : [this.top]), spill, ...own]);
    const links = real === path ? [] : await linksOn(path);
    // They lead elsewhere for the process that would read them.
    need(!links.some((link) => /^\/(proc|dev\/fd)\//.test(link)), `${given} goes through /proc`);
    return { real, links, stats: await stat(real).catch(() => undefined) };
  }

  /** What the file holds may be shown. Of a directory, that is its entries. */
  async read(given: string): Promise<Located> {
    const found = await this.locate(given);
    const { real, stats, links } = found;
    if (!stats || stats.isDirectory()) return found;
    need(stats.isFile(), `${given} is not a regular file`);
    need(!(await this.secrecyOf(real)), `${given} may hold a secret`);
    for (const link of links)
      need(!(await this.#secrecy(link, this.#kindByName(link))), `${given} may hold a secret`);
    return found;
  }

  /** Of a regular file, or of one that is no longer there. */
  async secrecyOf(real: string): Promise<Secrecy> {
    if (!isWithin(this.top, real)) return undefined;
    const named = this.#kindByName(real);
    const held = named !== "key" && needsLookInside(real) ? kindByContent(real) : undefined;
    return this.#secrecy(real, held ?? named);
  }

  /** The shell would not find a program of this name among the project's files. */
  async systemProgram(name: string): Promise<void> {
    for (const entry of (this.env?.PATH ?? process.env.PATH ?? "").split(delimiter)) {
      const file = resolve(this.directory, entry, name);
      if (existsSync(file))
        need(!(await isInsideRoots(dirname(file), [this.top])), `${file} would be run`);
    }
  }

  #kindByName(path: string): SecretKind | undefined {
    const { top } = this;
    return kindByName(
      isWithin(top, path) ? path.slice(top.length).replaceAll(sep, "/") : basename(path),
    );
  }

  async #secrecy(path: string, kind: SecretKind | undefined): Promise<Secrecy> {
    if (!kind) return undefined;
    await this.systemProgram("git");
    const lists = async (...filter: string[]) => {
      const args = ["--literal-pathspecs", "ls-files", "--cached", ...filter, "--", basename(path)];
      return (await runGit(this.in(dirname(path)), args)) !== "";
    };
    if (!(await lists().catch(() => false))) return "secret";
    // A filter such as git-crypt commits another text than the file holds.
    const filter = ["check-attr", "-z", "filter", "--", basename(path)];
    if (!(await runGit(this.in(dirname(path)), filter)).endsWith("\0unspecified\0"))
      return "secret";
    return kind === "key" || (await lists("--ignored", "--exclude-standard"))
      ? "committed"
      : undefined;
  }
}

/** Every link that is followed on the way along an absolute path. */
async function linksOn(path: string, links: string[] = []): Promise<string[]> {
  const parent = dirname(path);
  if (parent === path) return links;
  await linksOn(parent, links);
  // A slash at the end would have the link followed.
  const target = await readlink(parent + sep + basename(path)).catch(() => undefined);
  if (target === undefined) return links;
  const directory = await realpath(parent);
  need(links.push(join(directory, basename(path))) <= 40, "it goes through too many links");
  return linksOn(isAbsolute(target) ? target : directory + sep + target, links);
}
