import { toText } from "../disk/paths.ts";
import { shortName } from "../git/refs.ts";
import { differences } from "../git/trees.ts";
import { asLabel } from "../labels.ts";
import type { Snapshot } from "../snapshot/snapshotter.ts";
import { allFormsIn } from "../storage/filtered-forms.ts";
import { hiddenFrom } from "../storage/hidden-files.ts";
import { gitWorkOf, type Manifest, stateAt, workOf } from "../storage/manifest.ts";
import { carries } from "./ancestry.ts";
import { uncommittedIn, whyNotCleanClone } from "./clean-clone.ts";
import type { RestoreJob } from "./job.ts";

const namesShown = 5;

/** Describes the work in `current` that a restore of `id` would destroy. Undefined if there is none. */
export async function otherWork(
  job: RestoreJob,
  current: Snapshot,
  id: string,
  { over, overClone }: { over: string[]; overClone: boolean },
): Promise<string | undefined> {
  const { storage, pace } = job;
  const now = current.manifest;
  if (current.files.length === 0 && now.repositories.length === 0) return undefined;
  const target = await storage.manifest(id);
  const earlier: Manifest[] = [];
  for (const known of new Set(over))
    if (storage.has(known)) earlier.push(await storage.manifest(known));
  if ([target, ...earlier].some((known) => workOf(known) === workOf(now))) return undefined;

  const fromTarget = await differences(storage.objects, target.files, now.files, pace);
  const extra = fromTarget.flatMap(({ before, after }) => (after && !before ? [after] : []));
  // A restore keeps the files that the checkpoint only hides, so they are at no risk.
  const hidden = await hiddenFrom(storage, target, extra, pace);
  const forms = await allFormsIn(storage, now, pace);
  const compared = [];
  for (const known of [...earlier.toReversed(), target]) {
    const paths = (await differences(storage.objects, known.files, now.files, pace))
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

  const uncommitted = (await uncommittedIn(job, current)).difference(forms);
  const whyNotClone = overClone && (await whyNotCleanClone(job, current, target));
  if (overClone && !whyNotClone && uncommitted.size === 0) return undefined;

  // A file is surely the directory's own work if it differs from the nearest checkpoint, the incoming one and the index.
  const differing = narrowed(paths, new Set(fromTarget.map(({ path }) => path)));
  const edited = differing.filter((path) => uncommitted.has(path));
  const isClone = !!current.areas[0]?.repository;
  if (edited.length > 0 && (earlier.length > 0 || !isClone))
    return `it ${isClone ? "" : "is not a clone, and "}has work of its own in ${named(edited)}`;
  if (edited.length > 0) return notCommitted(edited);

  const whyGit = gitDifference(known, now);
  const cameFromIt = earlier.length > 0 && (!whyGit || (await follows(job, now, known)));
  if (!cameFromIt) {
    if (whyNotClone) return whyNotClone;
    if (overClone) return notCommitted([...uncommitted]);
    if (whyGit) return whyGit;
  }
  const whyFiles = paths.length > 0 && `it differs in ${named(differing)}`;
  return [whyGit, whyFiles].filter(Boolean).join(", and ");
}

/** Whether `after` carries the HEAD of `before`. */
async function follows(job: RestoreJob, after: Manifest, before: Manifest) {
  const [here, there] = [after, before].map(({ repositories }) => repositories[0]?.history);
  return !!here && !!there?.head && (await carries(job, here, there.head));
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
    const before = stateAt(known, path);
    if (!before) return `${it} is a repository that the checkpoint does not have`;
    if (history.branch !== before.history.branch)
      return `${it} is on ${history.branch ? `the branch ${shortName(history.branch)}` : "no branch"}`;
    if (history.head !== before.history.head)
      return `${it} is at another commit (${history.head?.slice(0, 7) ?? "none"})`;
    if (String(history.merge?.heads) !== String(before.history.merge?.heads))
      return `${it} has ${history.merge ? "begun" : "ended"} a merge`;
    if (String(index) !== String(before.index)) return `${it} has other staged changes`;
  }
  const gone = known.repositories.find(({ path }) => !stateAt(now, path));
  return gone && `${gone.path ? asLabel(gone.path) : "it"} is not a repository`;
}
