import { hostname } from "node:os";
import type { CaptureOptions, FarhandClient } from "@farhand/client";
import { parseOrThrow } from "@farhand/core/support";
import {
  appliedBy,
  type ApplyOptions,
  chatResultSchema,
  type Merged,
  type Supply,
  type SyncOptions,
} from "@farhand/core/workdirs";
import { captureHere, type Elsewhere, ownWorkdirs } from "./capture-here.ts";

/** Merges for a directory `path` on this machine, of a chat whose source is elsewhere. */

export async function applyHere(
  client: FarhandClient,
  id: string,
  path: string,
  options: ApplyOptions,
): Promise<Merged> {
  await using workdirs = ownWorkdirs();
  const { gaps, ...result } = await readResult(client, id);
  const supply: Supply = {
    async *readPack(pack, from, signal) {
      yield* await client.readPack(id, pack.id, from, signal);
    },
    async *readLog(from) {
      yield* await client.readCheckpoints(id, from);
    },
  };
  const { signal } = new AbortController();
  const merged = await workdirs.merges.apply({ result, options, cwd: path }, supply, signal);
  const applied = appliedBy(hostname(), merged, options);
  if (applied) await client.noteApplied(id, applied);
  return options.undo ? merged : { ...merged, gaps: [...merged.gaps, ...gaps] };
}

export async function syncFromHere(
  source: Elsewhere,
  id: string,
  path: string,
  { markers }: SyncOptions,
  reports: CaptureOptions,
): Promise<Merged> {
  await using workdirs = ownWorkdirs();
  const { client } = source;
  const { history } = await readResult(client, id);
  const capture = await captureHere(source, path, reports);
  const { signal } = new AbortController();
  const base = await workdirs.merges.base(history, capture.project.path, signal);
  return await client.sync(id, { markers, given: { capture, base } });
}

async function readResult(client: FarhandClient, id: string) {
  return parseOrThrow(chatResultSchema, await client.readResult(id), "The result", "protocol");
}
