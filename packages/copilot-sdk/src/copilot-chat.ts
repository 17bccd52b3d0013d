import type { Chat, Turn } from "@farhand/backend";
import { type ErrorInfo, hasCode, messageOf, toErrorInfo } from "@farhand/core";
import { counted, whenAborted } from "@farhand/core/support";
import { CopilotTurn } from "./copilot-turn.ts";
import { type LoadedSession, loadSession, type Shared } from "./loaded-session.ts";
import { deny } from "./pre-tool-hook.ts";
import { inTrace } from "./runtime-traces.ts";

const runtimeDied: ErrorInfo = {
  code: "runtime_failed",
  message: "The Copilot runtime died during the turn. Send a prompt to go on.",
};

/** A chat's session in the Copilot runtime. It is loaded again whenever the runtime or the disk fails. */
export class CopilotChat implements AsyncDisposable {
  readonly #chat: Chat;
  readonly #shared: Shared;
  #loaded?: LoadedSession;
  /** Aborts, with an `ErrorInfo`, once the latest load can no longer be used. */
  #broken = new AbortController();
  #turn?: CopilotTurn;

  constructor(chat: Chat, shared: Shared) {
    this.#chat = chat;
    this.#shared = shared;
  }

  async run(given: Turn): Promise<void> {
    const onFailure = (error: unknown) => this.#break(describeFailure(error));
    const turn = (this.#turn = new CopilotTurn(this.#chat, given, onFailure));
    try {
      await inTrace(given.prompt.traceparent, async () => {
        const loaded = await this.#loadForPrompt(turn);
        if (!this.#broken.signal.aborted) await turn.start(loaded);
      });
      do await whenAborted(AbortSignal.any([turn.ended, this.#broken.signal]));
      while (this.#broken.signal.aborted && (await this.#recover(turn)));
    } catch (error) {
      turn.end("failed", describeFailure(error));
    } finally {
      this.#turn = undefined;
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#unload();
  }

  async #loadForPrompt(turn: CopilotTurn): Promise<LoadedSession> {
    if (this.#loaded && !this.#broken.signal.aborted) return this.#loaded;
    await this.#unload();
    // Until the prompt is sent, a runtime that dies costs nothing but another try.
    return this.#load(turn, false).catch((error: unknown) => {
      if (!hasCode(error, "session_lost")) throw error;
      return this.#load(turn, false);
    });
  }

  async #load(turn: CopilotTurn, continuePendingWork: boolean): Promise<LoadedSession> {
    const { emit, paths } = this.#chat;
    this.#broken = new AbortController();
    const loaded = (this.#loaded = await loadSession(this.#chat, {
      ...this.#shared,
      continuePendingWork,
      signal: turn.ended,
      onPreToolUse: (call) => this.#turn?.hook.check(call) ?? deny("No turn is running."),
      onEvent: (event) => this.#turn?.handle(event),
      onPlanChange: () => this.#turn?.readPlan(),
      onDiskFailure: (error) => this.#break(diskFailed(error)),
      onRuntimeGone: () => this.#break(runtimeDied),
    }));
    const { sessionId, transcriptRecovery } = loaded.session;
    emit({ type: "session.opened", sessionId, resumed: loaded.resumed, cwd: paths.cwd });
    if (transcriptRecovery) {
      const lines = transcriptRecovery.invalidLineNumbers.length;
      const text = `The session's log had ${counted(lines, "damaged line")}, which the model will not see.`;
      emit({ type: "notice", level: "warning", text });
    }
    return loaded;
  }

  async #unload(abort = this.#broken.signal.aborted): Promise<void> {
    const loaded = this.#loaded;
    this.#loaded = undefined;
    await loaded?.unload({ abort });
  }

  #break(error: ErrorInfo): void {
    this.#broken.abort(error);
    if (this.#turn) this.#turn.detach();
    else this.#chat.unload();
  }

  /** Takes a turn up on a new runtime if it can, and otherwise ends it. True if it goes on. */
  async #recover(turn: CopilotTurn): Promise<boolean> {
    const error = this.#broken.signal.reason as ErrorInfo;
    await this.#unload();
    if (error === runtimeDied && !turn.ended.aborted && turn.requests.canOutliveRuntime) {
      const goesOn = this.#load(turn, true).then((loaded) => turn.continueOn(loaded));
      if (await goesOn.catch(() => false)) return true;
      await this.#unload(true);
    }
    turn.end(error === runtimeDied ? "interrupted" : "failed", error);
    return false;
  }
}

function diskFailed(error: unknown): ErrorInfo {
  const message = `The disk of the machine that runs the chat failed: ${messageOf(error)}. Nothing that was committed is lost.`;
  return { code: "runtime_failed", message };
}

function describeFailure(error: unknown): ErrorInfo {
  return error instanceof Error && "syscall" in error
    ? diskFailed(error)
    : toErrorInfo(error, "runtime_failed");
}
