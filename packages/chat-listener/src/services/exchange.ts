import { FarhandError, fromErrorInfo } from "@farhand/core";
import { abortable, withResult } from "@farhand/core/support";
import type { Channel } from "@farhand/transport";
import { encode, readerOf, type Side, type WorkdirsMessage, workdirsSchema } from "../wire.ts";

/**
 * Large pieces cost less to send, but a cut loses the one that is under way, of each transfer that
 * shares the link. So they grow with what has been sent.
 */
const pieceBytesAfter = (sent: number) =>
  Math.min(Math.max(8 * 1024, Math.floor(sent / 8)), 512 * 1024);

/** One end of a request's channel. Disposing of it closes the channel. */
export function exchangeOn(channel: Channel, side: Side, signal?: AbortSignal) {
  const read = readerOf(channel, workdirsSchema, side);

  async function next(): Promise<WorkdirsMessage> {
    const message = await read(signal);
    if (!message)
      throw new FarhandError("link_down", "The other side gave up a transfer of files.");
    if (message.type === "error") throw fromErrorInfo(message.error);
    return message;
  }

  async function* bytes(): AsyncGenerator<Uint8Array, string> {
    while (true) {
      const message = await next();
      if (message.type === "done") return message.result;
      if (message.type !== "bytes") throw outOfPlace(message);
      yield message.data;
    }
  }

  const streams = { asked: 0, ended: 0 };

  /** Asks for bytes at once, so that several requests share a round trip. What is unread of earlier ones is dropped. */
  function request(message: WorkdirsMessage): AsyncIterable<Uint8Array> {
    void channel.send(encode(message));
    const earlier = streams.asked++;
    return (async function* () {
      for (; streams.ended <= earlier; streams.ended++)
        for await (const data of bytes()) if (streams.ended === earlier) yield data;
    })();
  }

  /** Sends the bytes, and then what their generator returns. */
  async function send(source: AsyncIterable<Uint8Array, string | void>): Promise<void> {
    const chunks = withResult(source);
    let sent = 0;
    for await (const chunk of chunks) {
      if (channel.closed.aborted) return;
      for (let rest = chunk; rest.length > 0;) {
        const data = rest.subarray(0, pieceBytesAfter(sent));
        [rest, sent] = [rest.subarray(data.length), sent + data.length];
        await abortable(channel.send(encode({ type: "bytes", data })), signal);
      }
    }
    await channel.send(encode({ type: "done", result: chunks.result || "" }));
  }

  return { next, bytes, request, send, [Symbol.dispose]: () => channel.close() };
}

export function outOfPlace({ type }: WorkdirsMessage): FarhandError {
  return new FarhandError("protocol", `A transfer of files has no place for a ${type} message.`);
}
