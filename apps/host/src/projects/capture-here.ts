import { join } from "node:path";
import type { CaptureOptions, FarhandClient } from "@farhand/client";
import { type Capture, unignoredWarning } from "@farhand/core/workdirs";
import { LocalWorkdirs } from "@farhand/workdirs/local";
import { copiesOptions } from "../copies.ts";
import { home } from "../home.ts";
import { noteSent } from "./sent-projects.ts";

/** A source that was named with `--server`. */
export interface Elsewhere {
  client: FarhandClient;
  server: string;
}

/** This machine's directories, for a command whose source is elsewhere. A source here has the same caches. */
export function ownWorkdirs(): LocalWorkdirs {
  return new LocalWorkdirs({
    directory: join(home, "local", "checkpoints"),
    savesDirectory: join(home, "saves"),
    ...copiesOptions(null),
  });
}

/** Captures a directory of this machine, and sends a source elsewhere what its store lacks of it. */
export async function captureHere(
  { client, server }: Elsewhere,
  path: string,
  options: CaptureOptions,
): Promise<Capture> {
  const { signal = new AbortController().signal } = options;
  await using workdirs = ownWorkdirs();
  const { copies } = workdirs;
  const { included, ...capture } = await copies.capture({ path }, signal);
  const warning = unignoredWarning(capture.secrets);
  if (warning) options.onWarning?.(warning);
  await client.uploadPacks(capture.packs, copies.readPack, options);
  await noteSent(server, capture.project.path);
  return { ...capture, sealed: included && (await client.sealFiles(included, signal)) };
}
