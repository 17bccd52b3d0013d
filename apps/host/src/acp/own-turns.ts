import { randomUUID } from "node:crypto";
import type { PromptResponse, Usage } from "@agentclientprotocol/sdk/unstable";
import { type FarhandClient, resend } from "@farhand/client";
import { FarhandError, type StreamEvent } from "@farhand/core";
import { abortable } from "@farhand/core/support";
import { describeEnding } from "../terminal/wording.ts";

/** A cancelled prompt is answered after its turn's last update, or after this long if the source or worker is away. */
const stopMs = 3000;

export type OwnTurns = ReturnType<typeof ownTurns>;

/** The turns for which a prompt of the editor's waits. */
export function ownTurns(client: FarhandClient, chatId: string, closed: AbortSignal) {
  const waits = new Map<string, PromiseWithResolvers<PromptResponse | FarhandError>>();

  function has(turnId: string | undefined): boolean {
    return turnId !== undefined && waits.has(turnId);
  }

  /**
   * Calls `send`, again if the source was away, and waits for the turn's end. `running` names a turn
   * that `send` lets go on; without it, `send` gets the id for a new one. `stop` stops the turn.
   */
  async function run(
    running: string | undefined,
    stop: AbortSignal,
    send: (turnId: string) => Promise<unknown>,
  ): Promise<PromptResponse> {
    const id = running ?? randomUUID();
    const wait = Promise.withResolvers<PromptResponse | FarhandError>();
    const signal = AbortSignal.any([stop, closed]);
    waits.set(id, wait);
    const sent = resend(() => send(id), { signal });
    try {
      await abortable(sent, signal);
      const outcome = await abortable(wait.promise, signal);
      if (outcome instanceof FarhandError) throw outcome;
      return outcome;
    } catch (error) {
      if (!stop.aborted) throw error;
      const abort = () => resend(() => client.abort(chatId, id), { signal: closed });
      // A prompt that was on its way may have been stored, whatever came of sending it.
      const stopped = sent.then(
        () => abort().then(() => wait.promise),
        () => abort(),
      );
      await abortable<unknown>(stopped, AbortSignal.timeout(stopMs)).catch(() => {});
      return { stopReason: "cancelled" };
    } finally {
      waits.delete(id);
    }
  }

  /** Call it once the event's updates are sent, since the answer to a prompt comes after them. */
  function follow(event: StreamEvent, usage: Usage | undefined): void {
    if (event.type !== "turn.ended") return;
    const { status, error, unstarted } = event;
    const stopReason = status === "completed" ? "end_turn" : "cancelled";
    waits
      .get(event.turnId ?? "")
      ?.resolve(
        status === "failed" || status === "interrupted"
          ? new FarhandError(error?.code ?? "internal", describeEnding(event))
          : { stopReason, usage: unstarted ? undefined : usage },
      );
  }

  /** Answers the editor's prompts while their turns go on, so that the user can write again. */
  function release(): void {
    for (const wait of waits.values()) wait.resolve({ stopReason: "end_turn" });
  }

  return { has, run, follow, release };
}
