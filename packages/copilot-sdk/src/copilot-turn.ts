import {
  type ClientEvent,
  type Clock,
  type Command,
  type ErrorInfo,
  interruptedOutput,
  type Json,
  type ToolResult,
  type TurnStatus,
} from "@farhand/core";
import { StreamAdapter } from "@farhand/stream-adapter";
import type { PermissionRequest, SessionEvent } from "@github/copilot-sdk";
import type { LoadedSession } from "./loaded-session.ts";
import {
  decidePermission,
  decisionFor,
  describePermission,
  type PermissionDecision,
} from "./permissions.ts";

type Prompt = Extract<Command, { type: "prompt" }>;

/** Something that the runtime has asked, and waits for. It is kept until the turn ends. */
type Request = {
  callId: string | undefined;
  fromSubagent: boolean;
  /** Whether it is in the runtime's log and has been passed to whoever answers it. */
  passedOn?: boolean;
  /** Whether the runtime has taken the answer. */
  completed?: boolean;
} & (
  | { type: "tool"; callId: string; name: string; input: Json; answer?: ToolResult }
  | { type: "permission"; permission: PermissionRequest; answer?: PermissionDecision }
);

export interface TurnOptions {
  chatId: string;
  prompt: Prompt;
  clock: Clock;
  emit: (events: ClientEvent[]) => void;
  /** A call to the runtime failed, although the runtime is alive. */
  onFailure: (error: unknown) => void;
}

/** The pause after the model's last word beyond which the turn is waiting for something else. */
const backgroundAfterMs = 500;

/** One turn: its events, and the runtime's questions with their answers. It can outlive a runtime. */
export class CopilotTurn {
  readonly id: string;
  readonly #options: TurnOptions;
  readonly #adapter: StreamAdapter;
  readonly #requests = new Map<string, Request>();
  readonly #ended = new AbortController();
  #loaded?: LoadedSession;
  #sent?: Promise<void>;
  /** Until the runtime takes the prompt, an idle event is left over from the turn before. */
  #taken = false;
  #cancelBackgroundNotice = () => {};

  constructor(options: TurnOptions) {
    this.id = options.prompt.turnId;
    this.#options = options;
    this.#adapter = new StreamAdapter(this.id);
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  /** Whether the log is known to reach the present, with the turn at rest on a question. */
  get canOutliveRuntime(): boolean {
    const open = [...this.#requests.values()].filter((request) => !request.completed);
    return open.some(({ passedOn }) => passedOn) && !open.some(({ fromSubagent }) => fromSubagent);
  }

  async start(loaded: LoadedSession): Promise<void> {
    if (this.ended.aborted) return;
    this.#loaded = loaded;
    const { text, notes } = this.#options.prompt;
    const prompt = `<system_notification>\n${notes.join("\n\n")}\n</system_notification>\n\n${text}`;
    const message = notes.length > 0 ? { prompt, displayPrompt: text } : { prompt: text };
    await (this.#sent = this.#call(({ session }) => session.send(message)));
  }

  /** Stops listening to a runtime that has failed. Answers that come now are kept for `continueOn`. */
  detach(): void {
    this.#loaded = undefined;
  }

  /** Takes the turn up on a restarted runtime. False if its log does not match what we know. */
  async continueOn(loaded: LoadedSession): Promise<boolean> {
    const { tools, permissions } = loaded.session.rpc;
    const lists = await Promise.all([tools.listPendingRequests(), permissions.pendingRequests()]);
    const ids = new Set(lists.flatMap(({ items }) => items.map(({ requestId }) => requestId)));
    if (this.ended.aborted) return false;
    if (ids.size === 0 || ![...ids].every((id) => this.#requests.has(id))) return false;

    for (const id of this.#requests.keys()) if (!ids.has(id)) this.#requests.delete(id);
    const waiting = new Set([...this.#requests.values()].map(({ callId }) => callId ?? ""));
    this.#emit([
      { type: "notice", level: "warning", text: "The Copilot runtime died, and was restarted." },
      ...this.#adapter.interruptCalls(waiting, interruptedOutput),
    ]);
    this.#loaded = loaded;
    for (const [id, request] of this.#requests) {
      request.completed = false;
      void this.#pursue(id, request);
    }
    return true;
  }

  handle(event: SessionEvent): void {
    if (!this.#loaded) return;
    const fromSubagent = event.agentId !== undefined;
    switch (event.type) {
      case "user.message":
      case "session.error":
        this.#taken = true;
        break;
      case "session.idle":
        if (!this.#taken) return;
        break;
      case "assistant.idle":
        if (!fromSubagent) this.#noticeBackgroundWork();
        break;
      case "external_tool.requested": {
        const { requestId, toolName: name } = event.data;
        const callId = this.#adapter.claim(event);
        const input = (event.data.arguments ?? {}) as Json;
        this.#take(requestId, { type: "tool", callId, name, input, fromSubagent });
        break;
      }
      case "permission.requested": {
        const { requestId, permissionRequest: permission, resolvedByHook } = event.data;
        const { toolCallId } = permission;
        const callId = toolCallId && this.#adapter.callId(toolCallId, event.agentId);
        if (resolvedByHook) break;
        this.#take(requestId, { type: "permission", callId, permission, fromSubagent });
        break;
      }
      case "external_tool.completed":
      case "permission.completed": {
        const request = this.#requests.get(event.data.requestId);
        if (request) request.completed = true;
        break;
      }
      default:
    }
    this.#emit(this.#adapter.adapt(event));
  }

  answer(command: Extract<Command, { type: "tool.result" | "approval.answer" }>): void {
    for (const [id, request] of this.#requests) {
      if (request.answer || !request.passedOn) continue;
      if (request.type === "tool" && command.type === "tool.result") {
        if (request.callId !== command.callId) continue;
        request.answer = command.result;
      } else if (request.type === "permission" && command.type === "approval.answer") {
        if (id !== command.requestId) continue;
        request.answer = decisionFor(command.answer);
      }
      if (request.answer) void this.#pursue(id, request);
    }
  }

  /** Stops the model and the shell. The runtime's own idle event usually ends the turn first. */
  async abort(): Promise<void> {
    if (this.#loaded) await this.#sent;
    const loaded = this.#loaded;
    this.#taken = true;
    await loaded?.runtime.orKill(
      loaded.session.abort().then(() => loaded.runtime.sdk.save(loaded.session.sessionId)),
    );
    this.end("aborted");
  }

  end(status: TurnStatus, error?: ErrorInfo): void {
    this.#emit(this.#adapter.end(status, error));
  }

  #emit(events: ClientEvent[]): void {
    if (this.ended.aborted) return;
    this.#options.emit(events);
    if (events.at(-1)?.type !== "turn.ended") return;
    this.#cancelBackgroundNotice();
    this.#loaded = undefined;
    this.#ended.abort();
  }

  #noticeBackgroundWork(): void {
    const detail = "The model has finished, and a background command or agent is still running.";
    this.#cancelBackgroundNotice();
    this.#cancelBackgroundNotice = this.#options.clock.after(backgroundAfterMs, () =>
      this.#emit([{ type: "turn.waiting", reason: "background", detail }]),
    );
  }

  #take(id: string, request: Request): void {
    if (this.#requests.has(id)) return;
    this.#requests.set(id, request);
    void this.#pursue(id, request);
  }

  /** Does the next thing that a request needs. Safe to call again on a restarted runtime. */
  #pursue(id: string, request: Request): Promise<void> {
    return this.#call(async (loaded) => {
      if (request.type === "permission" && !request.passedOn) {
        const mode = this.#options.prompt.approve;
        request.answer ??= await decidePermission(request.permission, mode, loaded.reach);
      }
      if (request.answer) return deliver(loaded, id, request);
      if (request.passedOn) return;
      // The runtime writes its log late. Nothing may act on a call that a crash could erase.
      await loaded.runtime.sdk.save(loaded.session.sessionId);
      if (this.#loaded !== loaded) return;
      request.passedOn = true;
      await this.#passOn(id, request, loaded);
    });
  }

  async #passOn(id: string, request: Request, { functionTools }: LoadedSession): Promise<void> {
    if (request.type === "permission") {
      const question = { requestId: id, callId: request.callId };
      const description = describePermission(request.permission);
      return this.#emit([{ type: "approval.requested", ...question, ...description }]);
    }
    const { callId, name, input } = request;
    const tool = functionTools.get(name);
    if (!tool) return this.#emit([{ type: "tool.requested", callId }]);
    const { chatId } = this.#options;
    request.answer = await tool.call(input, {
      chatId,
      turnId: this.id,
      callId,
      signal: this.ended,
    });
    await this.#pursue(id, request);
  }

  /** A failure because the runtime died is left to the restart, which knows what to do. */
  async #call(work: (loaded: LoadedSession) => Promise<unknown>): Promise<void> {
    const loaded = this.#loaded;
    if (!loaded) return;
    try {
      await work(loaded);
    } catch (error) {
      if ((await loaded.runtime.isAlive()) && this.#loaded === loaded) {
        this.#options.onFailure(error);
      }
    }
  }
}

async function deliver({ session }: LoadedSession, requestId: string, request: Request) {
  if (request.type === "permission" && request.answer) {
    const result = request.answer;
    await session.rpc.permissions.handlePendingPermissionRequest({ requestId, result });
  } else if (request.type === "tool" && request.answer) {
    const { status, output } = request.answer;
    const resultType = status === "denied" ? "denied" : "failure";
    const failure = { resultType, textResultForLlm: output, error: output };
    const result = status === "succeeded" ? output : failure;
    await session.rpc.tools.handlePendingToolCall({ requestId, result });
  }
}
