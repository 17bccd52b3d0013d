import { hiddenFrom } from "./absences.ts";
import { uncommittedIn, whyNotCleanClone } from "./clean-clone.ts";
import { allFormsIn } from "./filters.ts";
import { asLabel, shortName } from "./left-behind.ts";
import { gitWorkOf, type Manifest, workOf } from "./manifest.ts";
import type { Pace } from "./pace.ts";
import { toText } from "./paths.ts";
import type { Snapshot, Snapshotter } from "./snapshot.ts";
import { differences } from "./trees.ts";
import type { Vault } from "./vault.ts";

const namesShown = 5;

/** The work in `current` that stands against restoring `id` over it, in words. Nothing if it has none. */
export async function otherWork(
  { vault, root }: Snapshotter,
  current: Snapshot,
  id: string,
  { over, overClone }: { over: string[]; overClone: boolean },
  pace: Pace,
): Promise<string | undefined> {
  const now = current.manifest;
  if (current.files.length === 0 && now.repositories.length === 0) return undefined;
  const target = await vault.manifest(id);
  const earlier: Manifest[] = [];
  for (const known of new Set(over))
    if (vault.has(known)) earlier.push(await vault.manifest(known));
  if ([target, ...earlier].some((known) => workOf(known) === workOf(now))) return undefined;

  const fromTarget = await differences(vault.objects, target.files, now.files, pace);
  const extra = fromTarget.flatMap(({ before, after }) => (after && !before ? [after] : []));
  // These stay where they are, so they are at no risk.
  const hidden = await hiddenFrom(vault, target, extra, pace);
  const forms = await allFormsIn(vault, now, pace);
  const compared = [];
  for (const known of [...earlier.toReversed(), target]) {
    const paths = (await differences(vault.objects, known.files, now.files, pace))
      .filter(({ path, before }) =>
        before ? before.id !== forms.get(path)?.stored : !hidden.has(path),
      )
      .map(({ path }) => path);
    const sameGitWork = gitWorkOf(known) === gitWorkOf(now);
    if (paths.length === 0 && sameGitWork) return undefined;
    if (known !== target || earlier.length === 0)
      compared.push({ known, paths, distance: paths.length + (sameGitWork ? 0 : 0.5) });
  }
  const { known, paths } = compared.reduce((a, b) => (b.distance < a.distance ? b : a));

  const uncommitted = (await uncommittedIn(vault, root, current, pace)).difference(forms);
  const whyNotClone = overClone && (await whyNotCleanClone(vault, root, current, target, pace));
  if (overClone && !whyNotClone && uncommitted.size === 0) return undefined;

  // What differs from the nearest checkpoint, from the incoming one and from the index is surely its own.
  const differing = narrowed(paths, new Set(fromTarget.map(({ path }) => path)));
  const edited = differing.filter((path) => uncommitted.has(path));
  const isClone = !!current.areas[0]?.repository;
  if (edited.length > 0 && (earlier.length > 0 || !isClone))
    return `it ${isClone ? "" : "is not a clone, and "}has work of its own in ${named(edited)}`;
  if (edited.length > 0) return notCommitted(edited);

  const whyGit = gitDifference(known, now);
  const cameFromIt = earlier.length > 0 && (!whyGit || (await follows(vault, now, known, pace)));
  if (!cameFromIt) {
    if (whyNotClone) return whyNotClone;
    if (overClone) return notCommitted([...uncommitted]);
    if (whyGit) return whyGit;
  }
  const whyFiles = paths.length > 0 && `it differs in ${named(differing)}`;
  return [whyGit, whyFiles].filter(Boolean).join(", and ");
}

/** Whether `after` carries the HEAD of `before`. */
async function follows(vault: Vault, after: Manifest, before: Manifest, pace: Pace) {
  const [here, there] = [after, before].map(({ repositories }) => repositories[0]?.history);
  return !!here && !!there?.head && (await vault.commitsOf(here, pace)).has(there.head);
}

/** Those of `paths` that are in `wanted`; all of them, if none is. */
function narrowed(paths: string[], wanted: Set<string>): string[] {
  const both = paths.filter((path) => wanted.has(path));
  return both.length > 0 ? both : paths;
}

function named(paths: string[]): string {
  const names = paths.slice(0, namesShown).map((path) => asLabel(toText(path)));
  const rest = paths.length - names.length;
  return names.join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

function notCommitted(paths: string[]): string {
  return `${named(paths)} ${paths.length === 1 ? "is" : "are"} not committed`;
}

function gitDifference(known: Manifest, now: Manifest): string | undefined {
  for (const { path, history, index } of now.repositories) {
    const it = path ? asLabel(path) : "it";
    const before = known.repositories.find((state) => state.path === path);
    if (!before) return `${it} is a repository that the checkpoint does not have`;
    if (history.branch !== before.history.branch)
      return `${it} is on ${history.branch ? `the branch ${shortName(history.branch)}` : "no branch"}`;
    if (history.head !== before.history.head)
      return `${it} is at another commit (${history.head?.slice(0, 7) ?? "none"})`;
    if (String(history.merge?.heads) !== String(before.history.merge?.heads))
      return `${it} has ${history.merge ? "begun" : "ended"} a merge`;
    if (String(index) !== String(before.index)) return `${it} has other staged changes`;
  }
  const gone = known.repositories.find(
    ({ path }) => !now.repositories.some((state) => state.path === path),
  );
  return gone && `${gone.path ? asLabel(gone.path) : "it"} is not a repository`;
}
