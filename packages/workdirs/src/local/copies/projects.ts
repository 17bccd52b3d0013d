import { createHash } from "node:crypto";
import { readdir, rm, stat, utimes } from "node:fs/promises";
import { hostname } from "node:os";
import { join, sep } from "node:path";
import { CheckpointRepository, type PackCache, projectAt } from "@farhand/checkpoints";
import { FarhandError, hasCode } from "@farhand/core";
import { RecentMap } from "@farhand/core/support";
import type { CaptureRequest, Pack, TakenCapture } from "@farhand/core/workdirs";
import { resolveWorkdir, uncheckedPathOf, type WorkdirRules } from "../../workdir.ts";
import { withheldIn } from "./copy-notes.ts";
import { gatherSecrets } from "./project-secrets.ts";
import { readIncludePatterns, readSetupScript } from "./setup-files.ts";

interface ProjectsOptions {
  /** Holds a repository for each project, by its id. */
  directory: string;
  cache: PackCache;
  rules: WorkdirRules;
  maxBytes: number | undefined;
}

const remembered = { repositories: 8, packs: 10_000 };

/** The user's directories on this machine, as what copies are made from. */
export class Projects {
  readonly #options: ProjectsOptions;
  readonly #repositories = new RecentMap<string, CheckpointRepository>(remembered.repositories);
  /** The cache also holds what other machines sent, which is not handed out. */
  readonly #captured = new RecentMap<string, true>(remembered.packs);

  constructor(options: ProjectsOptions) {
    this.#options = options;
  }

  async capture({ path }: CaptureRequest, signal: AbortSignal): Promise<TakenCapture> {
    const { directory, cache, rules, maxBytes } = this.#options;
    const workdir = await resolveWorkdir(path, rules).catch((cause: unknown) => {
      if (!hasCode(cause, "not_found")) throw cause;
      const message = `There is no directory ${uncheckedPathOf(path, rules.roots)} on ${hostname()}. Name a project's directory.`;
      throw new FarhandError("not_found", message, { cause });
    });
    const top = workdir.copy ?? (await projectAt(workdir.cwd, signal)).root;
    await this.#checkTop(top, workdir.cwd);

    const host = hostname();
    const id = idOf(top);
    const repository =
      this.#repositories.get(id) ??
      new CheckpointRepository(join(directory, id), { maxBytes, withheld: withheldIn });
    this.#repositories.set(id, repository);
    const [setup, patterns] = await Promise.all([readSetupScript(top), readIncludePatterns(top)]);
    const [taken, ignored] = await Promise.all([
      repository.capture(top, cache, signal),
      repository.ignored(top, signal),
    ]);
    const { nested, ...uncommitted } = await repository.uncommitted(taken.id, signal);
    for (const inner of nested)
      for (const name of await repository.ignored(join(top, inner), signal))
        ignored.push(`${inner}/${name}`);
    const secrets = await gatherSecrets(top, patterns, { ...uncommitted, ignored }, signal);
    const now = new Date();
    await utimes(join(directory, id), now, now);
    for (const pack of taken.packs) this.#captured.set(pack.id, true);
    const subdirectory = workdir.cwd.slice(top.length + 1).replaceAll(sep, "/");
    const project = { id, path: top, host, subdirectory, branch: taken.branch };
    return { id: taken.id, packs: taken.packs, project, setup, ...secrets };
  }

  async *readPack(pack: Pack, from: number, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    if (!this.#captured.get(pack.id)) {
      const message = `Pack ${pack.id} is not of a project that was just captured here. Send the project again.`;
      throw new FarhandError("not_found", message);
    }
    yield* this.#options.cache.read(pack, from, signal);
  }

  /** Forgets what makes the next capture of a project fast, if its last was before `since`. */
  async sweep(since: number): Promise<void> {
    const { directory } = this.#options;
    for (const id of await readdir(directory).catch(() => [])) {
      if (this.#repositories.get(id) || (await stat(join(directory, id))).mtimeMs > since) continue;
      await rm(join(directory, id), { recursive: true, force: true });
    }
  }

  /** A directory brings its whole repository, which must be fit to leave this machine too. */
  async #checkTop(top: string, asked: string): Promise<void> {
    const subject = top === asked ? top : `${asked} is in the repository ${top}, which`;
    const { holdsKeys } = await resolveWorkdir(top, this.#options.rules).catch((cause: unknown) => {
      if (!hasCode(cause, "forbidden")) throw cause;
      const message = `${asked} is in a repository that begins outside the worker's roots, and a copy would hold all of that. Make the repository a root.`;
      throw new FarhandError("forbidden", message, { cause });
    });
    if (!holdsKeys) return;
    const message = `${subject} holds the user's home or Farhand's data, and so their keys. It cannot be copied. Name a project's directory.`;
    throw new FarhandError("unsupported", message);
  }
}

function idOf(top: string): string {
  return createHash("sha256").update(`${hostname()}\0${top}`).digest("hex").slice(0, 32);
}
