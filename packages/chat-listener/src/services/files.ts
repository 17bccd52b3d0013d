import { FarhandError, fromErrorInfo, hasCode } from "@farhand/core";
import { abortable, parseOrThrow, upgradeHint, whenAborted } from "@farhand/core/support";
import {
  recoveredSchema,
  restoredSchema,
  saveSchema,
  surveySchema,
  type Workdirs,
} from "@farhand/core/workdirs";
import type { Channel, Peer } from "@farhand/transport";
import { z } from "zod";
import {
  encode,
  readerOf,
  services,
  type Side,
  type WorkdirsMessage,
  workdirsSchema,
} from "../wire.ts";

// Both ends of the `workdirs` service: one request for each channel, with bytes going either way.

const pieceBytes = 1024 * 1024;

/**
 * A worker's directories, on the source. A link that is down or cut fails a request with
 * `link_down`. Each request is safe to make again.
 */
export function workdirsOver(peer: Peer): Workdirs {
  function ask(request: WorkdirsMessage, signal: AbortSignal) {
    if (!peer.link) throw new FarhandError("link_down", `Worker ${peer.name} is offline.`);
    const channel = peer.link.open(services.workdirs);
    void channel.send(encode(request));
    return exchangeOn(channel, "source", signal);
  }

  async function* bytesFor(request: WorkdirsMessage, signal: AbortSignal) {
    using exchange = ask(request, signal);
    return yield* exchange.bytes();
  }

  async function answerTo<T>(
    request: WorkdirsMessage,
    schema: z.ZodType<T>,
    signal: AbortSignal,
    log?: AsyncIterable<Uint8Array>,
  ): Promise<T> {
    using exchange = ask(request, signal);
    let reply = await exchange.next().catch((cause: unknown) => {
      // A worker gives this hint for a request that it does not know.
      const hint = upgradeHint("source", "worker");
      if (!hasCode(cause, "protocol") || !cause.message.endsWith(hint)) throw cause;
      const message = `Worker ${peer.name} is of an earlier release, which cannot take in, compare or recover files as this one does. Upgrade Farhand on it.`;
      throw new FarhandError("protocol", message, { cause });
    });
    if (log && reply.type === "log.wanted") {
      await exchange.send(log);
      reply = await exchange.next();
    }
    if (reply.type !== "answer") throw outOfPlace(reply);
    return parseOrThrow(schema, reply.value, `Worker ${peer.name}'s answer`, "protocol");
  }

  return {
    checkpoint: (request, signal) => bytesFor({ type: "checkpoint", request }, signal),
    read: (request, signal) => bytesFor({ type: "read", request }, signal),
    restore: (request, log, signal) =>
      answerTo({ type: "place", request }, restoredSchema, signal, log),
    survey: (request, log, signal) =>
      answerTo({ type: "survey", request }, surveySchema, signal, log),
    saves: (signal) => answerTo({ type: "saves" }, z.array(saveSchema), signal),
    recover: (request, signal) => answerTo({ type: "recover", request }, recoveredSchema, signal),
    async discard(id, signal) {
      await answerTo({ type: "discard", id }, z.null(), signal);
    },
  };
}

export async function serveWorkdirs(
  channel: Channel,
  workdirs: Workdirs | undefined,
): Promise<void> {
  const exchange = exchangeOn(channel, "worker");
  const asked = await exchange.next();
  if (asked.type === "restore") {
    const message =
      "The source is of an earlier release, whose moves can overwrite a project that nobody named, so this worker takes no files from it. Upgrade Farhand on the source.";
    throw new FarhandError("protocol", message);
  }
  if (!workdirs) {
    const message =
      "This worker does not hand out its files or take any in. Its owner can allow that: see docs/fleets.md.";
    throw new FarhandError("unsupported", message);
  }
  async function* log() {
    void channel.send(encode({ type: "log.wanted" }));
    yield* exchange.bytes();
  }
  const answer = (value: unknown) => channel.send(encode({ type: "answer", value }));
  switch (asked.type) {
    case "checkpoint":
      await exchange.send(workdirs.checkpoint(asked.request, channel.closed));
      // The source closes the channel once it has it all. A worker that drains waits for that.
      return whenAborted(channel.closed);
    case "read":
      return exchange.send(workdirs.read(asked.request, channel.closed));
    case "place":
      return answer(await workdirs.restore(asked.request, log(), channel.closed));
    case "survey":
      return answer(await workdirs.survey(asked.request, log(), channel.closed));
    case "saves":
      return answer(await workdirs.saves(channel.closed));
    case "recover":
      return answer(await workdirs.recover(asked.request, channel.closed));
    case "discard":
      await workdirs.discard(asked.id, channel.closed);
      return answer(null);
    default:
      throw outOfPlace(asked);
  }
}

/** One end of a request's channel. Disposing of it closes the channel. */
function exchangeOn(channel: Channel, side: Side, signal?: AbortSignal) {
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

  /** Sends the bytes, and then what their generator returns. */
  async function send(source: AsyncIterable<Uint8Array, string | void>): Promise<void> {
    let result: string | void = "";
    const all = async function* () {
      result = yield* source;
    };
    for await (const data of all()) {
      if (channel.closed.aborted) return;
      for (let at = 0; at < data.length; at += pieceBytes) {
        const piece = encode({ type: "bytes", data: data.subarray(at, at + pieceBytes) });
        await abortable(channel.send(piece), signal);
      }
    }
    await channel.send(encode({ type: "done", result: result || "" }));
  }

  return { next, bytes, send, [Symbol.dispose]: () => channel.close() };
}

function outOfPlace({ type }: WorkdirsMessage): FarhandError {
  return new FarhandError("protocol", `A transfer of files has no place for a ${type} message.`);
}
