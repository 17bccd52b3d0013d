import { resolve } from "node:path";
import type { CaptureOptions } from "@farhand/client";
import {
  type ApplyOptions,
  describeMerge,
  type Merged,
  type MergeLine,
  type SyncOptions,
} from "@farhand/core/workdirs";
import { advice } from "../command-line.ts";
import type { Connection } from "../connect.ts";
import { projectSentHere } from "./sent-projects.ts";

/** `apply` and `sync` as the command, the terminal chat and `farhand acp` run them. */

/** With a `server`, this machine's directories are merged in this process. */
type Source = Pick<Connection, "client" | "server">;

export interface MergeReport {
  merged: Merged;
  lines: MergeLine[];
}

/** A relative `into` is from `cwd`. */
export async function applyChat(
  { client, server }: Source,
  id: string,
  given: ApplyOptions,
  { cwd = "." } = {},
): Promise<MergeReport> {
  const options = { ...given, into: given.into && resolve(cwd, given.into) };
  const here = server && (options.into ?? projectSentHere(await client.getChat(id), server)?.path);
  const merged = here
    ? await (await import("./merge-here.ts")).applyHere(client, id, here, options)
    : await client.apply(id, options);
  return reportOf("apply", id, merged, options);
}

/** A relative `from` is from `cwd`. */
export async function syncChat(
  { client, server }: Source,
  id: string,
  given: SyncOptions,
  { cwd = ".", ...reports }: CaptureOptions & { cwd?: string } = {},
): Promise<MergeReport> {
  const options = { ...given, from: given.from && resolve(cwd, given.from) };
  const here = server && (options.from ?? projectSentHere(await client.getChat(id), server)?.path);
  const merged = here
    ? await (
        await import("./merge-here.ts")
      ).syncFromHere({ client, server }, id, here, options, reports)
    : await syncThere({ client, server }, id, options, reports);
  return reportOf("sync", id, merged, options);
}

/** The capture is a request of its own, so that its warning comes before anything is stored. */
async function syncThere(
  { client, server }: Source,
  id: string,
  options: SyncOptions,
  reports: CaptureOptions,
): Promise<Merged> {
  const chat = await client.getChat(id);
  const { project, copy, readOnly, turn } = chat;
  const isReached = options.from ?? project?.worker ?? projectSentHere(chat, server);
  // The source says why it refuses.
  if (!project || !copy || readOnly || turn || !isReached) return client.sync(id, options);
  const place =
    options.from === undefined
      ? { worker: project.worker ?? null, path: project.path }
      : { worker: null, path: options.from };
  const capture = await client.captureProject(place, reports);
  return client.sync(id, { ...options, given: { capture } });
}

function reportOf(...args: Parameters<typeof describeMerge>): MergeReport {
  const lines = describeMerge(...args).map((line) => ({ ...line, text: advice(line.text) }));
  return { merged: args[2], lines };
}
