import {
  type ApprovalAnswer,
  type ApprovalRequest,
  type ChatSession,
  type EventOf,
  isLive,
  type Question,
  type SourceToolContext,
  type ToolResult,
} from "@farhand/core";
import type { Command } from "@farhand/core/backend";
import {
  approvalAnswerSchema,
  type ClientEvent,
  type EventBody,
  type LiveBody,
} from "@farhand/core/chat";
import type { Entry } from "../log/log.ts";
import type { ChatTools } from "../config/setup.ts";
import type { Call, TurnProgress } from "./progress.ts";
import { Asking, type UserHandlers } from "./user-handlers.ts";
import { resultOfReply } from "./ask-user.ts";
import { continuation } from "./model-notes.ts";
import { admit } from "./rules.ts";

export type Wait = Pick<EventOf<"turn.waiting">, "reason" | "detail" | "httpStatus">;

export interface TurnHost {
  tools: ChatTools;
  context: () => Omit<SourceToolContext, "turnId" | "callId" | "signal">;
  handlers: () => UserHandlers;
  inCall: <T>(callId: string, work: () => T) => T;
  answer: (requestId: string, answer: ApprovalAnswer) => void;
  finishCall: (callId: string, result: ToolResult) => void;
}

/** Acts on a turn's committed events: commands to the chat client, source tools, and questions. */
export class RunningTurn {
  readonly progress: TurnProgress;
  readonly #host: TurnHost;
  readonly #stopped = new AbortController();
  readonly #approvals: Asking<ApprovalRequest, boolean | ApprovalAnswer>;
  readonly #questions: Asking<Question, string>;
  #session?: ChatSession;
  #clientWait?: Wait;

  constructor(progress: TurnProgress, host: TurnHost) {
    this.progress = progress;
    this.#host = host;
    const ids = { chatId: host.context().chatId, turnId: progress.id };
    this.#approvals = new Asking(ids, (requestId, given) => {
      const answer =
        typeof given === "boolean"
          ? { approved: given }
          : approvalAnswerSchema.safeParse(given).data;
      host.answer(
        requestId,
        answer ?? { approved: false, feedback: "The user could not be asked." },
      );
    });
    this.#questions = new Asking(ids, (callId, reply) => {
      const question = progress.questions.get(callId);
      // A program's handler is not held to the choices: the model can make sense of any reply.
      const result =
        question &&
        reply !== undefined &&
        resultOfReply({ ...question, allowFreeform: true }, reply);
      host.finishCall(
        callId,
        result || { status: "failed", output: "The user could not be asked." },
      );
    });
  }

  /** What the turn waits for, apart from its worker and its store. */
  get wait(): Wait | undefined {
    const [approval] = this.progress.unanswered.values();
    const [question] = this.progress.questions.values();
    if (approval)
      return {
        reason: "approval",
        detail: `Waiting for approval: ${approval.subject.slice(0, 200)}`,
      };
    if (question)
      return {
        reason: "question",
        detail: `Waiting for an answer: ${question.question.slice(0, 200)}`,
      };
    return this.#clientWait;
  }

  /** Sends all that the chat client needs so far. It applies each command once, however often sent. */
  begin(
    session: ChatSession,
    {
      attachments,
      ...extras
    }: Pick<
      Extract<Command, { type: "prompt" }>,
      "notes" | "setup" | "attachments" | "traceparent"
    >,
  ): void {
    this.#session = session;
    const { id: turnId, grants, calls, approvals, steers, aborting, suspensions } = this.progress;
    const prompt = suspensions > 0 ? continuation(this.progress.prompt) : this.progress.prompt;
    session.send({ type: "prompt", id: turnId, turnId, ...prompt, ...extras, attachments, grants });
    if (this.progress.tightened) this.#sendTightening();
    for (const [steerId, { text }] of steers) this.#sendSteer(steerId, text);
    for (const call of calls.values()) this.#sendResult(call);
    for (const requestId of approvals.keys()) this.#sendAnswer(requestId);
    if (aborting) this.sendAbort();
    this.ask();
  }

  /** The entries for what the chat client reports. The turn counts them as written from now on. */
  admit(event: ClientEvent): Entry[] {
    if (event.type === "turn.waiting") {
      this.#clientWait = {
        reason: event.reason,
        detail: event.detail,
        httpStatus: event.httpStatus,
      };
      return [];
    }
    if (event.type !== "notice") this.#clientWait = undefined;
    if (event.type === "turn.resumed") return [];
    const printing =
      event.type === "tool.output" ? this.progress.calls.get(event.callId) : undefined;
    if (printing?.started.kind === "source") return [];
    return this.record(isLive(event) ? [event] : admit(this.progress, this.#host.tools, event));
  }

  record(bodies: (EventBody | LiveBody)[]): Entry[] {
    for (const body of bodies) if (!isLive(body)) this.progress.apply(body);
    return bodies.map((body) => ({ turnId: this.progress.id, ...body }));
  }

  /** Call it once for each event, when it has been committed. */
  act(event: EventBody): void {
    const call = "callId" in event ? this.progress.calls.get(event.callId ?? "") : undefined;
    if (event.type === "tool.dispatched" && call && !call.result) void this.#run(call);
    else if (event.type === "tool.ended" && call) this.#sendResult(call);
    else if (event.type === "approval.answered") this.#sendAnswer(event.requestId);
    else if (event.type === "turn.steered") this.#sendSteer(event.steerId, event.text);
    else if (event.type === "turn.tightened") this.#sendTightening();
  }

  /** Puts what is open to the chat's handlers, and withdraws what has been settled. */
  ask(): void {
    if (this.#stopped.signal.aborted) return;
    const { onApproval, onQuestion } = this.#host.handlers();
    this.#approvals.update(this.progress.unanswered, onApproval);
    this.#questions.update(this.progress.questions, onQuestion);
  }

  /** Tells running tools and open questions that they are no longer wanted. */
  stop(): void {
    this.#stopped.abort();
    this.#approvals.update(new Map());
    this.#questions.update(new Map());
  }

  sendAbort(): void {
    this.stop();
    this.#session?.send({ type: "abort", ...this.#address("abort") });
  }

  async #run(call: Call): Promise<void> {
    const { callId, name, input } = call.started;
    const { signal } = this.#stopped;
    const context = { ...this.#host.context(), turnId: this.progress.id, callId, signal };
    const tool = this.#host.tools.onSource.get(name);
    const result = await this.#host.inCall(callId, () => tool?.call(input, context));
    // A tool that fails because it was told to stop was interrupted, as the turn's end will say.
    if (signal.aborted && result?.status !== "succeeded") return;
    this.#host.finishCall(
      callId,
      result ?? { status: "failed", output: `${name} is no longer there.` },
    );
  }

  #sendResult({ started: { callId }, requested, result }: Call): void {
    if (!requested || !result) return;
    this.#session?.send({
      type: "tool.result",
      ...this.#address(`result/${callId}`),
      callId,
      result,
    });
  }

  #sendAnswer(requestId: string): void {
    const { guards, answer } = this.progress.approvals.get(requestId) ?? {};
    if (guards || !answer) return;
    this.#session?.send({
      type: "approval.answer",
      ...this.#address(`answer/${requestId}`),
      requestId,
      answer,
    });
  }

  #sendSteer(steerId: string, text: string): void {
    this.#session?.send({ type: "steer", ...this.#address(`steer/${steerId}`), steerId, text });
  }

  #sendTightening(): void {
    const { approve } = this.progress.prompt;
    this.#session?.send({ type: "tighten", ...this.#address(`tighten/${approve}`), approve });
  }

  #address(what: string) {
    return { id: `${this.progress.id}/${what}`, turnId: this.progress.id };
  }
}
