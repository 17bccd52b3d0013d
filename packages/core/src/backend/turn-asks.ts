import { isFreer } from "../chat/approval-order.ts";
import type { PromptCommand } from "./backend-rules.ts";
import type { Command } from "./chat-client.ts";
import type {
  ApprovalAnswer,
  ApprovalRequest,
  ClientEvent,
  ToolResult,
} from "../chat/chat-event.ts";
import { type ApprovalMode, type Grant, isGranted } from "../chat/prompt.ts";
import { abortable } from "../support/waiting.ts";

export type ApprovalQuestion = Pick<ApprovalRequest, "kind" | "subject" | "detail">;

export const nobodyToAsk = "This call needs approval, and there was nobody to ask.";

export const sharedIdDenial =
  "This call did not run, because another call in the same answer had the same id. None of them ran. Make each again, in an answer of its own.";

/** What a call comes to that the user has refused. A bare no stops the turn. */
export function rejection({ feedback }: ApprovalAnswer): ToolResult {
  const output = `The user rejected this tool call. ${feedback ?? ""}`.trim();
  return { status: "denied", output, endsTurn: !feedback };
}

/** What a back end asks its source in one turn. Each wait rejects once `ended` aborts. */
export class TurnAsks {
  #approve: ApprovalMode;
  readonly #emit: (event: ClientEvent) => void;
  readonly #ended: AbortSignal;
  readonly #grants: Grant[];
  readonly #results = new Map<string, (result: ToolResult) => void>();
  readonly #answers = new Map<string, (answer: ApprovalAnswer) => void>();

  constructor(prompt: PromptCommand, emit: (event: ClientEvent) => void, ended: AbortSignal) {
    this.#approve = prompt.approve;
    this.#emit = emit;
    this.#ended = ended;
    this.#grants = [...(prompt.grants ?? [])];
  }

  /** The prompt's mode, or the strictest that the turn has been given since. */
  get approve(): ApprovalMode {
    return this.#approve;
  }

  tighten(approve: ApprovalMode): void {
    if (isFreer(this.#approve, approve)) this.#approve = approve;
  }

  answer(command: Extract<Command, { type: "tool.result" | "approval.answer" }>): void {
    if (command.type === "tool.result") this.#results.get(command.callId)?.(command.result);
    else this.#answers.get(command.requestId)?.(command.answer);
  }

  /** Has the source run a call that has started. */
  async call(callId: string): Promise<ToolResult> {
    const result = new Promise<ToolResult>((resolve) => this.#results.set(callId, resolve));
    this.#emit({ type: "tool.requested", callId });
    return abortable(result, this.#ended).finally(() => this.#results.delete(callId));
  }

  /** The call's result if it may not run, and undefined if it may. */
  async denial(callId: string, question: ApprovalQuestion): Promise<ToolResult | undefined> {
    const approve = this.#approve;
    if (approve === "all" || isGranted(this.#grants, question)) return undefined;
    if (approve === "none") return { status: "denied", output: nobodyToAsk };
    const requestId = crypto.randomUUID();
    const asked = new Promise<ApprovalAnswer>((resolve) => this.#answers.set(requestId, resolve));
    this.#emit({ type: "approval.requested", requestId, callId, ...question });
    const answer = await abortable(asked, this.#ended);
    if (answer.approved && answer.always) this.#grants.push(question);
    return answer.approved ? undefined : rejection(answer);
  }
}
