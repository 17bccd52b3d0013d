import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ignoring } from "@farhand/core/support";
import { isGone, statOf, unless } from "../disk/files.ts";
import { addSettings, readFilterSettings, type Setting } from "../git/config.ts";
import { git } from "../git/run.ts";
import { readTree } from "../git/trees.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { type Forms, formsIn } from "../storage/filtered-forms.ts";
import type { RepositoryState } from "../storage/manifest.ts";
import type { RestoreJob } from "./job.ts";
import { realFilters } from "./stand-in-filter.ts";

// What `git lfs install` and `git lfs pull` would do for a copy, without running either. All of the
// text that git would run is fixed here: none of it comes from the checkpoint.

const filter: Setting[] = [
  ["filter.lfs.clean", "git-lfs clean -- %f"],
  ["filter.lfs.smudge", "git-lfs smudge -- %f"],
  ["filter.lfs.process", "git-lfs filter-process"],
  ["filter.lfs.required", "true"],
];

/** An early form of Git LFS's own hook, which it knows and replaces with its latest. */
const uploadingHook = '#!/bin/sh\ngit lfs pre-push "$@"\n';

const guardingHook = String.raw`#!/bin/sh
# Farhand's. Without Git LFS, a push would send pointers to files that the remote never gets.
if command -v git-lfs >/dev/null; then exec git lfs pre-push "$@"; fi
while read -r _ id _; do
  case $id in *[!0]*) ;; *) continue ;; esac
  found=$(git log -1 --format=%h --no-textconv --diff-filter=d -G'^oid sha256:[0-9a-f]{64}$' "$id" --not --remotes -- ':(attr:filter=lfs)') || exit
  [ -n "$found" ] || continue
  echo "Commit $found has Git LFS files, and this machine lacks git-lfs to upload them. Push it from one that has it." >&2
  exit 1
done
`;

/** The pointer is the stored form. Git LFS takes none of 1,024 bytes or more for one. */
async function pointersOf({ storage, pace }: RestoreJob, state: RepositoryState) {
  const found = new Map<string, Forms & { oid: string }>();
  for (const [path, forms] of await formsIn(storage, state, pace)) {
    if (pace.due) await pace.rest();
    if (storage.objects.sizeOf(forms.stored) >= 1024) continue;
    const text = String(await storage.objects.body(forms.stored, "blob"));
    const oid = /^version \S+\noid sha256:([0-9a-f]{64})\nsize \d+\n$/.exec(text)?.[1];
    if (oid) found.set(path, { ...forms, oid });
  }
  return found;
}

/**
 * For a repository of Farhand's own. Where Git LFS is installed, this sets it up and fills its store,
 * and returns the new files whose pointer it has found true. Elsewhere it guards `git push`.
 */
export async function setUpLfs(
  job: RestoreJob,
  repository: UserRepository,
  state: RepositoryState,
) {
  if (!state.filters?.names.includes("lfs")) return undefined;
  const { storage, pace } = job;
  const { commonDir } = repository;
  const { commands } = await readFilterSettings(repository, pace.signal);
  const isInstalled = () =>
    git(storage.location, ["lfs", "version"], { signal: pace.signal }).then(
      () => true,
      ignoring("runtime_failed"),
    );
  const isNew = !commands.has("lfs") && (await isInstalled());
  if (isNew) addSettings(commonDir, filter);
  const isReal = isNew || realFilters(commands).has("lfs");
  const hook = join(commonDir, "hooks", "pre-push");
  mkdirSync(dirname(hook), { recursive: true });
  if (!statOf(hook)) writeFileSync(hook, isReal ? uploadingHook : guardingHook, { mode: 0o755 });
  // Without Git LFS too, so that the copy's checkpoints carry them on.
  await addOtherObjects(job, commonDir, state);
  if (!isReal) return undefined;
  return { forms: await addWorkingFiles(job, commonDir, state), isComplete: false };
}

/**
 * For a user's clone that a chat's copy moves to. Without the objects in its store, it could neither
 * push the chat's commits nor check them out again. Nothing that is there changes.
 */
export async function fillLfsStore(
  job: RestoreJob,
  { commonDir }: UserRepository,
  state: RepositoryState,
) {
  if (!state.history.whole || !state.filters?.names.includes("lfs")) return;
  await addOtherObjects(job, commonDir, state);
  await addWorkingFiles(job, commonDir, state);
}

/** Returns those that the store lacked, and whose pointer is true. */
async function addWorkingFiles(job: RestoreJob, commonDir: string, state: RepositoryState) {
  const pointers = await pointersOf(job, state);
  const proved = new Set<string>();
  for (const [path, { working, oid }] of pointers) {
    if (job.pace.due) await job.pace.rest();
    if (await store(job, commonDir, working, oid)) proved.add(working + oid);
    if (!proved.has(working + oid)) pointers.delete(path);
  }
  return pointers;
}

async function addOtherObjects(job: RestoreJob, commonDir: string, state: RepositoryState) {
  for (const { path: oid, id } of await otherObjectsOf(job, state)) {
    if (job.pace.due) await job.pace.rest();
    await store(job, commonDir, id, oid);
  }
}

/** The objects that are not working files. The `path` of each is its hash. */
async function otherObjectsOf({ storage }: RestoreJob, { lfs }: RepositoryState) {
  const entries = lfs ? await readTree(storage.objects, lfs) : [];
  return entries.filter(({ path }) => /^[0-9a-f]{64}$/.test(path));
}

/** Puts a blob in Git LFS's store. False if that has `oid` already, or `oid` is not the blob's hash. */
async function store({ storage, pace }: RestoreJob, commonDir: string, blob: string, oid: string) {
  const path = join(commonDir, "lfs", "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
  if (statOf(path)) return false;
  const temporary = join(commonDir, "lfs", "tmp", randomUUID());
  for (const each of [path, temporary]) mkdirSync(dirname(each), { recursive: true });
  const hash = createHash("sha256");
  async function* hashed() {
    for await (const chunk of storage.objects.stream(blob)) {
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    await writeFile(temporary, hashed(), { signal: pace.signal });
    const isTrue = hash.digest("hex") === oid;
    if (isTrue) renameSync(temporary, path);
    return isTrue;
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Removes from Git LFS's store all but the objects of `state`. */
export async function forgetLfsObjects(
  job: RestoreJob,
  { commonDir }: UserRepository,
  state: RepositoryState,
): Promise<void> {
  const list = () =>
    readdirSync(join(commonDir, "lfs", "objects"), { recursive: true, withFileTypes: true });
  const files = unless(isGone, list)?.filter((entry) => entry.isFile()) ?? [];
  if (files.length === 0) return;
  const kept = new Set((await pointersOf(job, state)).values().map(({ oid }) => oid));
  for (const { path } of await otherObjectsOf(job, state)) kept.add(path);
  for (const { parentPath, name } of files) if (!kept.has(name)) rmSync(join(parentPath, name));
}
