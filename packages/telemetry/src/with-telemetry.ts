import { type ChatClient, type ChatSession, silentLogger, systemClock } from "@farhand/core";
import { type OpenRequest, wrapClient, wrapSession } from "@farhand/core/backend";
import { AgentTurn, type Observers } from "./agent-turn.ts";

/** The same back end, with a span and log lines for each turn, in the trace that its prompt names. */
export function withTelemetry(
  client: ChatClient,
  { clock = systemClock, logger = silentLogger }: Partial<Observers> = {},
): ChatClient {
  return wrapClient(client, {
    open: (request) => observed(client.open(request), request, { clock, logger }),
  });
}

function observed(session: ChatSession, request: OpenRequest, observers: Observers): ChatSession {
  let turn: AgentTurn | undefined;
  let lastTurnId: string | undefined;
  const leave = () => {
    turn?.leave();
    turn = undefined;
  };
  return wrapSession(session, {
    onCommand(command) {
      if (command.type === "tool.result") turn?.answered(command.callId);
      if (command.type !== "prompt" || command.turnId === lastTurnId) return command;
      leave();
      lastTurnId = command.turnId;
      turn = new AgentTurn(request, command, observers);
      return { ...command, traceparent: turn.traceparent };
    },
    onEvent(event) {
      turn?.observe(event);
      if (event.type === "turn.ended") turn = undefined;
    },
    onEnd: leave,
  });
}
