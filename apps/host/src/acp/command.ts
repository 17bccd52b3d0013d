import { Writable } from "node:stream";
import { ndJsonStream } from "@agentclientprotocol/sdk/unstable";
import { hasCode, limits } from "@farhand/core";
import { checkJsonSize, readLines } from "@farhand/core/support";
import type { ChatOptions } from "../chat-settings.ts";
import { stopRequested } from "../signals.ts";
import { say } from "../terminal/output.ts";
import { serveEditor } from "./agent.ts";
import { Sessions } from "./sessions.ts";

/** Speaks ACP on standard input and output, until the editor closes either. */
export async function acp(options: ChatOptions): Promise<void> {
  if (process.stdin.isTTY)
    say("This command is for an editor to start. On a terminal, use `farhand chat`.");
  // The usual answer to a closed pipe is to exit at once, but there are processes to end first.
  process.stdout.removeAllListeners("error").on("error", () => {});

  await using sessions = new Sessions(options);
  const input = ReadableStream.from(messagesOf(process.stdin));
  const stream = ndJsonStream(Writable.toWeb(process.stdout), input, {
    maxMessageBytes: limits.messageBytes,
  });
  const connection = serveEditor(stream, sessions);
  await Promise.race([connection.closed, stopRequested()]);
  const { reason } = connection.signal;
  connection.close();
  process.stdin.destroy();
  if (hasCode(reason, "limit_exceeded")) throw reason;
  if (reason instanceof Error && reason.name === "MessageTooLargeError") throw reason;
}

/** The SDK bounds a message's length, but not what parsing it costs. */
async function* messagesOf(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const { text } of readLines(bytes, limits.messageBytes)) {
    checkJsonSize(text, "A message from the editor");
    yield Buffer.from(`${text}\n`);
  }
}
