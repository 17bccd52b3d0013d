import { overLimit } from "../errors.ts";
import { ByteReader } from "../git/byte-reader.ts";
import type { ObjectType } from "../git/pack-file.ts";
import { gitRecords, gitStream } from "../git/run.ts";
import type { UserRepository } from "../git/user-repository.ts";
import { sizeText } from "../limits.ts";
import type { Pace } from "../pace.ts";
import type { CheckpointStorage } from "../storage/storage.ts";

/** Copies those of `ids` that the storage lacks. False if the repository lacks one of them. */
export async function copyObjects(
  storage: CheckpointStorage,
  repository: UserRepository,
  ids: string[],
  pace: Pace,
): Promise<boolean> {
  const { objects, maxObjectBytes } = storage;
  const wanted = new Set<string>();
  for (const id of ids) {
    if (pace.due) await pace.rest();
    if (!objects.has(id)) wanted.add(id);
  }
  if (wanted.size === 0) return true;
  const location = storage.locationOfObjects(repository);
  const catFile = ["cat-file", "--buffer"];
  const options = { input: wanted, signal: pace.signal };
  const sizes = await gitRecords(location, [...catFile, "--batch-check=%(objectsize)"], options);
  const bytes = sizes.reduce((sum, size) => sum + Number(size), 0);
  if (Number.isNaN(bytes)) return false;
  if (bytes > maxObjectBytes) throw tooMuchHistory(repository, sizeText(maxObjectBytes));

  await using reader = new ByteReader(gitStream(location, [...catFile, "--batch"], options));
  while (!(await reader.atEnd())) {
    if (pace.due) await pace.rest();
    const [, type, size] = (await reader.until("\n")).split(" ");
    if (size === undefined) return false;
    const line = await reader.take(Number(size) + 1);
    await objects.write(type as ObjectType, line.subarray(0, -1));
  }
  return true;
}

export function tooMuchHistory({ cwd }: UserRepository, limit: string) {
  return overLimit(
    `HEAD, what is staged and the commits that no remote has come to more than ${limit} in ${cwd}. Push the commits, or raise the limit.`,
  );
}
