import { rmSync } from "node:fs";
import { join } from "node:path";
import { ancestorsOf, toBytes } from "../disk/paths.ts";
import { hooksOff } from "../git/config.ts";
import { shortName } from "../git/refs.ts";
import { git } from "../git/run.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { type RepositoryState, stateAt } from "../storage/manifest.ts";
import type { RestoreJob } from "./job.ts";

/** Names for refs, of which none is the directory of another: git keeps refs as files. */
export class RefNames {
  readonly #names = new Set<string>();
  readonly #directories = new Set<string>();

  constructor(names: Iterable<string>) {
    for (const name of names) this.#add(name);
  }

  /** Adds `name`, unless it is taken, is the directory of one that is, or the other way round. */
  claim(name: string): boolean {
    const isTaken = [name, ...ancestorsOf(name)].some((at) => this.#names.has(at));
    if (isTaken || this.#directories.has(name)) return false;
    this.#add(name);
    return true;
  }

  #add(name: string): void {
    this.#names.add(name);
    for (const directory of ancestorsOf(name)) this.#directories.add(directory);
  }
}

/**
 * The refs that a user's clone may gain. Of a whole history, these are only the upstream and those
 * that the chat made or moved: the user may have deleted any other since the project was captured.
 */
export async function offeredRefs({ storage }: RestoreJob, { history, path }: RepositoryState) {
  const refs = await storage.refsOf(history);
  if (!history.whole) return refs;
  const captured = new Set<string>();
  for (const { id } of storage.bases()) {
    const base = stateAt(await storage.manifest(id), path)?.history;
    if (!base) continue;
    for (const ref of [[base.branch, base.head], ...(await storage.refsOf(base))])
      captured.add(String(ref));
  }
  const settings = new Map(history.config);
  const setting = (key: string) =>
    settings.get(`branch.${shortName(history.branch ?? "")}.${key}`) ?? "";
  const upstream = `refs/remotes/${setting("remote")}/${shortName(setting("merge"))}`;
  return refs.filter((ref) => ref[0] === upstream || !captured.has(String(ref)));
}

export interface RefMove {
  name: string;
  /** Undefined if it is to be deleted. */
  id: string | undefined;
  /** If given, git moves the ref only from here. `noCommit` if it must be absent. */
  old?: string;
}

export const noCommit = "0".repeat(40);

interface RefUpdate {
  /** The commit at which to detach HEAD. */
  detach: string | undefined;
  moves: RefMove[];
  symbolic: [name: string, target: string][];
  /** A killed restore may have left its locks. */
  resumed: boolean;
  /** A repository that the restore is making has no hooks. */
  isNew?: boolean;
}

/** It takes no signal: moving refs is quick, and a git that is stopped leaves its locks behind. */
export async function updateRefs(repository: UserRepository, update: RefUpdate): Promise<void> {
  const { detach, moves, symbolic, resumed, isNew } = update;
  if (resumed) {
    rmSync(join(repository.gitDir, "HEAD.lock"), { force: true });
    for (const { name } of moves)
      rmSync(join(repository.commonDir, `${name}.lock`), { force: true });
  }
  if (!detach && moves.length === 0 && symbolic.length === 0) return;
  const [deletions, updates]: [string[], string[]] = [[], []];
  for (const { name, id, old } of moves) {
    const check = old ? ` ${old}` : "";
    if (id) updates.push(`update ${name} ${id}${check}`);
    else deletions.push(`delete ${name}${check}`);
  }
  const settings = isNew ? [] : await hooksOff(repository);
  const reason = ["-m", "farhand: restore a checkpoint"];
  // In one transaction, git neither moves HEAD and its branch nor replaces `a` with `a/b`.
  for (const batch of [detach ? [`update HEAD ${detach}`] : [], deletions, updates]) {
    if (batch.length === 0) continue;
    const args = ["update-ref", ...reason, "--no-deref", "--stdin"];
    await git(repository, args, { input: batch.map(toBytes), settings });
  }
  for (const pair of symbolic)
    await git(repository, ["symbolic-ref", ...reason, ...pair], { settings });
}
