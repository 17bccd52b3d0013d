import {
  type ApprovalAnswer,
  type CallResult,
  type Json,
  messageOf,
  type ToolContext,
  type ToolResult,
} from "@farhand/core";
import { type ApprovalQuestion, nobodyToAsk, rejection } from "@farhand/core/backend";
import { type Grant, interruptedOutput, isGranted } from "@farhand/core/chat";
import { abortable } from "@farhand/core/support";
import type { Chat } from "./chat.ts";
import type { Turn } from "./turn.ts";

type GatedChat = Pick<Chat, "request" | "tools" | "denialOf">;

/** A call for which `tool.started` has been emitted. */
export interface GatedCall {
  callId: string;
  name: string;
  input: Json;
  /** Resolves once no crash can erase the call from the model's history. Nobody acts on it before. */
  stored?: () => Promise<void>;
  /** The user's no to a call also denies those of its group that wait for an answer. */
  group?: string;
}

/** What looking at a call has shown. With neither field, it is harmless. */
export interface Verdict {
  /** No approval would do, and this is what the model is told. */
  denial?: string;
  /** It needs approval, and this is what the user is shown. */
  question?: ApprovalQuestion;
}

/** Why a call may not start. */
export interface Refusal {
  result: ToolResult;
  /** Set if it was the user who said no. */
  answer?: ApprovalAnswer;
}

/** What the model is given. `recorded` is for the log, where that has fields for what the model is told in words. */
export type StepResult = ToolResult & { recorded?: CallResult };

/** A call whose input has been checked, and that has changed nothing yet. */
export interface Step extends Pick<Verdict, "question"> {
  /** It settles soon after `signal` aborts. `show` is for live output. */
  run: (context: ToolContext, show: (text: string) => void) => Promise<StepResult>;
}

export const sharedIdDenial =
  "This call did not run, because another call in the same answer had the same id. None of them ran. Make each again, in an answer of its own.";

const notRun: ToolResult = {
  status: "interrupted",
  output: "The turn was stopped before this call started. It did not run.",
};

const denied = (output: string): ToolResult => ({ status: "denied", output });

/**
 * Decides which of a turn's calls start, on every back end. Each call passes, in this order: the
 * trust profile, a check of its input, the wait for the checkpoint and the lease, and approval.
 * The wait comes before approval so that a mode which is tightened meanwhile holds for the call.
 *
 * `run` does it all, for a tool that Farhand runs. For one that an agent's own runtime runs, call
 * `screen` and then `approve`. No method throws.
 */
export class ToolGate {
  readonly #chat: GatedChat;
  readonly #turn: Turn;
  readonly #signal: AbortSignal;
  /** By call, what the user has approved of it. A runtime may ask twice, and the user is asked once. */
  readonly #approved = new Map<string | undefined, Grant[]>();
  #halted = false;

  /** Once `signal` aborts, no call starts and those that run are stopped. */
  constructor(chat: GatedChat, turn: Turn, signal = turn.signal) {
    this.#chat = chat;
    this.#turn = turn;
    this.#signal = signal;
  }

  /** No call starts from now on. Those that are running go on. */
  halt(): void {
    this.#halted = true;
  }

  /** Runs one of the chat's tools if it may. For a tool of the back end's own, pass its `plan`. */
  async run(call: GatedCall, plan = async () => this.#planOf(call)): Promise<StepResult> {
    const { callId, group } = call;
    const signal = this.#signal;
    const forbidden = this.#shut ? notRun : this.#forbidden(call);
    if (forbidden) return forbidden;
    let step: Step;
    try {
      step = await plan();
      if (call.stored) await abortable(call.stored(), signal);
    } catch (error) {
      return signal.aborted ? notRun : { status: "failed", output: messageOf(error) };
    }
    const refused = (await this.wait()) ?? (await this.approve({ callId, group }, step))?.result;
    if (refused) return refused;
    const show = (text: string) => this.#turn.emit({ type: "tool.output", callId, text });
    const context = { chatId: this.#chat.request.chatId, turnId: this.#turn.id, callId, signal };
    return step
      .run(context, show)
      .catch((error: unknown) =>
        signal.aborted
          ? { status: "interrupted", output: interruptedOutput }
          : { status: "failed", output: messageOf(error) },
      );
  }

  /** Applies the trust profile, and then waits. Gives the call's result if it may not start. */
  async screen(call: Pick<GatedCall, "name" | "input">): Promise<ToolResult | undefined> {
    return this.#forbidden(call) ?? this.wait();
  }

  /** Waits for the checkpoint and the lease. Gives the call's result if it may not start. */
  async wait(): Promise<ToolResult | undefined> {
    try {
      await abortable(Promise.resolve(this.#chat.request.beforeTool?.()), this.#signal);
    } catch (error) {
      if (!this.#signal.aborted) return denied(messageOf(error));
    }
    return this.#shut ? notRun : undefined;
  }

  /** Applies the turn's mode and grants to a verdict, and asks the user if those leave it open. */
  async approve(
    { callId, stored, group }: Partial<GatedCall>,
    { denial, question }: Verdict,
  ): Promise<Refusal | undefined> {
    if (denial !== undefined) return { result: denied(denial) };
    if (!question) return undefined;
    const turn = this.#turn;
    const earlier = this.#approved.get(callId) ?? [];
    const mode = () => (isGranted([...turn.grants, ...earlier], question) ? "all" : turn.approve);
    try {
      if (stored && mode() === "ask") await abortable(stored(), this.#signal);
      if (mode() === "all") return undefined;
      if (mode() === "none") return { result: denied(nobodyToAsk) };
      const answer = await turn.askUser({ callId, group }, question, this.#signal);
      if (!answer.approved) return { result: rejection(answer), answer };
      if (answer.always) turn.grants.push(question);
      if (callId !== undefined) this.#approved.set(callId, [...earlier, question]);
    } catch (error) {
      return { result: this.#signal.aborted ? notRun : denied(messageOf(error)) };
    }
    // The lease may have run out while the user was away.
    const result = await this.wait();
    return result && { result };
  }

  get #shut(): boolean {
    return this.#halted || this.#signal.aborted;
  }

  #forbidden({ name, input }: Pick<GatedCall, "name" | "input">): ToolResult | undefined {
    const denial = this.#chat.denialOf({ toolName: name, input });
    return denial === undefined ? undefined : denied(denial);
  }

  /** Throws what the model should be told of a call that cannot work. */
  #planOf({ callId, name, input }: GatedCall): Step {
    const tool = this.#chat.tools.get(name);
    if (!tool) throw new Error(`There is no tool named ${name}.`);
    // The source asks for its own tools' approvals, since it does not trust a worker to.
    if (!("call" in tool)) return { run: ({ signal }) => this.#turn.callSource(callId, signal) };
    // A handler that ignores its signal must not hold up the turn's end.
    const run: Step["run"] = (context) => abortable(tool.call(input, context), context.signal);
    if (!tool.needsApproval) return { run };
    const fault = tool.faultIn?.(input);
    if (fault !== undefined) throw new Error(fault);
    return { question: { kind: "tool", subject: name, detail: JSON.stringify(input) }, run };
  }
}
