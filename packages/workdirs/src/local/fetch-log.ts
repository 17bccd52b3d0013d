import { createReadStream } from "node:fs";
import { mkdir, open, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { CheckpointRepository } from "@farhand/checkpoints";
import type { LogReader } from "@farhand/core/workdirs";

interface WantedLog {
  repository: CheckpointRepository;
  /** The repository's own. */
  directory: string;
  /** The checkpoint that the log leads to. */
  id: string;
  /** The repository has the log up to here. */
  from?: number;
}

/**
 * Unpacks a chat's log, unless its checkpoint is there already. Until all of it has come it is kept
 * in a file, so that the next try asks only for the rest.
 */
export async function fetchLog(
  { repository, directory, id, from = 0 }: WantedLog,
  readLog: LogReader,
  signal: AbortSignal,
): Promise<void> {
  if (await repository.has(id)) return;
  const [arriving, name] = [join(directory, "arriving"), `${id}.${from}`];
  const path = join(arriving, name);
  await mkdir(arriving, { recursive: true, mode: 0o700 });
  for (const other of await readdir(arriving)) if (other !== name) await rm(join(arriving, other));
  {
    await using file = await open(path, "a", 0o600);
    for await (const bytes of readLog(from + (await file.stat()).size)) {
      signal.throwIfAborted();
      await file.appendFile(bytes);
    }
  }
  try {
    await repository.unpack(createReadStream(path), signal);
  } finally {
    if (!signal.aborted) await rm(path, { force: true });
  }
}
