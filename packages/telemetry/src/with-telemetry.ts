import { type ChatClient, type ChatSession, silentLogger, systemClock } from "@farhand/core";
import type { OpenRequest } from "@farhand/core/backend";
import { AgentTurn, type Observers } from "./agent-turn.ts";

/** The same back end, with a span and log lines for each turn, in the trace that its prompt names. */
export function withTelemetry(
  client: ChatClient,
  { clock = systemClock, logger = silentLogger }: Partial<Observers> = {},
): ChatClient {
  return {
    roots: client.roots,
    workdirs: client.workdirs,
    info: (...args) => client.info(...args),
    held: (signal) => client.held(signal),
    forget: (...args) => client.forget(...args),
    models: client.models?.bind(client),
    runtime: client.runtime?.bind(client),
    open: (request) => observed(client.open(request), request, { clock, logger }),
  };
}

function observed(session: ChatSession, request: OpenRequest, observers: Observers): ChatSession {
  let turn: AgentTurn | undefined;
  let lastTurnId: string | undefined;
  const leave = () => {
    turn?.leave();
    turn = undefined;
  };
  const close = () => session.close().finally(leave);
  return {
    send(command) {
      if (command.type === "prompt" && command.turnId !== lastTurnId) {
        leave();
        lastTurnId = command.turnId;
        turn = new AgentTurn(request, command, observers);
        return session.send({ ...command, traceparent: turn.traceparent });
      }
      if (command.type === "tool.result") turn?.answered(command.callId);
      session.send(command);
    },
    ack: (cursor) => session.ack(cursor),
    close,
    [Symbol.asyncDispose]: close,
    async *[Symbol.asyncIterator]() {
      try {
        for await (const batch of session) {
          for (const event of batch.events) {
            turn?.observe(event);
            if (event.type === "turn.ended") turn = undefined;
          }
          yield batch;
        }
      } finally {
        leave();
      }
    },
  };
}
