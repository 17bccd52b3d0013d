import type { SdkFactory, SdkRuntime, SdkSession } from "@farhand/copilot-sdk";
import type { Json } from "@farhand/core";
import { Wakeup } from "@farhand/core/support";
import type {
  CopilotSession,
  SessionConfig,
  SessionEvent,
  SessionFsProvider,
} from "@github/copilot-sdk";

type ToolAnswer = Parameters<SdkSession["rpc"]["tools"]["handlePendingToolCall"]>[0]["result"];
const unscripted = () =>
  Promise.reject(new Error("A scripted SDK session has no tasks, plan or compaction."));

type Step = (play: Playback) => void | Promise<void>;

/**
 * Stands in for the Copilot SDK, with no runtime process and no model. Pass `factory` as the `sdk`
 * of a `CopilotSdkChatClient`. Each prompt plays the queued steps, up to and including an `idle`.
 */
export class ScriptedSdk {
  /** The id of every session that it creates. */
  readonly sessionId: string;
  /** Each session that was created or resumed, with the configuration it was given. */
  readonly opened: { resumedId: string | undefined; config: SessionConfig }[] = [];
  readonly prompts: string[] = [];
  /** What the chat client answered to each `toolCall`: what a model would have been given. */
  readonly toolResults: string[] = [];
  readonly #steps: Step[] = [];
  readonly #enqueued = new Wakeup();
  #calls = 0;

  constructor({ sessionId = "scripted-session" } = {}) {
    this.sessionId = sessionId;
  }

  /** Streams text. The deltas in a row make one assistant message. */
  delta(text: string): this {
    return this.#enqueue((play) => play.stream(text));
  }

  /** Calls a source or function tool, and waits for the result that the chat really produces. */
  toolCall(name: string, input: Json = {}): this {
    const toolCallId = `call_${++this.#calls}`;
    return this.#enqueue(async (play) => {
      play.startCall(toolCallId, name, input);
      const answer = await play.request({ toolCallId, toolName: name, arguments: input });
      const output = typeof answer === "object" ? answer.textResultForLlm : (answer ?? "");
      this.toolResults.push(output);
      play.endCall(toolCallId, output, typeof answer === "string");
    });
  }

  /** Starts a built-in shell call, which the next `toolResult` ends. */
  shellCall(command: string, { shell = "bash" } = {}): this {
    const toolCallId = `call_${++this.#calls}`;
    return this.#enqueue((play) => play.startCall(toolCallId, shell, { command }));
  }

  /** Ends the latest call. A function runs when the step is played, and is given the chat's directory. */
  toolResult(output: string | ((cwd: string) => string | Promise<string>)): this {
    const toolCallId = `call_${this.#calls}`;
    return this.#enqueue(async (play) => {
      play.endCall(toolCallId, typeof output === "string" ? output : await output(play.cwd), true);
    });
  }

  /** Any other event, as the SDK would send it. */
  event(type: string, data: Json = {}): this {
    return this.#enqueue((play) => play.emit(type, data));
  }

  /** Ends the turn. */
  idle(): this {
    return this.#enqueue((play) => play.finish({}));
  }

  readonly factory: SdkFactory = async ({ sessionFs }): Promise<SdkRuntime> => {
    const exit = Promise.withResolvers<void>();
    const log = `${sessionFs?.sessionStatePath}/events.jsonl`;
    const open = async (config: SessionConfig, resumedId?: string) => {
      this.opened.push({ resumedId, config });
      const files = config.createSessionFsProvider?.({} as CopilotSession);
      if (resumedId !== undefined && !(await files?.exists(log)))
        throw new Error(`Session not found: ${resumedId}`);
      return this.#session(resumedId ?? this.sessionId, () => playback(config, files, log));
    };
    return {
      pid: undefined,
      exited: exit.promise,
      isSignedIn: async () => true,
      createSession: (config) => open(config),
      resumeSession: (id, config) => open(config, id),
      save: async () => {},
      ping: async () => {},
      stop: async () => exit.resolve(),
      kill: () => exit.resolve(),
    };
  };

  #enqueue(step: Step): this {
    this.#steps.push(step);
    this.#enqueued.wake();
    return this;
  }

  #session(sessionId: string, newPlayback: () => Playback): SdkSession {
    let play: Playback | undefined;
    return {
      sessionId,
      transcriptRecovery: undefined,
      permissionModeResult: { success: true, mode: "manual" },
      send: async ({ prompt }) => {
        this.prompts.push(prompt);
        void this.#play((play = newPlayback()), prompt);
        return crypto.randomUUID();
      },
      abort: async () => play?.finish({ aborted: true }),
      disconnect: async () => play?.over.abort(),
      rpc: {
        tools: {
          handlePendingToolCall: async ({ requestId, result }) => ({
            success: play?.answer(requestId, result) ?? false,
          }),
          listPendingRequests: async () => ({ items: [] }),
        },
        tasks: { list: async () => ({ tasks: [] }), cancel: unscripted },
        plan: { read: unscripted, update: unscripted, readSqlTodos: unscripted },
        schedule: { list: async () => ({ entries: [] }), stop: unscripted },
        history: {
          clearContext: unscripted,
          compact: unscripted,
          abortManualCompaction: unscripted,
        },
        permissions: {
          handlePendingPermissionRequest: async () => ({ success: false }),
          pendingRequests: async () => ({ items: [] }),
        },
      },
    };
  }

  async #play(play: Playback, prompt: string): Promise<void> {
    const { signal } = play.over;
    try {
      play.emit("user.message", { content: prompt });
      while (!signal.aborted) {
        const step = this.#steps.shift();
        await (step ? step(play) : this.#enqueued.wait(signal));
      }
    } catch (error) {
      play.emit("session.error", { errorType: "query", message: String(error) });
      await play.finish({});
    }
  }
}

/** One turn, as the SDK's events. Like the runtime, it logs them to the session's files. */
function playback(config: SessionConfig, files: SessionFsProvider | undefined, log: string) {
  const over = new AbortController();
  const requests = new Map<string, (answer: ToolAnswer) => void>();
  let lines = "";
  let message: { messageId: string; content: string } | undefined;

  function emit(type: string, data: Json): void {
    if (over.signal.aborted) return;
    const event = {
      type,
      data,
      id: crypto.randomUUID(),
      parentId: null,
      timestamp: new Date().toISOString(),
    };
    lines += `${JSON.stringify(event)}\n`;
    config.onEvent?.(event as SessionEvent);
  }

  function stream(deltaContent: string): void {
    message ??= { messageId: crypto.randomUUID(), content: "" };
    message.content += deltaContent;
    emit("assistant.message_delta", { messageId: message.messageId, deltaContent });
  }

  function startCall(toolCallId: string, toolName: string, input: Json): void {
    completeMessage();
    emit("tool.execution_start", { toolCallId, toolName, arguments: input });
  }

  function endCall(toolCallId: string, content: string, success: boolean): void {
    // It counts only for a shell call.
    const contents = [{ type: "shell_exit", shellId: toolCallId, exitCode: 0 }];
    emit("tool.execution_complete", { toolCallId, success, result: { content, contents } });
  }

  function request(call: Record<string, Json>): Promise<ToolAnswer> {
    const requestId = crypto.randomUUID();
    return new Promise((resolve) => {
      requests.set(requestId, resolve);
      emit("external_tool.requested", { ...call, requestId });
    });
  }

  function answer(requestId: string, answer: ToolAnswer): boolean {
    emit("external_tool.completed", { requestId });
    requests.get(requestId)?.(answer);
    return requests.delete(requestId);
  }

  async function finish(data: { aborted?: true }): Promise<void> {
    if (!data.aborted) completeMessage();
    await files?.appendFile(log, lines);
    emit("session.idle", data);
    over.abort();
  }

  function completeMessage(): void {
    if (message) emit("assistant.message", message);
    message = undefined;
  }
  const cwd = config.workingDirectory ?? ".";
  return { cwd, over, emit, stream, startCall, endCall, request, answer, finish };
}
type Playback = ReturnType<typeof playback>;
