import {
  type Clock,
  FarhandError,
  type Logger,
  type McpConnection,
  messageOf,
  type ToolResult,
} from "@farhand/core";
import { interruptedOutput } from "@farhand/core/chat";
import { abortable, type Environment, withTimeout } from "@farhand/core/support";
import {
  Client,
  type Tool as ListedTool,
  ProtocolError,
  SdkHttpError,
  UnsupportedProtocolVersionError,
} from "@modelcontextprotocol/client";
import { answerLost, HttpTransport } from "./http-transport.ts";
import { mcpLimits } from "./limits.ts";
import { redactorFor } from "./redaction.ts";
import { StdioTransport } from "./stdio-transport.ts";
import { toToolResult } from "./tool-result.ts";

export interface ServerOptions {
  serverName: string;
  connection: McpConnection;
  cwd?: string;
  env: Environment;
  clock: Clock;
  logger: Logger;
}

/** One run of a stdio server, or one session with an HTTP server. No secret leaves in an error. */
export class ServerSession {
  tools: ListedTool[] = [];
  /** False once it has ended or failed in a way that the next call would meet too. */
  usable = true;
  openCalls = 0;
  readonly #options: ServerOptions;
  readonly #redact: (text: string) => string;
  #client: Client | undefined;
  #transport: StdioTransport | HttpTransport | undefined;

  constructor(options: ServerOptions) {
    this.#options = options;
    this.#redact = redactorFor(options.connection, options.env);
  }

  /** Connects and lists the tools. If it throws, nothing is left running. */
  async open(signal: AbortSignal): Promise<void> {
    const { serverName, clock, logger } = this.#options;
    const reason = () => new Error(`it was not ready within ${mcpLimits.connectMs / 1000} s`);
    // Some older servers exit when probed for a newer protocol, so the probe comes second.
    const connect = (until: AbortSignal) =>
      this.#connect("legacy", until).catch(async (error: unknown) => {
        if (!wantsNewerProtocol(error)) throw error;
        await this.#transport?.close();
        await this.#connect("auto", until);
      });
    try {
      await withTimeout(clock, mcpLimits.connectMs, connect, { signal, reason });
      logger.debug("MCP server connected.", { server: serverName, tools: this.tools.length });
    } catch (error) {
      await this.close();
      signal.throwIfAborted();
      // No `cause`: the library's errors hold what the server said, secrets and all.
      throw new FarhandError(
        "runtime_failed",
        `Could not connect to the MCP server ${serverName}: ${this.#explain(error)}`,
      );
    }
  }

  /** Sends the call once. Never throws. */
  async call(
    tool: ListedTool,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<ToolResult> {
    this.openCalls++;
    try {
      if (!this.#client) throw new Error("it is not connected");
      const result = toToolResult(
        await this.#client.callTool(
          { name: tool.name, arguments: input },
          {
            signal,
            timeout: mcpLimits.requestMs,
            // Given a definition, the library never sends a call again. Without the output schema,
            // it does not turn the result of a call that took effect into an error.
            toolDefinition: { ...tool, outputSchema: undefined },
          },
        ),
      );
      if (result.status === "succeeded") return result;
      return { ...result, output: this.#redact(result.output) };
    } catch (error) {
      if (signal.aborted) return { status: "interrupted", output: interruptedOutput };
      const answered = error instanceof ProtocolError && error.code !== answerLost;
      if (!answered && this.#transport instanceof HttpTransport) this.usable = false;
      const output = `The MCP server ${this.#options.serverName} failed: ${this.#explain(error, !answered)}`;
      if (answered || wasRefused(error)) return { status: "failed", output };
      return { status: "interrupted", output: `${interruptedOutput}\n${output}` };
    } finally {
      this.openCalls--;
    }
  }

  async close(): Promise<void> {
    this.usable = false;
    await this.#transport?.close();
  }

  async #connect(mode: "legacy" | "auto", signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { serverName, connection, cwd, env, clock, logger } = this.#options;
    const { command, args = [] } = connection;
    const transport = (this.#transport = command
      ? new StdioTransport({ command, args, cwd, env: { ...env, ...connection.env }, clock })
      : new HttpTransport(connection, clock));
    const client = (this.#client = new Client(
      { name: "farhand", version: "1" },
      { logger: {}, versionNegotiation: { mode }, inputRequired: { autoFulfill: false } },
    ));
    const options = { signal, timeout: mcpLimits.requestMs };
    await abortable(client.connect(transport, options), signal);
    client.onclose = () => {
      if (this.usable) logger.warn("MCP server ended.", { server: serverName });
      this.usable = false;
    };
    this.tools = (await abortable(client.listTools(undefined, options), signal)).tools;
  }

  #explain(error: unknown, withStderr = true): string {
    const stdio = this.#transport instanceof StdioTransport ? this.#transport : undefined;
    // Redacted first and cut second, so that no part of a secret is left.
    const reason = this.#redact(stdio?.failure ?? reasonOf(error)).slice(0, mcpLimits.quotedLength);
    const stderr = this.#redact((withStderr && stdio?.stderr) || "").trim();
    if (!stderr) return reason;
    return `${reason}\nIts stderr ends:\n${stderr.slice(-mcpLimits.quotedLength)}`;
  }
}

function reasonOf(error: unknown): string {
  if (error instanceof SdkHttpError) return `HTTP ${error.status}. ${error.message}`;
  // `fetch` says only "fetch failed", and a JSON parser quotes a fragment, perhaps of a secret.
  if (error instanceof SyntaxError) return "its answer is not JSON";
  if (error instanceof TypeError && error.cause) return messageOf(error.cause) || error.message;
  return messageOf(error);
}

/** Whether a call surely did not run. */
function wasRefused(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status < 500;
  return error instanceof TypeError && Reflect.get(Object(error.cause), "code") === "ECONNREFUSED";
}

function wantsNewerProtocol(error: unknown): boolean {
  if (error instanceof UnsupportedProtocolVersionError) return true;
  return error instanceof SdkHttpError && error.status === 400;
}
