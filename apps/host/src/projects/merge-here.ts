import { hostname } from "node:os";
import type { CaptureOptions, FarhandClient } from "@farhand/client";
import { FarhandError } from "@farhand/core";
import { parseOrThrow } from "@farhand/core/support";
import {
  appliedBy,
  type ApplyOptions,
  chatResultSchema,
  type Merged,
  type Supply,
  type SyncOptions,
} from "@farhand/core/workdirs";
import type { LocalWorkdirs } from "@farhand/workdirs/local";
import { captureHere, ownWorkdirs } from "./capture-here.ts";

/** Merges for a directory `path` on this machine, of a chat whose source is elsewhere. */

export async function applyHere(
  client: FarhandClient,
  id: string,
  path: string,
  options: ApplyOptions,
): Promise<Merged> {
  await using workdirs = ownWorkdirs();
  if (options.into === undefined) requireSent(workdirs, path, "--into");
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
  client: FarhandClient,
  id: string,
  path: string,
  { from, markers }: SyncOptions,
  reports: CaptureOptions,
): Promise<Merged> {
  await using workdirs = ownWorkdirs();
  if (from === undefined) requireSent(workdirs, path, "--from");
  const { history } = await readResult(client, id);
  const capture = await captureHere(client, path, reports);
  const { signal } = new AbortController();
  const base = await workdirs.merges.base(history, capture.project.path, signal);
  return await client.sync(id, { markers, given: { capture, base } });
}

async function readResult(client: FarhandClient, id: string) {
  return parseOrThrow(chatResultSchema, await client.readResult(id), "The result", "protocol");
}

/** The path is the server's word, which must not choose what is read or written on this machine. */
function requireSent({ copies }: LocalWorkdirs, path: string, option: string): void {
  if (copies.hasCaptured(path)) return;
  const message = `The server says that the chat's project is ${path}, which was not sent from here in the last week. If that is right, name it with ${option}.`;
  throw new FarhandError("forbidden", message);
}
