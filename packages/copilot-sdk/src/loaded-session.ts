import { mkdir } from "node:fs/promises";
import {
  type BatchQueue,
  FarhandError,
  type FunctionTool,
  functionToolsFor,
  messageOf,
  type OpenRequest,
  type OwnerLimits,
  type SignIn,
} from "@farhand/core";
import { connectMcp, type McpPolicy } from "@farhand/mcp";
import { createSessionFs, openChatReplica } from "@farhand/session-fs";
import {
  copilotHomeOf,
  instructionsDiffer,
  instructionVersions,
  type PathPolicy,
  pathPolicyOf,
  refuseSecretInstructions,
  resolveWorkdir,
} from "@farhand/workdirs";
import { mcpServersOf, narrowTrust } from "@farhand/topology";
import type { SessionEvent, SessionFsProvider } from "@github/copilot-sdk";
import { exceptOwnCalls, stopWork } from "./background-work.ts";
import { CallQuestions } from "./call-questions.ts";
import type { ModelRoutes } from "./model-routes.ts";
import { type HookOptions, preToolHook } from "./pre-tool-hook.ts";
import type { Redaction } from "./redaction.ts";
import type { RuntimeSupervisor, Supervised } from "./runtime-supervisor.ts";
import type { SdkSession } from "./sdk.ts";
import { sessionConfigFor } from "./session-config.ts";
import { tokenProviderFor } from "./sign-in.ts";
import { disarm, stateGuardConfig, withoutApprovals } from "./state-guard.ts";
import { guardTools } from "./tool-guard.ts";
import { WakeGuard } from "./wake-guard.ts";

export interface OwnerSettings extends OwnerLimits {
  /** The MCP servers that an agent may name or start. By default it may start none. */
  mcp?: McpPolicy;
  /** For chats that bring no sign-in. Without it, the runtime uses its own. */
  auth?: SignIn;
}

/** A chat while it is in the runtime's memory. */
export interface LoadedSession {
  runtime: Supervised;
  session: SdkSession;
  wakeGuard: WakeGuard;
  resumed: boolean;
  reach: PathPolicy;
  questions: CallQuestions;
  /** The function and MCP tools that run here. */
  tools: Map<string, FunctionTool>;
  files: SessionFsProvider;
  /** Has the runtime read AGENTS.md and its like again, if they have changed. Throws if they take in a secret. */
  refreshInstructions(): Promise<void>;
  /** Stops whatever runs, and leaves a cache that the next load can reuse. Never throws. */
  unload(options: { abort: boolean }): Promise<void>;
}

export interface LoadOptions {
  request: OpenRequest;
  output: BatchQueue;
  paths: { cache: string; spill: string };
  owner: OwnerSettings;
  routes: ModelRoutes;
  supervisor: RuntimeSupervisor;
  redaction: Redaction;
  /** Whether calls that were waiting for an answer go on waiting, or count as interrupted. */
  continuePendingWork: boolean;
  /** Whether the running turn does, at this moment. */
  approvesAll: () => boolean;
  callsWith: HookOptions["callsWith"];
  signal: AbortSignal;
  onEvent: (event: SessionEvent) => void;
  onPlanChange: () => void;
  onDiskFailure: (error: unknown) => void;
}

/** Brings a chat into the runtime: from its cache, from the store, or new. */
export async function loadSession(options: LoadOptions): Promise<LoadedSession> {
  const { request, paths, owner, signal } = options;
  const { setup, stored } = request;
  const functionTools = functionToolsFor(setup.definition, owner.tools ?? []);
  const reach = pathPolicyOf(await resolveWorkdir(setup.cwd, owner), paths.spill);
  const { cwd } = reach;
  const runtime = await options.supervisor.runtime();
  const gitHubTokenProvider = setup.definition.model.connection
    ? undefined
    : await tokenProviderFor(runtime, setup.github, owner.auth);

  await using undo = new AsyncDisposableStack();
  const servers = mcpServersOf(setup.definition, "worker");
  const mcp = undo.use(
    await connectMcp(servers, { policy: owner.mcp, cwd, env: runtime.shellEnvironment, signal }),
  );
  const tools = new Map([...functionTools, ...mcp.tools.map((tool) => [tool.name, tool] as const)]);
  const { replica, files, version } = await openFiles(options, reach, undo);

  const trust = narrowTrust(setup.trust, owner.trust);
  const questions = new CallQuestions();
  const onPreToolUse = preToolHook({
    guard: guardTools(trust, reach, request.beforeTool, options.approvesAll, questions),
    callsWith: options.callsWith,
    runsOnSource: (name) =>
      !tools.has(name) && setup.sourceTools.some((tool) => tool.name === name),
  });
  const base = sessionConfigFor(setup, tools.values());
  if (base.provider && setup.definition.model.connection?.credentials === "source") {
    if (!request.callModel)
      throw new FarhandError("unsupported", "This source does not make model requests.");
    base.provider.baseUrl = undo.use(
      options.routes.add(base.provider.baseUrl, request.callModel),
    ).endpoint;
  }
  // A session has no log until its first message, and until then there is nothing to resume.
  const resumed = stored.hasHistory || Boolean(replica.size("events.jsonl"));
  const config = {
    ...base,
    ...stateGuardConfig(resumed),
    gitHubTokenProvider,
    hooks: { onPreToolUse: exceptOwnCalls(onPreToolUse) },
    workingDirectory: cwd,
    largeOutput: { outputDirectory: paths.spill },
    onEvent: options.onEvent,
    createSessionFsProvider: () => withoutApprovals(files),
  };
  const versionsNow = () => instructionVersions(cwd, copilotHomeOf(runtime.shellEnvironment));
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

  const owned = undo.move();
  return {
    runtime,
    session,
    wakeGuard: new WakeGuard(session),
    resumed,
    reach,
    questions,
    tools,
    files,
    async refreshInstructions() {
      const now = await versionsNow();
      await refuseSecretInstructions(now, reach);
      if (!instructions || instructionsDiffer(instructions, now))
        await session.rpc.instructions?.reload();
      instructions = now;
    },
    async unload({ abort }) {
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
async function openFiles(options: LoadOptions, { roots }: PathPolicy, undo: AsyncDisposableStack) {
  const { request, output, paths, redaction, signal } = options;
  await mkdir(paths.spill, { recursive: true, mode: 0o700 });
  const { replica, version } = await openChatReplica({
    request,
    output,
    signal,
    directory: paths.cache,
    onChanges(changes) {
      const touched = changes.flatMap((change) =>
        change.op === "rename" ? [change.path, change.to] : change.path,
      );
      if (touched.includes("plan.md")) options.onPlanChange();
    },
    onFailure: options.onDiskFailure,
  });
  undo.defer(() => replica.close());
  const provider = createSessionFs({ files: replica, roots });
  undo.defer(() => provider.close());
  const files: SessionFsProvider = {
    ...provider,
    appendFile: (path, text, mode) => provider.appendFile(path, redaction.log(text), mode),
  };
  return { replica, files, version };
}
