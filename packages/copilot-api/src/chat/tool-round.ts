import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type FunctionTool, messageOf, type ToolResult } from "@farhand/core";
import type { OpenRequest, TurnAsks } from "@farhand/core/backend";
import { builtinFacts, type ClientEvent, interruptedOutput } from "@farhand/core/chat";
import { abortable, Serial } from "@farhand/core/support";
import {
  type Builtin,
  excerpt,
  outputLength,
  type Step,
  type StepResult,
} from "../tools/builtin.ts";
import type { Call } from "./history.ts";
import type { LoadedChat } from "./loaded-chat.ts";

export interface RoundOptions {
  request: OpenRequest;
  turnId: string;
  chat: LoadedChat;
  asks: TurnAsks;
  signal: AbortSignal;
  emit: (event: ClientEvent) => void;
}

const notRun: ToolResult = {
  status: "interrupted",
  output: "The turn was stopped before this call started. It did not run.",
};
const unreadable: ToolResult = {
  status: "failed",
  output: "The call's arguments were cut off, or are not a JSON object. It did not run.",
};

/**
 * The calls of one answer. Built-in tools run one at a time, in order, and all others at once.
 * Every call has a result in the history when `run` settles, unless the disk has failed.
 */
export class ToolRound {
  readonly #options: RoundOptions;
  readonly #inOrder = new Serial();
  #committed?: Promise<void>;
  #refused = false;

  constructor(options: RoundOptions) {
    this.#options = options;
  }

  async run(calls: Call[], broken: ReadonlySet<Call>): Promise<ToolResult[]> {
    const { chat, emit } = this.#options;
    for (const { toolCallId: callId, toolName: name, input } of calls)
      emit({ type: "tool.started", callId, name, input, ...builtinFacts({ name, input }) });
    const outcomes = await Promise.allSettled(
      calls.map(async (call) => {
        const callId = call.toolCallId;
        const { recorded, ...result }: StepResult = broken.has(call)
          ? unreadable
          : await this.#decide(call);
        await chat.history.append({ type: "result", callId, result: await this.#fit(result) });
        // Of a call that the source has taken up, the source's own record stands.
        emit({ type: "tool.ended", callId, ...(recorded ?? result) });
        return result;
      }),
    );
    return outcomes.map((outcome) => {
      if (outcome.status === "rejected") throw outcome.reason;
      return outcome.value;
    });
  }

  async #decide(call: Call): Promise<StepResult> {
    const { chat, asks, signal } = this.#options;
    const { toolCallId, toolName, input } = call;
    const tool = chat.tools.get(toolName);
    if (!tool) return { status: "failed", output: `There is no tool named ${toolName}.` };
    const denial = chat.denialOf({ toolName, input });
    if (denial !== undefined) return { status: "denied", output: denial };
    if ("plan" in tool) return this.#inOrder.run(() => this.#runHere(call, tool));
    if ("call" in tool) {
      const fault = tool.needsApproval ? tool.faultIn?.(input) : undefined;
      if (fault !== undefined) return { status: "failed", output: fault };
      return this.#runHere(call, asBuiltin(tool));
    }
    const stop = await this.#clearance();
    if (stop) return stop;
    const result = await asks.call(toolCallId).catch(() => cutOff(signal));
    this.#refused ||= result.endsTurn === true;
    return result;
  }

  async #runHere({ toolCallId: callId, input }: Call, tool: Builtin): Promise<StepResult> {
    const { request, turnId, chat, asks, signal, emit } = this.#options;
    let step: Step;
    try {
      if (signal.aborted || this.#refused) return notRun;
      step = await tool.plan(input, chat.place);
      await (this.#committed ??= chat.committed(signal));
      // The long waits come first, so that approvals that are tightened meanwhile hold for this call.
      const denial =
        step.question && ((await this.#clearance()) ?? (await asks.denial(callId, step.question)));
      this.#refused ||= denial?.endsTurn === true;
      if (denial) return denial;
    } catch (error) {
      return signal.aborted ? notRun : { status: "failed", output: messageOf(error) };
    }
    const show = (text: string) => emit({ type: "tool.output", callId, text });
    return (
      (await this.#clearance()) ??
      step
        .run({ chatId: request.chatId, turnId, callId, signal, show })
        .catch((error: unknown) => cutOff(signal, error))
    );
  }

  /** The last step before a tool starts. It gives the call's result if it may not. */
  async #clearance(): Promise<ToolResult | undefined> {
    const { request, signal } = this.#options;
    try {
      await abortable(Promise.resolve(request.beforeTool?.()), signal);
      return signal.aborted || this.#refused ? notRun : undefined;
    } catch (error) {
      return signal.aborted ? notRun : { status: "denied", output: messageOf(error) };
    }
  }

  /** A long result goes to a file, if the model has the means to read one. */
  async #fit(result: ToolResult): Promise<ToolResult> {
    const { tools, place } = this.#options.chat;
    const canRead = ["view", "grep"].every((name) => "plan" in (tools.get(name) ?? {}));
    if (result.output.length <= outputLength * 2 || !canRead) return result;
    const path = join(place.spill, `${crypto.randomUUID()}.txt`);
    return writeFile(path, result.output).then(
      () => ({ ...result, output: excerpt(result.output, result.output, path) }),
      () => result,
    );
  }
}

function cutOff(signal: AbortSignal, error?: unknown): ToolResult {
  return signal.aborted
    ? { status: "interrupted", output: interruptedOutput }
    : { status: "failed", output: messageOf(error) };
}

function asBuiltin(tool: FunctionTool): Builtin {
  return {
    ...tool,
    plan: async (input) => ({
      question: tool.needsApproval
        ? { kind: "tool", subject: tool.name, detail: JSON.stringify(input) }
        : undefined,
      // A handler that ignores its signal must not hold up the turn's end.
      run: (context) => abortable(tool.call(input, context), context.signal),
    }),
  };
}
