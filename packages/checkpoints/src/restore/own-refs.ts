import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { replaceFile, replaceIfChanged } from "../disk/files.ts";
import { toBytes, toText } from "../disk/paths.ts";
import { readRefs } from "../git/refs.ts";
import { asLines } from "../git/run.ts";
import type { UserRepository } from "../git/user-repository.ts";
import type { History } from "../storage/manifest.ts";
import type { RestoreJob } from "./job.ts";
import { RefNames, updateRefs } from "./refs.ts";

// The refs of a repository that is Farhand's own, all of which follow the checkpoint.

/** Every ref of a history but the symbolic ones, the current branch included. */
async function allRefsOf({ storage }: RestoreJob, history: History) {
  const { branch, head } = history;
  const names = new RefNames(branch ? [branch] : []);
  const refs = new Map((await storage.refsOf(history)).filter(([name]) => names.claim(name)));
  if (branch && head) refs.set(branch, head);
  return refs;
}

/** Writes HEAD, the refs and the shallow boundary of a repository that has none, as `git clone` lays them out. */
export async function writeRefs(job: RestoreJob, { gitDir }: UserRepository, history: History) {
  const refs = await allRefsOf(job, history);
  const { branch, head, shallow, whole } = history;
  for (const kind of ["heads", "tags"]) mkdirSync(join(gitDir, "refs", kind), { recursive: true });
  // Git sorts by the bytes of the name, and no name has a space or a byte below it.
  const sorted = Array.from(refs, ([name, id]) => `${toBytes(name)} ${id}`).sort();
  const lines = asLines(sorted.map((line) => `${line.slice(-40)} ${line.slice(0, -41)}`));
  replaceFile(join(gitDir, "packed-refs"), `# pack-refs with: sorted \n${toText(lines)}`);
  const names = new RefNames([...refs.keys(), ...(branch ? [branch] : [])]);
  for (const [name, target] of whole?.symbolic ?? []) {
    if (!names.claim(name)) continue;
    mkdirSync(dirname(join(gitDir, name)), { recursive: true });
    replaceFile(join(gitDir, name), `ref: ${target}\n`);
  }
  replaceFile(join(gitDir, "HEAD"), branch ? `ref: ${branch}\n` : `${head}\n`);
  if (shallow.length > 0) replaceFile(join(gitDir, "shallow"), asLines(shallow));
}

/** What git keeps of a rebase, cherry-pick, revert, `am` or bisect, and of the last fetch, merge or reset. */
const operationState =
  /^(rebase-(merge|apply)|sequencer|BISECT_\w+|(?!MERGE_)\w+_HEAD|AUTO_MERGE)$/;

function removeAll(gitDir: string, ...patterns: RegExp[]): void {
  for (const name of readdirSync(gitDir))
    if (patterns.some((pattern) => pattern.test(name)))
      rmSync(join(gitDir, name), { recursive: true });
}

/** For a chat that returns to its copy. Its reflogs and its stash stay. */
export async function followRefs(
  job: RestoreJob,
  repository: UserRepository,
  { from, to }: { from: History; to: History },
  resumed: boolean,
): Promise<void> {
  const wanted = await allRefsOf(job, to);
  const present =
    from.whole && !resumed
      ? await allRefsOf(job, from)
      : new Map(Array.from((await readRefs(repository)).refs, ([name, { id }]) => [name, id]));
  const moves = [...new Set([...present.keys(), ...wanted.keys()])]
    .filter((name) => present.get(name) !== wanted.get(name))
    .map((name) => ({ name, id: wanted.get(name) }));
  const [before, after] = [new Map(from.whole?.symbolic), new Map(to.whole?.symbolic)];
  for (const name of before.keys()) if (!after.has(name)) moves.push({ name, id: undefined });
  const symbolic = [...after].filter(([name, target]) => before.get(name) !== target);
  const isSameHead = to.branch ? to.branch === from.branch : !from.branch && to.head === from.head;
  if (to.branch && !isSameHead) symbolic.push(["HEAD", to.branch]);

  const shallow = join(repository.commonDir, "shallow");
  if (to.shallow.length > 0) replaceIfChanged(shallow, asLines(to.shallow));
  else rmSync(shallow, { force: true });
  // The plan of a rebase or the like is for the HEAD that is being left.
  if (!isSameHead || to.head !== from.head) removeAll(repository.gitDir, operationState);
  const detach = to.branch || isSameHead ? undefined : to.head;
  await updateRefs(repository, { detach, moves, symbolic, resumed });
}

/** For a spare, in which no chat has worked. It keeps no ref or reflog, and starts no process. */
export async function replaceRefs(job: RestoreJob, repository: UserRepository, to: History) {
  removeAll(repository.gitDir, operationState, /^(refs|logs|shallow|COMMIT_EDITMSG)$/);
  await writeRefs(job, repository, to);
}
