import {
  type ApprovalAnswer,
  type ApprovalRequest,
  type ChatSession,
  type ClientEvent,
  type EventBody,
  type EventOf,
  isLive,
  type LiveBody,
  type SourceToolContext,
  type ToolResult,
} from "@farhand/core";
import type { Entry } from "./chat-log.ts";
import type { ChatTools } from "./chat-setup.ts";
import type { Call, TurnProgress } from "./turn-progress.ts";
import { admit } from "./turn-rules.ts";

export type ApprovalHandler = (
  request: ApprovalRequest,
  context: {
    chatId: string;
    turnId: string;
    /** Aborts when the answer is no longer needed. */ signal: AbortSignal;
  },
) => boolean | ApprovalAnswer | Promise<boolean | ApprovalAnswer>;

export type Wait = Pick<EventOf<"turn.waiting">, "reason" | "detail">;

export interface TurnHost {
  tools: ChatTools;
  notes: string[];
  context: () => Omit<SourceToolContext, "turnId" | "callId" | "signal">;
  onApproval: () => ApprovalHandler | undefined;
  answer: (requestId: string, answer: ApprovalAnswer) => void;
  finishCall: (call: Call, result: ToolResult) => void;
}

/** Acts on a turn's committed events: commands to the chat client, source tools, and questions. */
export class RunningTurn {
  readonly progress: TurnProgress;
  readonly #host: TurnHost;
  readonly #stopped = new AbortController();
  /** The questions that a handler has been given. */
  readonly #asked = new Map<string, AbortController>();
  #session?: ChatSession;
  #clientWait?: Wait;

  constructor(progress: TurnProgress, host: TurnHost) {
    this.progress = progress;
    this.#host = host;
  }

  /** What the turn waits for, apart from its worker and its store. */
  get wait(): Wait | undefined {
    const [question] = this.progress.unanswered.values();
    if (!question) return this.#clientWait;
    return {
      reason: "approval",
      detail: `Waiting for approval: ${question.subject.slice(0, 200)}`,
    };
  }

  /** Sends all that the chat client needs so far. It applies each command once, however often sent. */
  begin(session: ChatSession): void {
    this.#session = session;
    const { id: turnId, prompt: text, approve, calls, approvals, aborting } = this.progress;
    session.send({ type: "prompt", id: turnId, turnId, text, approve, notes: this.#host.notes });
    for (const call of calls.values()) this.#sendResult(call);
    for (const requestId of approvals.keys()) this.#sendAnswer(requestId);
    if (aborting) this.#sendAbort();
    this.ask();
  }

  /** The entries for what the chat client reports. The turn counts them as written from now on. */
  admit(event: ClientEvent): Entry[] {
    if (event.type === "turn.waiting") {
      this.#clientWait = { reason: event.reason, detail: event.detail };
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
    return bodies.map((body) => ({ ...body, turnId: this.progress.id }));
  }

  /** Call it once for each event, when it has been committed. */
  act(event: EventBody): void {
    const call = "callId" in event ? this.progress.calls.get(event.callId ?? "") : undefined;
    if (event.type === "tool.dispatched" && call && !call.result) void this.#run(call);
    else if (event.type === "tool.ended" && call) this.#sendResult(call);
    else if (event.type === "approval.answered") this.#sendAnswer(event.requestId);
    else if (event.type === "turn.aborting") this.#sendAbort();
  }

  /** Puts each open question to the chat's handler, and withdraws those that have been settled. */
  ask(): void {
    const { unanswered, id: turnId } = this.progress;
    for (const [id, asked] of this.#asked) {
      if (!unanswered.has(id) && this.#asked.delete(id)) asked.abort();
    }
    const handler = this.#host.onApproval();
    if (!handler || this.#stopped.signal.aborted) return;
    for (const [id, request] of unanswered) {
      if (this.#asked.has(id)) continue;
      const asked = new AbortController();
      this.#asked.set(id, asked);
      const { chatId } = this.#host.context();
      void Promise.try(handler, request, { chatId, turnId, signal: asked.signal })
        .catch(() => ({ approved: false, feedback: "The user could not be asked." }))
        .then((given) => {
          const answer = typeof given === "object" ? given : { approved: given };
          if (!asked.signal.aborted) this.#host.answer(id, answer);
        });
    }
  }

  /** Tells running tools and open questions that they are no longer wanted. */
  stop(): void {
    this.#stopped.abort();
    for (const asked of this.#asked.values()) asked.abort();
  }

  async #run(call: Call): Promise<void> {
    const { callId, name, input } = call.started;
    const { signal } = this.#stopped;
    const context = { ...this.#host.context(), turnId: this.progress.id, callId, signal };
    const result = await this.#host.tools.onSource.get(name)?.call(input, context);
    // A tool that fails because it was told to stop was interrupted, as the turn's end will say.
    if (signal.aborted && result?.status !== "succeeded") return;
    this.#host.finishCall(
      call,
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

  #sendAbort(): void {
    this.stop();
    this.#session?.send({ type: "abort", ...this.#address("abort") });
  }

  #address(what: string) {
    return { id: `${this.progress.id}/${what}`, turnId: this.progress.id };
  }
}
