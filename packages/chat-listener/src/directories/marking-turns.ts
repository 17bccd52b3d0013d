import type { ChatSession } from "@farhand/core";

/** Calls `begin` as each of the session's turns starts, and disposes of its result as the turn ends. */
export function markingTurns(session: ChatSession, begin: () => Disposable): ChatSession {
  let mark: Disposable | undefined;
  const end = () => {
    mark?.[Symbol.dispose]();
    mark = undefined;
  };
  const close = () => session.close().finally(end);
  return {
    send(command) {
      if (command.type === "prompt") mark ??= begin();
      session.send(command);
    },
    ack: (cursor) => session.ack(cursor),
    close,
    [Symbol.asyncDispose]: close,
    async *[Symbol.asyncIterator]() {
      try {
        for await (const batch of session) {
          if (batch.events.some(({ type }) => type === "turn.ended")) end();
          yield batch;
        }
      } finally {
        end();
      }
    },
  };
}
