import { type Chat, modelFetch, openChatReplica } from "@farhand/backend";
import { FarhandError, messageOf, type SignIn } from "@farhand/core";
import type { FileChange } from "@farhand/core/store";
import { onAbort } from "@farhand/core/support";
import { createSessionFs } from "@farhand/session-fs";
import {
  copilotHomeOf,
  instructionsDiffer,
  instructionVersions,
  refuseSecretInstructions,
} from "@farhand/workdirs";
import type { SessionEvent, SessionFsProvider, SessionHooks } from "@github/copilot-sdk";
import { exceptOwnCalls, stopWork } from "./background-work.ts";
import type { ModelRoutes } from "./model-routes.ts";
import { redactLog } from "./redact-log.ts";
import type { RuntimeSupervisor, Supervised } from "./runtime-supervisor.ts";
import type { SdkSession } from "./sdk.ts";
import { sessionConfigFor } from "./session-config.ts";
import { tokenProviderFor } from "./sign-in.ts";
import { disarm, stateGuardConfig, withoutApprovals } from "./state-guard.ts";
import { WakeGuard } from "./wake-guard.ts";

/** A chat while it is in the runtime's memory. */
export interface LoadedSession {
  runtime: Supervised;
  session: SdkSession;
  wakeGuard: WakeGuard;
  resumed: boolean;
  files: SessionFsProvider;
  /** Has the runtime read AGENTS.md and its like again, if they have changed. Throws if they take in a secret. */
  refreshInstructions(): Promise<void>;
  /** Stops whatever runs, and leaves a cache that the next load can reuse. Never throws. */
  unload(options: { abort: boolean }): Promise<void>;
}

/** What a chat shares with the others of its client. */
export interface Shared {
  supervisor: RuntimeSupervisor;
  routes: ModelRoutes;
  auth?: SignIn;
}

interface LoadOptions extends Shared, Pick<SessionHooks, "onPreToolUse"> {
  /** Whether calls that were waiting for an answer go on waiting, or count as interrupted. */
  continuePendingWork: boolean;
  signal: AbortSignal;
  onEvent: (event: SessionEvent) => void;
  onPlanChange: () => void;
  onDiskFailure: (error: unknown) => void;
  onRuntimeGone: () => void;
}

/** Brings a chat into the runtime: from its cache, from the store, or new. */
export async function loadSession(chat: Chat, options: LoadOptions): Promise<LoadedSession> {
  const { request, definition, paths } = chat;
  const { setup, stored } = request;
  const { cwd } = paths;
  const { connection } = definition.model;
  const runtime = await options.supervisor.runtime();
  const gitHubTokenProvider = connection
    ? undefined
    : await tokenProviderFor(runtime, setup.github, options.auth);

  await using undo = new AsyncDisposableStack();
  const { replica, files, version } = await openFiles(chat, options, undo);
  const base = sessionConfigFor(definition, chat.tools.values());
  if (base.provider && connection?.credentials === "source")
    base.provider.baseUrl = undo.use(
      options.routes.add(base.provider.baseUrl, modelFetch(request)),
    ).endpoint;
  // A session has no log until its first message, and until then there is nothing to resume.
  const resumed = stored.hasHistory || Boolean(replica.size("events.jsonl"));
  const config = {
    ...base,
    ...stateGuardConfig(resumed),
    gitHubTokenProvider,
    hooks: { onPreToolUse: exceptOwnCalls(options.onPreToolUse) },
    workingDirectory: cwd,
    largeOutput: { outputDirectory: paths.spill },
    onEvent: options.onEvent,
    createSessionFsProvider: () => withoutApprovals(files),
  };
  const versionsNow = () => instructionVersions(cwd, copilotHomeOf(runtime.env));
  // Only a new session can be told to read them afresh. A resumed one starts with the runtime's copy.
  let instructions = resumed ? undefined : await versionsNow();
  const open = async () => {
    if (!resumed) {
      const sessionId = crypto.randomUUID();
      return runtime.sdk.createSession({ ...config, sessionId, refreshCustomInstructions: true });
    }
    const { continuePendingWork } = options;
    const session = await runtime.sdk.resumeSession(stored.sessionId ?? "", {
      ...config,
      continuePendingWork,
    });
    await disarm(session).catch(async (error: unknown) => {
      await runtime.orKill(session.disconnect());
      throw error;
    });
    return session;
  };
  const session = await open().catch(async (cause: unknown) => {
    if (!(await runtime.isAlive()))
      throw new FarhandError("session_lost", "The Copilot runtime died.", { cause });
    const failure = resumed ? "resume the chat's stored session" : "start a session";
    const message = `The Copilot runtime could not ${failure}: ${messageOf(cause)}`;
    throw new FarhandError(resumed ? "resume_failed" : "runtime_failed", message, { cause });
  });

  const stopWatching = onAbort(runtime.gone, options.onRuntimeGone);
  const owned = undo.move();
  return {
    runtime,
    session,
    wakeGuard: new WakeGuard(session),
    resumed,
    files,
    async refreshInstructions() {
      const now = await versionsNow();
      await refuseSecretInstructions(now, paths);
      if (!instructions || instructionsDiffer(instructions, now))
        await session.rpc.instructions?.reload();
      instructions = now;
    },
    async unload({ abort }) {
      stopWatching();
      // Disconnecting logs a shutdown record. Leaving it out keeps the cache equal to the store.
      replica.freeze();
      if (abort) await runtime.orKill(stopWork(session));
      await runtime.orKill(session.disconnect());
      await replica.close(version());
      await owned.disposeAsync().catch(() => {});
    },
  };
}

/** The session's files. If `undo` closes them, the cache is not marked clean, and is rebuilt next time. */
async function openFiles(chat: Chat, options: LoadOptions, undo: AsyncDisposableStack) {
  const onChanges = (changes: FileChange[]) => {
    const touched = changes.flatMap((change) =>
      change.op === "rename" ? [change.path, change.to] : change.path,
    );
    if (touched.includes("plan.md")) options.onPlanChange();
  };
  const { signal, onDiskFailure: onFailure } = options;
  const { replica, version } = await openChatReplica(chat, { onChanges, onFailure }, signal);
  undo.use(replica);
  const provider = createSessionFs({ files: replica, roots: chat.paths.roots });
  undo.defer(() => provider.close());
  const files: SessionFsProvider = {
    ...provider,
    appendFile: (path, text, mode) => provider.appendFile(path, redactLog(text, chat.redact), mode),
  };
  return { replica, files, version };
}
