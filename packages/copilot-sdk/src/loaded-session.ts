import { mkdir } from "node:fs/promises";
import {
  type BatchQueue,
  type Cursor,
  FarhandError,
  messageOf,
  type OpenRequest,
} from "@farhand/core";
import { createSessionFs, Replica } from "@farhand/session-fs";
import type { SessionEvent } from "@github/copilot-sdk";
import type { Reach } from "./permissions.ts";
import type { Redaction } from "./redaction.ts";
import type { RuntimeSupervisor, Supervised } from "./runtime-supervisor.ts";
import type { SdkSession } from "./sdk.ts";
import { type FunctionTool, functionToolsFor, sessionConfigFor } from "./session-config.ts";
import { resolveWorkingDirectory } from "./working-directory.ts";

/** A chat while it is in the runtime's memory. */
export interface LoadedSession {
  runtime: Supervised;
  session: SdkSession;
  resumed: boolean;
  reach: Reach;
  functionTools: Map<string, FunctionTool>;
  /** Stops whatever runs, and leaves a cache that the next load can reuse. Never throws. */
  unload(options: { abort: boolean }): Promise<void>;
}

export interface LoadOptions {
  request: OpenRequest;
  output: BatchQueue;
  paths: { cache: string; spill: string };
  roots: string[] | undefined;
  tools: readonly FunctionTool[];
  supervisor: RuntimeSupervisor;
  redaction: Redaction;
  /** Whether calls that were waiting for an answer go on waiting, or count as interrupted. */
  continuePendingWork: boolean;
  signal: AbortSignal;
  onEvent: (event: SessionEvent) => void;
  onDiskFailure: (error: unknown) => void;
}

/** Brings a chat into the runtime: from its cache, from the store, or new. */
export async function loadSession(options: LoadOptions): Promise<LoadedSession> {
  const { request, output, paths, redaction, signal } = options;
  const { setup, stored } = request;
  const functionTools = functionToolsFor(setup.definition, options.tools);
  const cwd = await resolveWorkingDirectory(setup.cwd, options.roots);
  const runtime = await options.supervisor.runtime();
  if (!setup.definition.model.connection && !(await runtime.sdk.isSignedIn())) {
    throw new FarhandError(
      "not_signed_in",
      "The machine that runs this chat is not signed in to GitHub Copilot. Sign in there with `copilot login` or `gh auth login`, or set COPILOT_GITHUB_TOKEN, and restart Farhand there. Or give the agent a model.connection.",
    );
  }

  const version = () => nameOf(output.filesAt ?? stored.filesAt);
  await mkdir(paths.spill, { recursive: true, mode: 0o700 });
  const replica = await Replica.open({
    directory: paths.cache,
    version: version() ?? null,
    async *load() {
      await output.filesCommitted(signal);
      yield* request.readFiles(signal);
    },
    onChanges: (changes) => output.pushFiles(changes),
    onFailure: options.onDiskFailure,
  });
  const reach = { cwd, spill: paths.spill, roots: [...(options.roots ?? [cwd]), paths.spill] };
  const provider = createSessionFs({ files: replica, roots: reach.roots });
  const release = async (cleanAt?: string) => {
    await provider.close();
    await replica.close(cleanAt);
  };

  const config = {
    ...sessionConfigFor(setup, functionTools.values()),
    workingDirectory: cwd,
    largeOutput: { outputDirectory: paths.spill },
    onEvent: options.onEvent,
    createSessionFsProvider: () => ({
      ...provider,
      appendFile: (path: string, text: string, mode?: number) =>
        provider.appendFile(path, redaction.log(text), mode),
    }),
  };
  // A session has no log until its first message, and until then there is nothing to resume.
  const resumed = stored.hasHistory || Boolean(replica.size("events.jsonl"));
  const open = async () => {
    if (!resumed) return runtime.sdk.createSession({ ...config, sessionId: crypto.randomUUID() });
    const { continuePendingWork } = options;
    return runtime.sdk.resumeSession(stored.sessionId ?? "", { ...config, continuePendingWork });
  };
  const session = await open().catch(async (cause: unknown) => {
    replica.freeze();
    await release();
    const failure = resumed ? "resume the chat's stored session" : "start a session";
    const message = `The Copilot runtime could not ${failure}: ${messageOf(cause)}`;
    throw new FarhandError(resumed ? "resume_failed" : "runtime_failed", message, { cause });
  });

  return {
    runtime,
    session,
    resumed,
    reach,
    functionTools,
    async unload({ abort }) {
      // Disconnecting logs a shutdown record. Leaving it out keeps the cache equal to the store.
      replica.freeze();
      if (abort) await runtime.orKill(session.abort());
      await runtime.orKill(session.disconnect());
      await release(version()).catch(() => {});
    },
  };
}

function nameOf(cursor: Cursor | null): string | undefined {
  return cursor ? `${cursor.placement}/${cursor.boot}/${cursor.n}` : undefined;
}
