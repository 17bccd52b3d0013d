import type { FarhandClient } from "@farhand/client";
import type { ApplyOptions, SyncOptions } from "@farhand/core/workdirs";
import { connectWithWorkers, type StoreOption } from "../connect.ts";
import { applyChat, type MergeReport, syncChat } from "../projects/merging.ts";
import { jsonLine, print, say } from "../terminal/output.ts";
import { type Reports, withProgress } from "../terminal/progress.ts";

type Options = StoreOption & { json?: boolean };

export async function apply(given: string, options: Options & ApplyOptions): Promise<void> {
  const { into, branch, markers, undo } = options;
  // Waiting for a worker takes seconds, so the chat's is asked only for what the store lacks.
  const needed = async (client: FarhandClient) => {
    const { id, worker, project } = await client.findChat(given);
    const isBehind = !undo && (await client.readResult(id)).gaps.length > 0;
    return named(isBehind ? worker : null, into === undefined ? project?.worker : null);
  };
  await using source = await connectWithWorkers(options, needed);
  const id = await source.client.fullId(given);
  const work = () => applyChat(source, id, { into, branch, markers, undo });
  await show(await withProgress("Merging", work), options);
}

export async function sync(given: string, options: Options & SyncOptions): Promise<void> {
  const { from, markers } = options;
  await using source = await connectWithWorkers(options, async (client) => {
    const { worker, project } = await client.findChat(given);
    return named(worker, from === undefined ? project?.worker : null);
  });
  const id = await source.client.fullId(given);
  const work = (reports: Reports) => syncChat(source, id, { from, markers }, reports);
  await show(await withProgress("Merging", work), options);
}

function named(...workers: (string | null | undefined)[]): string[] {
  return workers.filter((worker) => typeof worker === "string");
}

/** As after `git merge`, the exit code is 1 if there are conflicts, with markers or without. */
async function show({ merged, lines }: MergeReport, { json }: Options): Promise<void> {
  if (merged.conflicts.paths.length > 0) process.exitCode = 1;
  if (json) return print(jsonLine(merged));
  for (const { text, level } of lines) say(text, level === "warning" ? "yellow" : "reset");
}
