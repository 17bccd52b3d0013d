import type { ClientEvent } from "../chat/chat-event.ts";
import type { ChatClient, ChatSession, Command } from "./chat-client.ts";

/** The same client, except for what `changes` replaces. */
export function wrapClient(client: ChatClient, changes: Partial<ChatClient>): ChatClient {
  return {
    roots: client.roots,
    workdirs: client.workdirs,
    copies: client.copies,
    merges: client.merges,
    info: (...args) => client.info(...args),
    open: (request) => client.open(request),
    held: (signal) => client.held(signal),
    forget: (...args) => client.forget(...args),
    models: client.models?.bind(client),
    runtime: client.runtime?.bind(client),
    ...changes,
  };
}

interface SessionHooks {
  /** Sees each command first, and returns what the session is sent. */
  onCommand(command: Command): Command;
  /** Sees each event before its batch is passed on. */
  onEvent(event: ClientEvent): void;
  /** The session has been told to close. `closed` settles once it has. */
  onClose?(closed: Promise<void>): void;
  /** The session has closed, or yields no more. It may be called more than once. */
  onEnd(): void;
}

/** The same session, with hooks on what goes in and what comes out. */
export function wrapSession(session: ChatSession, hooks: SessionHooks): ChatSession {
  const close = () => {
    const closed = session.close();
    hooks.onClose?.(closed);
    return closed.finally(() => hooks.onEnd());
  };
  return {
    send: (command) => session.send(hooks.onCommand(command)),
    ack: (cursor) => session.ack(cursor),
    close,
    [Symbol.asyncDispose]: close,
    async *[Symbol.asyncIterator]() {
      try {
        for await (const batch of session) {
          for (const event of batch.events) hooks.onEvent(event);
          yield batch;
        }
      } finally {
        hooks.onEnd();
      }
    },
  };
}
