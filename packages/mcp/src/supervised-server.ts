import { type Json, messageOf, type ToolResult } from "@farhand/core";
import { abortable, Serial } from "@farhand/core/support";
import type { Tool as ListedTool } from "@modelcontextprotocol/client";
import { notAnObject } from "./input-fault.ts";
import { type ServerOptions, ServerSession } from "./server-session.ts";

/** A server across its restarts. When a session has ended, the next call opens another. */
export class SupervisedServer {
  readonly #options: ServerOptions;
  readonly #closed = new AbortController();
  readonly #opening = new Serial();
  /** The current session, and earlier ones until their last calls end. */
  readonly #sessions = new Set<ServerSession>();

  constructor(options: ServerOptions) {
    this.#options = options;
  }

  async start(signal: AbortSignal): Promise<ListedTool[]> {
    return (await this.#opening.run(() => this.#session(signal))).tools;
  }

  /** Never throws, and never sends a call twice. */
  async call(tool: ListedTool, input: Json, signal: AbortSignal): Promise<ToolResult> {
    if (typeof input !== "object" || Array.isArray(input)) {
      return { status: "failed", output: notAnObject };
    }
    let session: ServerSession;
    try {
      signal.throwIfAborted();
      const opened = this.#opening.run(() => this.#session(this.#closed.signal, signal));
      session = await abortable(opened, signal);
    } catch (error) {
      return { status: "failed", output: `The call was not sent. ${messageOf(error)}` };
    }
    const result = await session.call(
      tool,
      input ?? {},
      AbortSignal.any([signal, this.#closed.signal]),
    );
    this.#sweep();
    return result;
  }

  async close(): Promise<void> {
    this.#closed.abort(new Error(`The MCP server ${this.#options.serverName} is closed.`));
    await this.#opening.run(() =>
      Promise.all([...this.#sessions].map((session) => session.close())),
    );
  }

  async #session(...signals: AbortSignal[]): Promise<ServerSession> {
    const signal = AbortSignal.any(signals);
    signal.throwIfAborted();
    const current = this.#sessions.values().find(({ usable }) => usable);
    if (current) return current;
    const session = new ServerSession(this.#options);
    await session.open(signal);
    this.#sessions.add(session);
    return session;
  }

  #sweep(): void {
    for (const session of this.#sessions) {
      if (session.usable || session.openCalls > 0) continue;
      void session.close().then(() => this.#sessions.delete(session));
    }
  }
}
