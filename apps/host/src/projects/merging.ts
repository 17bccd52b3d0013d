import { hostname } from "node:os";
import { resolve } from "node:path";
import type { CaptureOptions, FarhandClient } from "@farhand/client";
import {
  type ApplyOptions,
  describeMerge,
  type Merged,
  type MergeLine,
  type Project,
  type SyncOptions,
} from "@farhand/core/workdirs";
import { advice } from "../command-line.ts";

/** `apply` and `sync` as the command, the terminal chat and `farhand acp` run them. */

interface Source {
  client: FarhandClient;
  /** Whether it was named with `--server`. This machine's directories are then merged in this process. */
  remote: boolean;
}

export interface MergeReport {
  merged: Merged;
  lines: MergeLine[];
}

/** A relative `into` is from `cwd`. */
export async function applyChat(
  { client, remote }: Source,
  id: string,
  given: ApplyOptions,
  { cwd = "." } = {},
): Promise<MergeReport> {
  const options = { ...given, into: given.into && resolve(cwd, given.into) };
  const here = remote ? (options.into ?? (await projectHere(client, id))?.path) : undefined;
  const merged =
    here === undefined
      ? await client.apply(id, options)
      : await (await import("./merge-here.ts")).applyHere(client, id, here, options);
  return reportOf("apply", id, merged, options);
}

/** A relative `from` is from `cwd`. */
export async function syncChat(
  { client, remote }: Source,
  id: string,
  given: SyncOptions,
  { cwd = ".", ...reports }: CaptureOptions & { cwd?: string } = {},
): Promise<MergeReport> {
  const options = { ...given, from: given.from && resolve(cwd, given.from) };
  const here = remote ? (options.from ?? (await projectHere(client, id))?.path) : undefined;
  const merged =
    here === undefined
      ? await syncThere(client, id, options, reports)
      : await (await import("./merge-here.ts")).syncFromHere(client, id, here, options, reports);
  return reportOf("sync", id, merged, options);
}

/** The capture is a request of its own, so that its warning comes before anything is stored. */
async function syncThere(
  client: FarhandClient,
  id: string,
  options: SyncOptions,
  reports: CaptureOptions,
): Promise<Merged> {
  const { project, copy, readOnly, turn } = await client.getChat(id);
  const isReached = options.from ?? project?.worker ?? project?.host === hostname();
  // The source says why it refuses.
  if (!project || !copy || readOnly || turn || !isReached) return client.sync(id, options);
  const place =
    options.from === undefined
      ? { worker: project.worker ?? null, path: project.path }
      : { worker: null, path: options.from };
  const capture = await client.captureProject(place, reports);
  return client.sync(id, { ...options, given: { capture } });
}

async function projectHere(client: FarhandClient, id: string): Promise<Project | undefined> {
  const { project, readOnly } = await client.getChat(id);
  return project?.worker === undefined && project?.host === hostname() && !readOnly
    ? project
    : undefined;
}

function reportOf(...args: Parameters<typeof describeMerge>): MergeReport {
  const lines = describeMerge(...args).map((line) => ({ ...line, text: advice(line.text) }));
  return { merged: args[2], lines };
}
