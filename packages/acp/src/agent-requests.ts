import { type Chat, sharedIdDenial, type ToolGate, type Turn } from "@farhand/backend";
import type { Json, ToolResult } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import { denialOfCall, judgeCall, type PathPolicy } from "@farhand/workdirs";
import { bridgedName } from "./bridge-names.ts";
import { describeQuestion, judgeQuestion, withMovedFiles } from "./permissions.ts";
import { type Call, type ToolCalls, withoutGaps } from "./tool-calls.ts";
import type { ToolCallFields } from "./wire.ts";

interface RequestsOptions {
  chat: Chat;
  turn: Turn;
  gate: ToolGate;
  paths: PathPolicy;
  calls: ToolCalls;
  /** Aborts when no more tools may start. */
  closed: AbortSignal;
}

const tooLate = "The turn has ended.";

/** Takes an agent's calls to the gate, by whichever of three ways they come. */
export class AgentRequests {
  /** Why calls were refused. A reply to a question cannot carry that, so the model is yet to hear it. */
  readonly untold: { text: string; fromUser: boolean }[] = [];
  /** The user has said no, with nothing to add. */
  refused = false;
  readonly #options: RequestsOptions;

  constructor(options: RequestsOptions) {
    this.#options = options;
  }

  /** For Copilot's hook. Resolves to the reason for a denial. */
  async hook(name: string, input: Json): Promise<string | undefined> {
    const { chat, gate, calls, closed } = this.#options;
    if (closed.aborted) return tooLate;
    if (bridgedName({ name }, chat.tools)) return undefined;
    const call = calls.claim(input);
    if (call) calls.start(call, { name, input });
    // It only ends the turn.
    if (name === "task_complete") return undefined;
    const refused = (await gate.screen({ name, input })) ?? (await this.#judge(name, input, call));
    if (refused) this.#refuse(call, refused);
    return refused?.output;
  }

  /** For `session/request_permission`. Undefined if the turn ends first. */
  async permission(asked: ToolCallFields): Promise<boolean | undefined> {
    const { gate, calls, paths, closed } = this.#options;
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
            paths.cwd,
          );
    calls.start(call);
    const { free, denial } = await judgeQuestion(fields, paths);
    const question = describeQuestion(fields);
    const verdict = { denial, question: free || call.approved ? undefined : question };
    const lapse = await gate.wait();
    const refusal = lapse ? { result: lapse } : await gate.approve(call, verdict);
    if (closed.aborted) return undefined;
    if (!refusal) {
      call.approved ||= isCommand;
      return true;
    }
    this.#refuse(call, refusal.result);
    const text = `Your call (${question.kind}) was denied. ${refusal.result.output}`;
    if (!refusal.result.endsTurn) this.untold.push({ text, fromUser: "answer" in refusal });
    return false;
  }

  /** For the bridge. Rejects if the turn ends first. */
  async call(name: string, given: Json): Promise<ToolResult> {
    const { chat, gate, calls, closed } = this.#options;
    if (closed.aborted) return { status: "failed", output: tooLate };
    if (!chat.tools.has(name)) return { status: "failed", output: `There is no tool ${name}.` };
    const announced = calls.claim(given, name);
    if (announced && announced.bridged !== name)
      return { status: "denied", output: sharedIdDenial };
    const input = announced?.twin ? (announced.fields.rawInput ?? given) : given;
    const call = calls.startOwn(name, input);
    const result = await abortable(gate.run({ callId: call.callId, name, input }), closed);
    calls.end(call, result);
    return result;
  }

  /** Copilot reads much unasked, so the question is put here. What it then asks is not put again. */
  async #judge(name: string, input: Json, call?: Call): Promise<ToolResult | undefined> {
    const { turn, gate, paths } = this.#options;
    const verdict: Awaited<ReturnType<typeof judgeCall>> =
      turn.approve === "all"
        ? { denial: await denialOfCall(name, input, paths) }
        : await judgeCall(name, input, paths);
    const refusal = await gate.approve({ callId: call?.callId }, verdict);
    if (call && !refusal && (verdict.free || verdict.question)) call.approved = true;
    return refusal?.result;
  }

  #refuse(call: Call | undefined, { status, output, endsTurn = false }: ToolResult): void {
    this.refused ||= endsTurn;
    if (call) this.#options.calls.end(call, { status, output });
  }
}
