import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../disk/files.ts";
import { carriedAttributes } from "../git/attributes.ts";
import { readConfig, type Setting, usesSha1, wholeSettings } from "../git/config.ts";
import { readRefs } from "../git/refs.ts";
import { asLines, type GitLocation } from "../git/run.ts";
import { readMerge, type UserRepository } from "../git/user-repository.ts";
import { type History, maxRefs, tipsOf } from "../storage/manifest.ts";
import { type NamedId, writeRefLists } from "../storage/ref-lists.ts";
import type { CheckpointStorage } from "../storage/storage.ts";
import { lineEndingsOf } from "./effective-settings.ts";
import { type Leftover, stashOf } from "./left-behind.ts";

/** All that a repository has, apart from its objects and its index. */
export interface RepositoryView {
  repository: UserRepository;
  history: Pick<
    History,
    "branch" | "head" | "merge" | "config" | "exclude" | "lineEndings" | "branches"
  >;
  /** Without the current branch. */
  refs: NamedId[];
  symbolic: [name: string, target: string][];
  /** The ids of the tags that are old enough to be there to stay. */
  settledTags: string[];
  shallow: string[];
  isPartial: boolean;
  leftovers: Leftover[];
}

/** A history whose objects are all in the storage. */
export interface CarriedHistory {
  history: History;
  leftovers: Leftover[];
}

const settledSeconds = 30 * 24 * 3600;

/** Undefined if the repository uses SHA-256. */
export async function readView(
  repository: UserRepository,
  signal: AbortSignal | undefined,
): Promise<RepositoryView | undefined> {
  const { commonDir } = repository;
  const [{ refs, symbolic, branch, head, hasStash }, settings] = await Promise.all([
    readRefs(repository, signal),
    readConfig(repository, signal),
  ]);
  if (!usesSha1(settings)) return undefined;
  return {
    repository,
    history: {
      branch,
      head,
      merge: readMerge(repository),
      config: wholeSettings(settings),
      exclude: readText(join(commonDir, "info", "exclude")),
      lineEndings: lineEndingsOf(repository, join(commonDir, carriedAttributes)),
    },
    refs: [...refs].flatMap(([name, { id }]): NamedId[] => (name === branch ? [] : [[name, id]])),
    symbolic: symbolic.slice(0, maxRefs),
    settledTags: [...refs].flatMap(([name, { id, createdAt }]) =>
      name.startsWith("refs/tags/") && createdAt < Date.now() / 1000 - settledSeconds ? id : [],
    ),
    shallow: [...new Set(readText(join(commonDir, "shallow")).match(/^[0-9a-f]{40}$/gm))].sort(),
    isPartial: settings.some(isPromisor),
    leftovers: hasStash ? await stashOf(repository, signal) : [],
  };
}

function isPromisor([key]: Setting): boolean {
  return /^(extensions\.partialclone|remote\..*\.promisor)$/.test(key);
}

/** The objects from which all of the history is reached. */
export function tipsIn({ history, refs }: RepositoryView): string[] {
  return [...new Set([...tipsOf(history), ...refs.map(([, id]) => id)])];
}

export async function wholeHistory(
  { objects }: CheckpointStorage,
  { history, refs, symbolic, leftovers }: RepositoryView,
  { packs, shallow }: { packs: string[]; shallow: string[] },
): Promise<CarriedHistory> {
  const names = new Set([history.branch, ...refs.map(([name]) => name)]);
  const whole = {
    packs,
    refs: await writeRefLists(objects, refs),
    symbolic: symbolic.filter(([, target]) => names.has(target)),
  };
  return { history: { ...history, refs: [], shallow, whole }, leftovers };
}

/** For git to walk a repository's commits down to `shallow`, without its settings or grafts. */
export function withBoundary(
  storage: CheckpointStorage,
  repository: Pick<UserRepository, "commonDir">,
  shallow: Iterable<string>,
): GitLocation & Disposable {
  const { cwd, env } = storage.locationOfObjects(repository);
  const path = join(storage.directory, `shallow-${randomUUID()}`);
  const lines = asLines(shallow);
  if (lines) writeFileSync(path, lines);
  const remove = () => rmSync(path, { force: true });
  return { cwd, env: { ...env, GIT_SHALLOW_FILE: path }, [Symbol.dispose]: remove };
}
