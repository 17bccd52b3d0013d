import type { ContentBlock } from "@agentclientprotocol/sdk";
import { type PromptCommand, type Turn, withNotes } from "@farhand/backend";
import { type ErrorInfo, FarhandError, toErrorInfo, type TurnStatus } from "@farhand/core";
import { cutReplies } from "@farhand/core/backend";
import { interruptedOutput } from "@farhand/core/chat";
import { abortable } from "@farhand/core/support";
import { instructionVersions, refuseSecretInstructions } from "@farhand/workdirs";
import type { AgentProcess } from "./agent-process.ts";
import type { AttachedChat } from "./attached-chat.ts";
import { Exchange, LastResult } from "./exchange.ts";
import { attachmentsOf, textBlock } from "./prompt-blocks.ts";

interface TurnOutcome {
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
  readonly #attached: AttachedChat;
  readonly #turn: Turn;
  #prompted?: AgentProcess;

  constructor(attached: AttachedChat, turn: Turn) {
    this.#attached = attached;
    this.#turn = turn;
  }

  /** Never throws. */
  async run(): Promise<TurnOutcome> {
    const attached = this.#attached;
    const { chat, around, launch, emit } = attached;
    const { prompt, signal } = this.#turn;
    try {
      const detail = "Waiting for room among the ACP agent's processes.";
      const { cwd, copy } = chat.paths;
      const { stateDirectory } = launch;
      const instructions = stateDirectory
        ? await instructionVersions(cwd, stateDirectory)
        : undefined;
      if (instructions)
        await refuseSecretInstructions(instructions, {
          cwd,
          copy,
          spill: cwd,
          roots: [cwd],
          env: around.env,
        });
      using seat = await around.pool.seat({ launch, tenant: attached, instructions }, signal, () =>
        emit({ type: "turn.waiting", reason: "retry", detail }),
      );
      let stop = await this.#converse(seat.process, prompt);
      while (stop instanceof LastResult && stop.result.clearContext !== undefined) {
        attached.write({ type: "cleared" });
        const text = stop.result.clearContext;
        stop = await this.#converse(seat.process, {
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

  async #converse(process: AgentProcess, prompt: PromptCommand) {
    const attached = this.#attached;
    const { request, paths } = attached.chat;
    const { signal } = this.#turn;
    const session = await attached.sessionIn(process);
    const files = await attachmentsOf(prompt, paths.spill, process);
    // Nothing holds this agent's tools back, so the checkpoint must be taken before it starts.
    if (!process.launch.agent.isCopilot && request.beforeTool)
      await abortable(request.beforeTool(), signal);
    signal.throwIfAborted();

    // A reply that the model began between turns is kept as far as it has come.
    process.listeners.get(session.id)?.answered?.(undefined, false);
    const { preface, notes } = attached.introduce(session);
    const format =
      prompt.outputSchema &&
      `Your last message must be only JSON that fits this JSON Schema: ${JSON.stringify(prompt.outputSchema)}`;
    const fresh = [...prompt.notes, ...files.notes, ...(format ? [format] : [])];
    attached.write({ type: "message", role: "user", text: withNotes(prompt.text, fresh) });
    const text = [...preface, withNotes(prompt.text, [...notes, ...fresh])].join("\n\n");

    using exchange = new Exchange(attached, this.#turn, session);
    this.#prompted = process;
    const untold: string[] = [];
    try {
      const stop = await this.#promptUntilDone(exchange, process, [
        textBlock(text),
        ...files.images,
      ]);
      if (stop instanceof LastResult) {
        const output = JSON.stringify(stop.result.output.slice(0, 20_000)).replaceAll("</", "<\\/");
        untold.push(
          `Your call to ${stop.name} ended the last turn. Its result (${stop.result.status}) was: ${output}`,
        );
      }
      return stop;
    } finally {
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
        attached.write({
          type: "settled",
          untold: [...untold, ...exchange.requests.untold.map((one) => one.text)],
        });
    }
  }

  async #promptUntilDone(exchange: Exchange, process: AgentProcess, first: ContentBlock[]) {
    const { requests, reader, calls } = exchange;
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
    for (
      let count = 0;
      count < mostFollowUps && stop === "end_turn" && !requests.refused;
      count++
    ) {
      if (!requests.untold.some(({ fromUser }) => isCopilot || fromUser)) break;
      stop = await followUp(...requests.untold.splice(0).map(({ text }) => text));
    }
    return stop;
  }
}
