import { hostname } from "node:os";
import { resolve } from "node:path";
import { FarhandError } from "@farhand/core";
import type { MergeHistory, Merges } from "@farhand/core/workdirs";
import { connect, mergesOf } from "../connect.ts";
import type { ChatHost } from "../host.ts";
import type { ChatState } from "../log/state.ts";

/** A directory of the user's, on a worker or with null on the source's own machine. */
export interface ProjectPlace {
  worker: string | null;
  path: string;
}

/** `named`, which is on the source's machine, or else the chat's project. `option` is how a user names one. */
export function projectPlace(
  id: string,
  { project, readOnly }: ChatState,
  named: string | undefined,
  option: "--into" | "--from",
): ProjectPlace {
  if (named !== undefined) return { worker: null, path: resolve(named) };
  const refusal = (why: string) =>
    new FarhandError("invalid_input", `${why} Name a directory with ${option}.`);
  if (!project) throw refusal(`Chat ${id} was sent no project.`);
  if (readOnly) throw refusal(`Chat ${id} was imported, and an export may name any directory.`);
  const { worker = null, host, path } = project;
  if (worker !== null || host === hostname()) return { worker, path };
  throw refusal(`The chat's project is ${path} on ${host}, and its source is on ${hostname()}.`);
}

export async function mergesAt(
  host: ChatHost,
  { worker }: ProjectPlace,
  signal: AbortSignal,
): Promise<Merges> {
  if (worker !== null) return mergesOf((await connect(host, worker, signal)).client);
  if (host.home) return host.home.merges;
  throw new FarhandError("unsupported", "This source changes no projects on its own machine.");
}

/** Throws `not_found` for a chat with no checkpoint. */
export function checkpointsOf(id: string, { key, saved, synced, project }: ChatState) {
  if (!saved) {
    const message = `Chat ${id} has no checkpoint, so its changes are not known. Start chats with --project, or with --checkpoints.`;
    throw new FarhandError("not_found", message);
  }
  const { first, last, size } = saved;
  const history: MergeHistory = {
    key,
    first,
    origin: synced?.origin ?? first,
    synced: synced && project && { id: synced.id, seq: synced.seq, path: project.path },
  };
  return { history, last, size };
}
