import { delimiter, join } from "node:path";
import { FarhandError } from "@farhand/core";
import { ancestorsOf, toBytes, toText } from "../disk/paths.ts";
import { hooksOff } from "../git/config.ts";
import { writeIndex } from "../git/draft-index.ts";
import { isRefName, readRefs } from "../git/refs.ts";
import { git, gitAnswer } from "../git/run.ts";
import {
  byPath,
  differences,
  emptyTree,
  flatten,
  modes,
  sameEntry,
  TreeReader,
  TreeWriter,
} from "../git/trees.ts";
import { repositoryAt, type UserRepository } from "../git/user-repository.ts";
import { asLabel } from "../labels.ts";
import type { Pace } from "../pace.ts";
import { fillLfsStore } from "../restore/lfs.ts";
import { allFormsIn } from "../storage/filtered-forms.ts";
import { directoriesOf, type Manifest, stateAt } from "../storage/manifest.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { conversionsAt, LineEndings } from "./conversions.ts";
import { scratchIn, scratchRepository } from "./scratch-git.ts";
import { changesBetween, withChanges } from "./sides.ts";
import type { Change, Files } from "./three-way.ts";

export interface BranchOptions {
  name: string;
  /** The message of the commit for what was left uncommitted. */
  message: string;
  /** Where an earlier call left this branch. If it is still there, it may be moved. */
  replacing?: string;
  signal?: AbortSignal;
}

export interface Branched {
  commit: string;
  /** False if the branch had all of this already. */
  moved: boolean;
  /** Changes that are in no commit: to files under a filter, and in nested repositories. */
  leftOut: string[];
}

interface Job {
  storage: CheckpointStorage;
  repository: UserRepository;
  pace: Pace;
}

export async function branch(
  storage: CheckpointStorage,
  ids: { from: string; to: string },
  root: string,
  { name, message, replacing }: BranchOptions,
  pace: Pace,
): Promise<Branched> {
  const ref = `refs/heads/${name}`;
  if (!isRefName(ref) || /^(-|HEAD$|@$)/.test(name))
    throw new FarhandError("invalid_input", `${asLabel(name)} is not a valid name for a branch.`);
  const [from, to] = [await storage.manifest(ids.from), await storage.manifest(ids.to)];
  const repository = repositoryAt(root);
  const state = stateAt(to, "");
  if (!repository) throw noBranch(name, `${root} is not the top of a git repository`);
  if (!state) throw noBranch(name, "the checkpoint has files only, and no commits");
  const job = { storage, repository, pace };
  const { head, shallow } = state.history;
  const { tree, leftOut } = await workingTree(job, from, to);
  const isCommitted = head !== undefined && tree === (await storage.commit(head)).tree;
  const header = `tree ${tree}\n${head ? `parent ${head}\n` : ""}author `;

  const { refs, branch: current } = await readRefs(repository, pace.signal);
  const existing = refs.get(ref);
  if (existing) {
    const text = await git(repository, ["cat-file", "commit", existing.id], pace);
    if (isCommitted ? existing.id === head : text.startsWith(header))
      return { commit: existing.id, moved: false, leftOut };
    if (existing.id !== replacing) throw noBranch(name, "it exists, and has other work");
  }
  if (existing?.worktree || current === ref) throw noBranch(name, "it is checked out");

  const commit = isCommitted ? head : await commitOf(job, header, message);
  await fetch(job, commit, shallow);
  await fillLfsStore({ storage, root, undo: false, pace }, repository, state);
  const update = toBytes(`update ${ref} ${commit} ${existing?.id ?? "0".repeat(40)}`);
  const args = ["update-ref", "-m", "farhand: apply", "--no-deref", "--stdin"];
  // It takes no signal: a git that is stopped leaves its locks behind.
  await git(repository, args, { input: [update], settings: await hooksOff(repository) });
  return { commit, moved: true, leftOut };
}

function noBranch(name: string, why: string): FarhandError {
  return new FarhandError("conflict", `The branch ${name} was not written: ${why}.`);
}

/** The tree of `to`'s HEAD, with the edits that are uncommitted in `to` and were not so in `from`. */
async function workingTree(job: Job, from: Manifest, to: Manifest) {
  const { storage, pace } = job;
  const { objects } = storage;
  const headOf = async (manifest: Manifest) => {
    const head = stateAt(manifest, "")?.history.head;
    return head ? (await storage.commit(head)).tree : emptyTree;
  };
  await objects.write("tree", Buffer.alloc(0));
  const head = await headOf(to);
  const committed = await differences(objects, await headOf(from), head, pace);
  const edited = await changesBetween(job, from, to);
  const nested = new Set([...directoriesOf(from), ...directoriesOf(to)].filter(Boolean));
  const files = await flatten(objects, head, pace);
  const forms = await allFormsIn(storage, to, pace);
  const trees = new TreeReader(objects);

  const [wanted, leftOut]: [Change[], string[]] = [[], []];
  const editedPaths = new Set(edited.map(({ path }) => path));
  for (const path of editedPaths.union(new Set(committed.map((change) => change.path)))) {
    const before = files.get(path);
    const found = await trees.find(to.files, path);
    const after = found && found.mode !== modes.tree ? { ...found, path } : undefined;
    const isUnmodified = before && before.id === forms.get(path)?.stored;
    if (ancestorsOf(path).some((parent) => nested.has(parent))) leftOut.push(path);
    else if (before?.mode !== modes.submodule && !isUnmodified && !sameEntry(before, after))
      wanted.push({ path, before, after });
  }
  const changes = await asStored(job, to, wanted, leftOut);
  const result = withChanges(files, changes, [...files.keys()]);
  const tree = await new TreeWriter(objects).write([...result.values()].sort(byPath), pace);
  return { tree, leftOut: leftOut.sort().map(toText) };
}

/**
 * Gives files the line endings that git would store. One under a filter is added to `leftOut`,
 * since no filter is run, and its working form may be a secret.
 */
async function asStored(job: Job, to: Manifest, changes: Change[], leftOut: string[]) {
  const { storage, repository, pace } = job;
  const paths = changes.flatMap(({ path, after }) => (after ? path : []));
  if (paths.length === 0) return changes;
  const files = await flatten(storage.objects, to.files, pace);
  const [here, there] = await Promise.all([
    conversionsAt(repository, paths, pace),
    conversionsIn(job, files, paths),
  ]);
  const endings = new LineEndings(storage, to, pace);
  const stored: Change[] = [];
  for (const change of changes) {
    const { path, after } = change;
    const conversion = there.get(path);
    if (!after || !conversion) stored.push(change);
    else if (conversion.filtered || here.get(path)?.filtered) leftOut.push(path);
    else stored.push({ ...change, after: await endings.convert(after, conversion, "\n") });
  }
  return stored;
}

/** By the user's settings, and the `.gitattributes` among `files`. */
async function conversionsIn({ storage, repository, pace }: Job, files: Files, paths: string[]) {
  using scratch = scratchIn(storage);
  const index = join(scratch.path, "index");
  const rules = [...files.values()]
    .filter(({ path, mode }) => /(^|\/)\.gitattributes$/.test(path) && mode !== modes.symlink)
    .map((file) => ({ ...file, stage: 0, skipped: false }));
  await writeIndex(storage.locationOver(scratch.path, index), rules, pace.signal);
  const objects = join(storage.directory, "objects");
  const env = {
    ...repository.env,
    GIT_INDEX_FILE: index,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: objects.includes(delimiter)
      ? JSON.stringify(objects)
      : objects,
  };
  return await conversionsAt({ ...repository, env }, paths, { cached: true, signal: pace.signal });
}

async function commitOf({ storage, repository, pace }: Job, header: string, message: string) {
  const who =
    (await gitAnswer(repository, ["var", "GIT_COMMITTER_IDENT"], pace.signal).catch(() => {})) ??
    `Farhand <farhand@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const text = `${header}${who}\ncommitter ${who}\n\n${message.replaceAll("\0", "")}\n`;
  return storage.objects.write("commit", Buffer.from(text));
}

/** Git takes in only the objects that the repository lacks, and checks them as it would a stranger's. */
async function fetch({ storage, repository, pace }: Job, commit: string, shallow: string[]) {
  using source = scratchRepository(storage, { result: commit }, shallow);
  const location = { ...repository, env: { ...repository.env, GIT_ALLOW_PROTOCOL: "file" } };
  const only = ["--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
  const settings = ["fetch.fsckObjects=true", "fetch.writeCommitGraph=false"];
  const { signal } = pace;
  await git(location, ["fetch", "--quiet", ...only, source.cwd, "result"], { settings, signal });
  const whole = ["rev-list", "--objects", "--quiet", commit, "--not", "--all"];
  await git(repository, whole, { signal }).catch((cause: unknown) => {
    signal?.throwIfAborted();
    const message = `${repository.cwd} lacks commits that the branch builds on. Run \`git fetch\` there first.`;
    throw new FarhandError("conflict", message, { cause });
  });
}
