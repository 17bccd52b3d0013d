import type { Clock } from "@farhand/core";
import { ProcessTree } from "@farhand/core/processes";
import type { Environment } from "@farhand/core/support";
import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { mcpLimits } from "./limits.ts";

interface StdioOptions {
  command: string;
  args: string[];
  cwd?: string;
  env: Environment;
  clock: Clock;
}

/** The library's own transport inherits from `process.env`, and leaves a server's children. */
export class StdioTransport implements Transport {
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  onmessage?: Transport["onmessage"];
  /** Why the server ended, unless `close` ended it. */
  failure: string | undefined;
  /** The end of what the server wrote there. It may hold secrets. */
  stderr = "";
  readonly #options: StdioOptions;
  readonly #buffer = new ReadBuffer({ maxBufferSize: mcpLimits.messageBytes });
  #tree: ProcessTree | undefined;
  #closing: Promise<void> | undefined;

  constructor(options: StdioOptions) {
    this.#options = options;
  }

  async start(): Promise<void> {
    if (this.#closing) throw new Error("it was closed before it started");
    const { command, args, ...options } = this.#options;
    const tree = (this.#tree = new ProcessTree(command, args, options));
    if (tree.child.pid === undefined) throw new Error(await tree.ended);

    const { stdin, stdout, stderr } = tree.child;
    for (const pipe of [stdin, stdout, stderr]) pipe.on("error", (error) => this.onerror?.(error));
    stdout.on("data", (chunk: Buffer) => this.#read(chunk));
    // Without its output it can answer nothing, even if it lives on.
    stdout.on("end", () => void tree.stop());
    stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr += text;
      if (this.stderr.length <= mcpLimits.stderrLength) return;
      // The first word goes too: the part of a secret that a cut leaves would not be recognised.
      this.stderr = this.stderr.slice(-mcpLimits.stderrLength / 2).replace(/^\S+/, "");
    });
    void tree.ended.then((how) => {
      if (!this.#closing) this.failure = how;
      this.onclose?.();
    });
  }

  /** A failed write is not reported: the server's exit, which follows, says more. */
  async send(message: JSONRPCMessage): Promise<void> {
    const stdin = this.#tree?.child.stdin;
    if (stdin?.writable) stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#tree?.stop() ?? Promise.resolve());
  }

  #read(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch {
      this.failure = `it sent a message of over ${mcpLimits.messageBytes / 2 ** 20} MiB`;
      void this.close();
      return;
    }
    while (true) {
      try {
        const message = this.#buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (cause) {
        this.onerror?.(new Error("A line on stdout is not an MCP message.", { cause }));
      }
    }
  }
}
