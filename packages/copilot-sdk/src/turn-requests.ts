import type { ApprovalMode, Json, ToolResult } from "@farhand/core";
import { type Command, type PromptCommand, rejection } from "@farhand/core/backend";
import { type ClientEvent, type Grant, isFreer, isGranted } from "@farhand/core/chat";
import type { StreamAdapter } from "@farhand/stream-adapter";
import type { PermissionRequest, SessionEvent } from "@github/copilot-sdk";
import type { LoadedSession } from "./loaded-session.ts";
import {
  decidePermission,
  decisionFor,
  describePermission,
  type PermissionDecision,
} from "./permissions.ts";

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
  | {
      type: "permission";
      permission: PermissionRequest;
      /** Whether the pre-tool hook made the runtime ask. */
      fromHook: boolean;
      answer?: PermissionDecision;
    }
);

const bareNo = rejection({ approved: false }).output;

export interface RequestsOptions {
  chatId: string;
  prompt: PromptCommand;
  adapter: StreamAdapter;
  ended: AbortSignal;
  emit: (events: ClientEvent[]) => void;
  /** The session that the turn is on now, if any. */
  loaded: () => LoadedSession | undefined;
  /** Runs `work` on that session, and deals with its failure. */
  call: (work: (loaded: LoadedSession) => Promise<unknown>) => Promise<void>;
}

/** The runtime's requests in one turn, for permission or for a tool, with their answers. */
export class TurnRequests {
  readonly #options: RequestsOptions;
  readonly #requests = new Map<string, Request>();
  readonly #grants: Grant[];
  /** By call: why its input is invalid. It was let through unasked, so it must not run. */
  readonly #faults = new Map<string, string>();
  #approve: ApprovalMode;

  constructor(options: RequestsOptions) {
    this.#options = options;
    this.#grants = [...(options.prompt.grants ?? [])];
    this.#approve = options.prompt.approve;
  }

  /** The prompt's mode, or the strictest that the turn has been given since. */
  get approve(): ApprovalMode {
    return this.#approve;
  }

  tighten(approve: ApprovalMode): void {
    if (isFreer(this.#approve, approve)) this.#approve = approve;
  }

  /** Whether the log is known to reach the present, with the turn at rest on a request. */
  get canOutliveRuntime(): boolean {
    const open = [...this.#requests.values()].filter((request) => !request.completed);
    return open.some(({ passedOn }) => passedOn) && !open.some(({ fromSubagent }) => fromSubagent);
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
    for (const [id, request] of this.#requests) {
      request.completed = false;
      void this.#pursue(id, request);
    }
  }

  handle(event: SessionEvent): void {
    const { adapter } = this.#options;
    const fromSubagent = event.agentId !== undefined;
    if (event.type === "external_tool.requested") {
      const { requestId, toolName: name } = event.data;
      const input = (event.data.arguments ?? {}) as Json;
      this.#take(requestId, {
        type: "tool",
        callId: adapter.claim(event),
        name,
        input,
        fromSubagent,
      });
    } else if (event.type === "permission.requested" && !event.data.resolvedByHook) {
      const { requestId, permissionRequest: asked } = event.data;
      const permission = this.#options.loaded()?.questions.restate(event.agentId, asked) ?? asked;
      const callId = permission.toolCallId && adapter.callId(permission.toolCallId, event.agentId);
      const fromHook = asked.kind === "hook";
      this.#take(requestId, { type: "permission", callId, permission, fromHook, fromSubagent });
    } else if (event.type === "external_tool.completed" || event.type === "permission.completed") {
      const request = this.#requests.get(event.data.requestId);
      if (request) request.completed = true;
    }
  }

  answer(command: Extract<Command, { type: "tool.result" | "approval.answer" }>): void {
    for (const [id, request] of this.#requests) {
      if (request.answer || !request.passedOn) continue;
      if (request.type === "tool" && command.type === "tool.result") {
        if (request.callId !== command.callId) continue;
        request.answer = command.result;
      } else if (request.type === "permission" && command.type === "approval.answer") {
        if (id !== command.requestId) continue;
        const { approved, always } = command.answer;
        if (approved && always) this.#grants.push(describePermission(request.permission));
        request.answer = decisionFor(command.answer);
      }
      if (request.answer) void this.#pursue(id, request);
    }
  }

  /** The runtime may ask twice about one call. The user is asked once. */
  #approvedFor(callId: string | undefined): Grant[] {
    return [...this.#requests.values()].flatMap((request) =>
      callId !== undefined &&
      request.callId === callId &&
      request.type === "permission" &&
      request.answer?.kind === "approve-once"
        ? describePermission(request.permission)
        : [],
    );
  }

  #take(id: string, request: Request): void {
    if (this.#requests.has(id)) return;
    this.#requests.set(id, request);
    void this.#pursue(id, request);
  }

  /** Does the next thing that a request needs. Safe to call again on a restarted runtime. */
  #pursue(id: string, request: Request): Promise<void> {
    return this.#options.call(async (loaded) => {
      if (request.type === "permission" && !request.passedOn)
        request.answer ??= await this.#decide(request.permission, request.callId, loaded);
      if (isBareNoToHook(request) && request.callId && loaded.session.rpc.interruptMainTurn) {
        const { adapter, emit } = this.#options;
        emit(adapter.endCall(request.callId, { status: "denied", output: bareNo }));
        return loaded.session.rpc.interruptMainTurn({});
      }
      if (request.answer) return deliver(loaded, id, request);
      if (request.passedOn) return;
      // The runtime writes its log late. Nothing may act on a call that a crash could erase.
      await loaded.runtime.sdk.save(loaded.session.sessionId);
      if (this.#options.loaded() !== loaded) return;
      request.passedOn = true;
      await this.#passOn(id, request, loaded);
    });
  }

  /** Undefined if a person must. */
  async #decide(
    permission: PermissionRequest,
    callId: string | undefined,
    loaded: LoadedSession,
  ): Promise<PermissionDecision | undefined> {
    if (permission.kind === "custom-tool" && callId !== undefined) {
      const fault = loaded.tools
        .get(permission.toolName)
        ?.faultIn?.((permission.args ?? {}) as Json);
      // Refused here, the call would count as denied. It fails once the runtime asks for its result.
      if (fault !== undefined) {
        this.#faults.set(callId, fault);
        return { kind: "approve-once" };
      }
    }
    const grants = [...this.#grants, ...this.#approvedFor(callId)];
    const approve = this.#approve;
    const mode = isGranted(grants, describePermission(permission)) ? "all" : approve;
    const decision = await decidePermission(permission, mode, loaded.reach);
    return approve === this.#approve ? decision : this.#decide(permission, callId, loaded);
  }

  async #passOn(id: string, request: Request, { tools }: LoadedSession): Promise<void> {
    const { chatId, prompt, emit, ended } = this.#options;
    if (request.type === "permission") {
      const description = describePermission(request.permission);
      return emit([
        { type: "approval.requested", requestId: id, callId: request.callId, ...description },
      ]);
    }
    const { callId, name, input } = request;
    const tool = tools.get(name);
    if (!tool) return emit([{ type: "tool.requested", callId }]);
    const fault = this.#faults.get(callId);
    request.answer =
      fault === undefined
        ? await tool.call(input, { chatId, turnId: prompt.turnId, callId, signal: ended })
        : { status: "failed", output: fault };
    await this.#pursue(id, request);
  }
}

/** The runtime would go on after it, unlike after other bare noes, so the turn is interrupted instead. */
function isBareNoToHook(request: Request): boolean {
  if (request.type !== "permission" || !request.fromHook || request.fromSubagent) return false;
  return request.answer?.kind === "reject" && !request.answer.feedback;
}

async function deliver({ session }: LoadedSession, requestId: string, request: Request) {
  if (request.type === "permission" && request.answer) {
    const result = request.answer;
    await session.rpc.permissions.handlePendingPermissionRequest({ requestId, result });
  } else if (request.type === "tool" && request.answer) {
    const prompt = request.answer.clearContext;
    if (prompt !== undefined) await session.rpc.history.clearContext({ prompt });
    await session.rpc.tools.handlePendingToolCall({
      requestId,
      result: toSdkResult(request.answer),
    });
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
