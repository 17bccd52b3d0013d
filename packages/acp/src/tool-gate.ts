import {
  abortable,
  type ClientEvent,
  type FunctionTool,
  type Json,
  messageOf,
  type PromptCommand,
  sharedIdDenial,
  type ToolResult,
  type ToolSpec,
  TurnAsks,
} from "@farhand/core";
import { denialOfCall, judgeCall, type PathPolicy } from "@farhand/workdirs";
import type { TrustCheck } from "@farhand/topology";
import { bridgedName } from "./bridge-names.ts";
import { describeQuestion, judgeQuestion, withMovedFiles } from "./permissions.ts";
import { type Call, type ToolCalls, withoutGaps } from "./tool-calls.ts";
import type { ToolCallFields } from "./wire.ts";

export interface GateOptions {
  chatId: string;
  prompt: PromptCommand;
  calls: ToolCalls;
  /** The tools behind the bridge. One with no `call` runs on the source. */
  tools: ReadonlyMap<string, ToolSpec | FunctionTool>;
  reach: PathPolicy;
  denialOf: TrustCheck;
  beforeTool?: () => Promise<void>;
  /** Aborts when no more tools may start. */
  closed: AbortSignal;
  emit: (event: ClientEvent) => void;
  /** Stops the turn's clocks until `work` settles. */
  patiently: <T>(work: Promise<T>) => Promise<T>;
}

const tooLate = "The turn has ended.";

/** Decides which of a turn's calls run, and runs those that are Farhand's own. */
export class ToolGate {
  /** Why calls were refused. A reply to a question cannot carry that, so the model is yet to hear it. */
  readonly untold: { text: string; fromUser: boolean }[] = [];
  /** The user has said no, with nothing to add. */
  refused = false;
  readonly asks: TurnAsks;
  readonly #options: GateOptions;

  constructor(options: GateOptions) {
    this.#options = options;
    this.asks = new TurnAsks(options.prompt, options.emit, options.closed);
  }

  /** For Copilot's hook. Resolves to the reason for a denial. */
  async hook(name: string, input: Json): Promise<string | undefined> {
    const { calls, tools, denialOf, closed } = this.#options;
    if (closed.aborted) return tooLate;
    if (bridgedName({ name }, tools)) return undefined;
    const call = calls.claim(input);
    if (call) calls.start(call, { name, input });
    // It only ends the turn.
    if (name === "task_complete") return undefined;
    const denial =
      denialOf({ toolName: name, input }) ??
      // The mode may be tightened during this wait, so the call is judged after it.
      (await this.#clearance()) ??
      (await this.#judge(name, input, call));
    if (call && denial !== undefined) this.#deny(call, denial);
    return denial;
  }

  /** For `session/request_permission`. Undefined if the turn ends first. */
  async permission(asked: ToolCallFields): Promise<boolean | undefined> {
    const { calls, reach, closed, patiently } = this.#options;
    if (closed.aborted) return undefined;
    const call = calls.find(asked);
    // The bridge will ask, if the tool needs it.
    if (call.bridged) return true;
    const isCommand = call.fields.kind === "execute";
    // Copilot asks apart about the paths and addresses in a command. The user is asked once.
    const fields =
      isCommand && asked.kind !== "execute"
        ? call.fields
        : withMovedFiles(
            { ...call.fields, ...withoutGaps(asked) },
            call.fields.rawInput,
            reach.cwd,
          );
    calls.start(call);
    const { free, denial } = await judgeQuestion(fields, reach);
    const question = describeQuestion(fields);
    const refusal =
      denial === undefined && !free && !call.approved
        ? await patiently(this.asks.denial(call.callId, question)).catch(() => denied(tooLate))
        : undefined;
    const why = denial ?? refusal?.output ?? (await this.#clearance());
    if (closed.aborted) return undefined;
    if (why === undefined) {
      call.approved ||= isCommand;
      return true;
    }
    this.#deny(call, why);
    // Only a person's refusal says whether the turn ends.
    if (refusal?.endsTurn) this.refused = true;
    else
      this.untold.push({
        text: `Your call (${question.kind}) was denied. ${why}`,
        fromUser: refusal?.endsTurn === false,
      });
    return false;
  }

  /** For the bridge. Rejects if the turn ends first. */
  async call(name: string, given: Json): Promise<ToolResult> {
    const { calls, tools, denialOf, closed, patiently } = this.#options;
    const tool = tools.get(name);
    if (!tool || closed.aborted)
      return { status: "failed", output: tool ? tooLate : `There is no tool ${name}.` };
    const announced = calls.claim(given, name);
    if (announced && announced.bridged !== name)
      return { status: "denied", output: sharedIdDenial };
    const input = announced?.twin ? (announced.fields.rawInput ?? given) : given;
    const call = calls.startOwn(name, input);
    const denial = denialOf({ toolName: name, input });
    const result =
      denial === undefined
        ? await patiently(abortable(this.#run(call, tool, input), closed))
        : denied(denial);
    calls.end(call, result);
    return result;
  }

  /** Copilot reads much unasked, so the question is put here. What it then asks is not put again. */
  async #judge(name: string, input: Json, call?: Call): Promise<string | undefined> {
    const { reach, patiently } = this.#options;
    if (this.asks.approve === "all") return denialOfCall(name, input, reach);
    const { free, denial, question } = await judgeCall(name, input, reach);
    if (call && free) call.approved = true;
    if (!question) return denial;
    const asked = this.asks.denial(call?.callId ?? crypto.randomUUID(), question);
    const refusal = await patiently(asked).catch(() => denied(tooLate));
    if (call && !refusal) call.approved = true;
    if (refusal?.endsTurn) this.refused = true;
    return refusal?.output ?? this.#clearance();
  }

  async #run(call: Call, tool: ToolSpec | FunctionTool, input: Json): Promise<ToolResult> {
    const { chatId, prompt, closed } = this.#options;
    const { callId } = call;
    if ("call" in tool && tool.needsApproval) {
      const fault = tool.faultIn?.(input);
      if (fault !== undefined) return { status: "failed", output: fault };
      const early = await this.#clearance();
      if (early !== undefined) return denied(early);
      const question = { kind: "tool", subject: tool.name, detail: JSON.stringify(input) };
      const refusal = await this.asks.denial(callId, question);
      if (refusal) return refusal;
    }
    const lapse = await this.#clearance();
    if (lapse !== undefined) return denied(lapse);
    if ("call" in tool)
      return tool.call(input, { chatId, turnId: prompt.turnId, callId, signal: closed });
    return this.asks.call(callId);
  }

  /** Waits for the checkpoint and the lease. Resolves to why the tool may not start, if it may not. */
  async #clearance(): Promise<string | undefined> {
    const { beforeTool, closed, patiently } = this.#options;
    try {
      if (beforeTool) await patiently(abortable(beforeTool(), closed));
    } catch (error) {
      if (!closed.aborted) return messageOf(error);
    }
    return closed.aborted ? tooLate : undefined;
  }

  #deny(call: Call, output: string): void {
    this.#options.calls.end(call, denied(output));
  }
}

function denied(output: string): ToolResult {
  return { status: "denied", output };
}
