import type { Chat, ToolGate, Turn } from "@farhand/backend";
import type { Json, ToolResult } from "@farhand/core";
import type { ClientEvent } from "@farhand/core/chat";
import type { StreamAdapter } from "@farhand/stream-adapter";
import type {
  ExternalToolRequestedEvent,
  PermissionRequestedEvent,
  SessionEvent,
} from "@github/copilot-sdk";
import type { LoadedSession } from "./loaded-session.ts";
import { decisionFor, judgePermission } from "./permissions.ts";
import type { PreToolHook } from "./pre-tool-hook.ts";
import type { SdkSession } from "./sdk.ts";

type Answer = (session: SdkSession) => Promise<unknown>;

/** What the gate needs of a request, apart from what it asks for. */
interface Asking {
  stored: () => Promise<void>;
  group: string;
}

/** Something that the runtime has asked, and waits for. It is kept until the turn ends. */
interface Request {
  callId: string | undefined;
  fromSubagent: boolean;
  /** Set once the gate waits for the request to be in the runtime's log. */
  onStored?: () => void;
  stored?: boolean;
  /** Gives the runtime the answer, once there is one. */
  answer?: Answer;
  /** Whether the runtime has taken the answer. */
  completed?: boolean;
}

interface RequestsOptions {
  chat: Chat;
  turn: Turn;
  gate: ToolGate;
  hook: PreToolHook;
  adapter: StreamAdapter;
  emit: (events: ClientEvent[]) => void;
  /** The session that the turn is on now, if any. */
  loaded: () => LoadedSession | undefined;
  /** Runs `work` on that session, and deals with its failure. */
  call: (work: (loaded: LoadedSession) => Promise<unknown>) => Promise<void>;
}

/** Takes the runtime's requests in one turn to the gate, and its answers back, also to a restarted runtime. */
export class TurnRequests {
  readonly #options: RequestsOptions;
  readonly #requests = new Map<string, Request>();

  constructor(options: RequestsOptions) {
    this.#options = options;
  }

  /** Whether the log is known to reach the present, with the turn at rest on a request. */
  get canOutliveRuntime(): boolean {
    const open = [...this.#requests.values()].filter((request) => !request.completed);
    return open.some(({ stored }) => stored) && !open.some(({ fromSubagent }) => fromSubagent);
  }

  /** Keeps the requests that a restarted runtime still has. Returns their calls, unless it has one that we lack. */
  async match({ session }: LoadedSession): Promise<Set<string> | undefined> {
    const { tools, permissions } = session.rpc;
    const lists = await Promise.all([tools.listPendingRequests(), permissions.pendingRequests()]);
    const ids = new Set(lists.flatMap(({ items }) => items.map(({ requestId }) => requestId)));
    if (ids.size === 0 || ![...ids].every((id) => this.#requests.has(id))) return undefined;
    for (const id of this.#requests.keys()) if (!ids.has(id)) this.#requests.delete(id);
    return new Set([...this.#requests.values()].map(({ callId }) => callId ?? ""));
  }

  /** Gives a restarted runtime the answers that there are so far. */
  resume(): void {
    for (const request of this.#requests.values()) {
      request.completed = false;
      this.#pursue(request);
    }
  }

  handle(event: SessionEvent): void {
    const { adapter } = this.#options;
    if (event.type === "external_tool.requested") {
      const callId = adapter.claim(event);
      this.#take(event, callId, (asking) => this.#runTool(event, callId, asking));
    } else if (event.type === "permission.requested" && !event.data.resolvedByHook) {
      const { toolCallId } = event.data.permissionRequest;
      const callId = toolCallId && adapter.callId(toolCallId, event.agentId);
      this.#take(event, callId, (asking) => this.#permit(event, callId, asking));
    } else if (event.type === "external_tool.completed" || event.type === "permission.completed") {
      const request = this.#requests.get(event.data.requestId);
      if (request) request.completed = true;
    }
  }

  #take(
    { data: { requestId }, agentId }: ExternalToolRequestedEvent | PermissionRequestedEvent,
    callId: string | undefined,
    decide: (asking: Asking) => Promise<Answer>,
  ): void {
    if (this.#requests.has(requestId)) return;
    const request: Request = { callId, fromSubagent: agentId !== undefined };
    this.#requests.set(requestId, request);
    const stored = () =>
      new Promise<void>((resolve) => {
        request.onStored = resolve;
        this.#pursue(request);
      });
    void this.#options.call(async () => {
      // After a no the runtime denies that agent's other requests for permission, but not those for tools.
      request.answer = await decide({ stored, group: agentId ?? "main" });
      // A restarted runtime may have lost the request.
      if (this.#requests.has(requestId)) this.#pursue(request);
    });
  }

  /** Does what a request now needs of the runtime. Safe to call again on a restarted one. */
  #pursue(request: Request): void {
    void this.#options.call(async (loaded) => {
      await request.answer?.(loaded.session);
      if (request.answer || request.stored || !request.onStored) return;
      // The runtime writes its log late. Nothing may act on a call that a crash could erase.
      await loaded.runtime.sdk.save(loaded.session.sessionId);
      if (this.#options.loaded() !== loaded) return;
      request.stored = true;
      request.onStored();
    });
  }

  async #runTool(
    { data: { requestId, toolName: name, arguments: given } }: ExternalToolRequestedEvent,
    callId: string,
    asking: Asking,
  ): Promise<Answer> {
    const input = (given ?? {}) as Json;
    const result = await this.#options.gate.run({ callId, name, input, ...asking });
    return async ({ rpc }) => {
      const prompt = result.clearContext;
      if (prompt !== undefined) await rpc.history.clearContext({ prompt });
      await rpc.tools.handlePendingToolCall({ requestId, result: toSdkResult(result) });
    };
  }

  async #permit(
    { data: { requestId, permissionRequest: asked }, agentId }: PermissionRequestedEvent,
    callId: string | undefined,
    asking: Asking,
  ): Promise<Answer> {
    const { chat, turn, gate, hook, adapter, emit } = this.#options;
    const isAboutPath = asked.kind === "read" || asked.kind === "write";
    const question = isAboutPath ? hook.questionAbout(agentId, asked.toolCallId) : undefined;
    const verdict = question
      ? { question }
      : await judgePermission(asked, turn.approve, chat.paths);
    const refusal = await gate.approve({ callId, ...asking }, verdict);
    // The runtime would go on after a bare no to its hook, unlike after others, so its turn is interrupted.
    const interrupts = refusal?.result.endsTurn && asked.kind === "hook" && agentId === undefined;
    return ({ rpc }) => {
      if (!interrupts || !callId || !rpc.interruptMainTurn)
        return rpc.permissions.handlePendingPermissionRequest({
          requestId,
          result: decisionFor(refusal),
        });
      emit(adapter.endCall(callId, { status: "denied", output: refusal.result.output }));
      return rpc.interruptMainTurn({});
    };
  }
}

function toSdkResult({ status, output, images, endsTurn }: ToolResult) {
  if (status === "succeeded" && !images) return output;
  const binaryResultsForLlm = images?.map((image) => ({ type: "image" as const, ...image }));
  const result = { textResultForLlm: output, binaryResultsForLlm };
  if (status === "succeeded") return { ...result, resultType: "success" };
  const refusal = endsTurn ? "rejected" : "denied";
  return { ...result, resultType: status === "denied" ? refusal : "failure", error: output };
}
