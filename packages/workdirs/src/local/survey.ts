import type { CheckpointRepository } from "@farhand/checkpoints";
import { fileList, type Survey, type SurveyRequest } from "@farhand/core/workdirs";
import { isVacant } from "./destinations.ts";
import type { DirectoryNotes } from "./directory-notes.ts";

interface Surveyed extends SurveyRequest {
  cwd: string;
  repository: CheckpointRepository;
  notes: DirectoryNotes;
}

/** Compares a directory with the chat's checkpoints, and writes nothing to it. */
export async function survey(
  { key, cwd, first, last, repository, notes }: Surveyed,
  log: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
): Promise<Survey> {
  const origin = notes.originOf(key, cwd, last);
  const hadLast = await repository.has(last);
  if (!hadLast || !(await repository.has(first))) await repository.unpack(log, signal);
  const found = (holds: Survey["holds"], lacking: string[] = []) => ({
    cwd,
    holds,
    origin,
    lacking: fileList(lacking),
  });
  const vacant = await isVacant(cwd);
  if (vacant === "absent") return found("nothing");
  if (await repository.matches(last, cwd, signal)) return found("last");
  if (vacant) return found("nothing");

  const now = await repository.snapshot(cwd, signal);
  const between = async (from: string, to: string) =>
    new Set(await repository.changedPaths(from, to));
  const changed = await between(last, now);
  const differing = (await between(first, last)).intersection(changed);
  // On a disk that was kept, a file that has changed again is later work, and no loss.
  const mayBeLaterWork = origin === "same" || (origin === "unknown" && hadLast);
  const lacking = mayBeLaterWork ? differing.difference(await between(first, now)) : differing;
  return { ...found("other", [...lacking]), changed: fileList([...changed]) };
}
