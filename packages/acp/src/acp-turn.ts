import type { ContentBlock } from "@agentclientprotocol/sdk";
import {
  type ApprovalMode,
  type ErrorInfo,
  FarhandError,
  toErrorInfo,
  type TurnStatus,
} from "@farhand/core";
import { cutReplies, type OpenRequest, type PromptCommand, withNotes } from "@farhand/core/backend";
import { type ClientEvent, interruptedOutput, isFreer } from "@farhand/core/chat";
import { abortable } from "@farhand/core/support";
import { instructionVersions, refuseSecretInstructions } from "@farhand/workdirs";
import type { AgentProcess } from "./agent-process.ts";
import type { AttachedChat, Surroundings } from "./attached-chat.ts";
import { Exchange, LastResult } from "./exchange.ts";
import type { Entry } from "./journal.ts";
import { attachmentsOf, textBlock } from "./prompt-blocks.ts";

export interface TurnOptions {
  request: OpenRequest;
  prompt: PromptCommand;
  around: Surroundings;
  attach: (signal: AbortSignal) => Promise<AttachedChat>;
  write: (entry: Entry) => void;
  emit: (event: ClientEvent) => void;
}

export interface TurnOutcome {
  status: TurnStatus;
  error?: ErrorInfo;
  stopReason?: string;
}

const stopWarnings: Record<string, string | undefined> = {
  max_tokens: cutReplies.tooLong,
  max_turn_requests: "The agent stopped at its limit of requests for one turn.",
};
/** A model that keeps making calls that are denied is not asked again for ever. */
const mostFollowUps = 20;

/** One turn. It may take several prompts: after a denial, an empty reply or a cleared context. */
export class AcpTurn {
  readonly id: string;
  /** While the agent has the turn. */
  exchange?: Exchange;
  readonly #options: TurnOptions;
  readonly #aborted = new AbortController();
  #approve: ApprovalMode;
  #prompted?: AgentProcess;

  constructor(options: TurnOptions) {
    this.id = options.prompt.turnId;
    this.#options = options;
    this.#approve = options.prompt.approve;
  }

  abort(): void {
    this.#aborted.abort();
  }

  tighten(approve: ApprovalMode): void {
    if (isFreer(this.#approve, approve)) this.#approve = approve;
    this.exchange?.gate.asks.tighten(approve);
  }

  /** Never throws. */
  async run(): Promise<TurnOutcome> {
    const { prompt, around, attach, emit, write } = this.#options;
    const { signal } = this.#aborted;
    try {
      const chat = await attach(signal);
      const detail = "Waiting for room among the ACP agent's processes.";
      const { launch, cwd } = chat;
      const { stateDirectory } = launch;
      const instructions = stateDirectory
        ? await instructionVersions(cwd, stateDirectory)
        : undefined;
      if (instructions)
        await refuseSecretInstructions(instructions, {
          cwd,
          spill: cwd,
          roots: [cwd],
          env: around.env,
        });
      using seat = await around.pool.seat({ launch, tenant: chat, instructions }, signal, () =>
        emit({ type: "turn.waiting", reason: "retry", detail }),
      );
      let stop = await this.#converse(chat, seat.process, prompt);
      while (stop instanceof LastResult && stop.result.clearContext !== undefined) {
        write({ type: "cleared" });
        const text = stop.result.clearContext;
        stop = await this.#converse(chat, seat.process, {
          ...prompt,
          text,
          notes: [],
          attachments: [],
        });
      }
      if (stop instanceof LastResult) return { status: "completed", stopReason: "end_turn" };
      if (stop === "refusal") {
        const error = { code: "model_failed", message: cutReplies.refused } as const;
        return { status: "failed", error, stopReason: stop };
      }
      const warning = stopWarnings[stop];
      if (warning) emit({ type: "notice", level: "warning", text: warning });
      return { status: stop === "cancelled" ? "aborted" : "completed", stopReason: stop };
    } catch (error) {
      if (signal.aborted) return { status: "aborted" };
      const died = this.#prompted?.gone.aborted && error === this.#prompted.gone.reason;
      return {
        status: died ? "interrupted" : "failed",
        error: toErrorInfo(error, "runtime_failed"),
      };
    }
  }

  async #converse(chat: AttachedChat, process: AgentProcess, prompt: PromptCommand) {
    const { request, around, write, emit } = this.#options;
    const { signal } = this.#aborted;
    const session = await chat.sessionIn(process);
    const attached = await attachmentsOf(prompt, chat.reachOf(session).spill, process);
    // Nothing holds this agent's tools back, so the checkpoint must be taken before it starts.
    if (!process.launch.agent.isCopilot && request.beforeTool)
      await abortable(request.beforeTool(), signal);
    signal.throwIfAborted();

    // A reply that the model began between turns is kept as far as it has come.
    process.listeners.get(session.id)?.answered?.(undefined, false);
    const { preface, notes } = chat.introduce(session);
    const format =
      prompt.outputSchema &&
      `Your last message must be only JSON that fits this JSON Schema: ${JSON.stringify(prompt.outputSchema)}`;
    const fresh = [...prompt.notes, ...attached.notes, ...(format ? [format] : [])];
    write({ type: "message", role: "user", text: withNotes(prompt.text, fresh) });
    const text = [...preface, withNotes(prompt.text, [...notes, ...fresh])].join("\n\n");

    const model = request.setup.definition.model.id;
    using exchange = new Exchange({
      ...request,
      ...around,
      model,
      prompt: { ...prompt, approve: this.#approve },
      chat,
      session,
      emit,
      aborted: signal,
    });
    this.exchange = exchange;
    this.#prompted = process;
    const untold: string[] = [];
    try {
      const stop = await this.#promptUntilDone(exchange, process, [
        textBlock(text),
        ...attached.images,
      ]);
      if (stop instanceof LastResult) {
        const output = JSON.stringify(stop.result.output.slice(0, 20_000)).replaceAll("</", "<\\/");
        untold.push(
          `Your call to ${stop.name} ended the last turn. Its result (${stop.result.status}) was: ${output}`,
        );
      }
      return stop;
    } finally {
      this.exchange = undefined;
      exchange.reader.flush({ partial: true });
      const cutOff = exchange.calls.interrupt();
      if (cutOff.length > 0)
        untold.push(
          `${cutOff.length} tool call(s) of the last turn were cut off. ${interruptedOutput}`,
        );
      // A session that was stopped before it showed any life may not have kept its preface.
      const introduced =
        preface.length === 0 || exchange.reader.replied || exchange.calls.count > 0;
      if (exchange.settled && introduced)
        write({
          type: "settled",
          untold: [...untold, ...exchange.gate.untold.map((one) => one.text)],
        });
    }
  }

  async #promptUntilDone(exchange: Exchange, process: AgentProcess, first: ContentBlock[]) {
    const { gate, reader, calls } = exchange;
    const { isCopilot, name } = process.launch.agent;
    const followUp = (...notes: string[]) =>
      exchange.prompt([textBlock(withNotes("", notes).trimEnd())]);
    const isEmpty = () => stop === "end_turn" && !reader.replied && calls.count === 0;

    let stop = await exchange.prompt(first);
    if (isEmpty()) stop = await followUp("Your reply was empty. Answer the message above.");
    if (isEmpty())
      throw new FarhandError(
        "model_failed",
        `The ACP agent ${name} gave an empty reply, twice. Try again.`,
      );
    // Copilot ends its turn at any refusal. Others go on, and lack only what the user had to say.
    for (let count = 0; count < mostFollowUps && stop === "end_turn" && !gate.refused; count++) {
      if (!gate.untold.some(({ fromUser }) => isCopilot || fromUser)) break;
      stop = await followUp(...gate.untold.splice(0).map(({ text }) => text));
    }
    return stop;
  }
}
